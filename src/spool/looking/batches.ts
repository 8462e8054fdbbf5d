import type { Sql } from "../database.ts";
import type { OutcomeKind } from "../outcome.ts";
import { BATCH_STATES, type BatchState, type Group } from "../records.ts";
import { given, type Page, type Search, withSome } from "./search.ts";

/** A batch without its events. Nothing in it is a payload. */
export interface BatchSummary extends Group {
  id: number;
  route: string;
  state: BatchState;
  /** Its place in its group's line. */
  firstEventId: number;
  count: number;
  bytes: number;
  /** How many of its events a destination that takes them one by one has accepted. */
  sent: number;
  firstAtMs: number;
  lastAtMs: number;
  updatedAtMs: number;
  dueAtMs: number | null;
  parentId: number | null;
  generation: number;
  deliveryId: string | null;
  attempt: number;
  lastOutcome: OutcomeKind | null;
  lastDetail: string | null;
  /** The generation, if any, whose death an operator has said needs nothing more. */
  disposedGeneration: number;
}

export const isResolved = (batch: BatchSummary) => batch.disposedGeneration === batch.generation;

export type BatchCursor = Pick<BatchSummary, "updatedAtMs" | "id">;

export const BATCH_SUMMARIES = `
  SELECT b.id, b.source, b.destination, b.key, b.route, b.state, b.first_event_id AS "firstEventId", b.count, b.bytes,
         b.sent, b.first_at_ms AS "firstAtMs", b.last_at_ms AS "lastAtMs", b.updated_at_ms AS "updatedAtMs",
         b.due_at_ms AS "dueAtMs", b.parent_id AS "parentId", b.generation, b.delivery_id AS "deliveryId", b.attempt,
         b.last_outcome AS "lastOutcome", b.last_detail AS "lastDetail",
         b.disposed_generation AS "disposedGeneration"
  FROM batches b`;

/** For each state. In the service a read keeps commits waiting, so even a search that finds nothing must be brief. */
const ROWS_EXAMINED = 4000;

const STRETCH = "b.state = ? AND (b.updated_at_ms, b.id) < (?, ?) AND (b.updated_at_ms, b.id) >= (?, ?)";
const NEWEST_FIRST = "ORDER BY b.updated_at_ms DESC, b.id DESC";
const END_OF_STRETCH = `
  SELECT b.updated_at_ms AS "updatedAtMs", b.id FROM batches b WHERE ${STRETCH} ${NEWEST_FIRST} LIMIT 1 OFFSET ${ROWS_EXAMINED}`;
// A search among the batches' events counts those too, since one batch may hold hundreds.
const END_OF_STRETCH_WITH_EVENTS = `
  SELECT "updatedAtMs", id FROM (
    SELECT b.updated_at_ms AS "updatedAtMs", b.id, SUM(1 + b.count) OVER (${NEWEST_FIRST} ROWS UNBOUNDED PRECEDING) AS examined
    FROM batches b WHERE ${STRETCH}
  ) AS tallied WHERE examined > ${ROWS_EXAMINED} LIMIT 1`;
const ITS_EVENTS = "SELECT 1 FROM members m JOIN events e ON e.id = m.event_id WHERE m.batch_id = b.id";

const newestFirst = (a: BatchCursor, b: BatchCursor) => b.updatedAtMs - a.updatedAtMs || b.id - a.id;

/** Batches by last change, newest first. One that changes between pages moves to the front, and is not given twice. */
export async function listBatches(
  tx: Sql,
  search: Search,
  { limit, after }: { limit: number; after?: BatchCursor },
): Promise<Page<BatchSummary, BatchCursor>> {
  const states = [...new Set(search.states ?? BATCH_STATES)];
  const until = { updatedAtMs: search.untilMs ?? Number.MAX_SAFE_INTEGER, id: 0 };
  const since = { updatedAtMs: search.sinceMs ?? 0, id: 0 };
  const start = after && newestFirst(until, after) < 0 ? after : until;
  const stretch = (state: BatchState, end: BatchCursor) => [
    state,
    start.updatedAtMs,
    start.id,
    end.updatedAtMs,
    end.id,
  ];

  const ofEvents = given({ "e.event_type = ?": search.eventType, "e.dedup_id = ?": search.dedupId });

  // The index has a run for each state. They are merged only as far back as the shortest of their stretches reaches.
  const ends = await tx.getEach<BatchCursor>(
    ofEvents.sql ? END_OF_STRETCH_WITH_EVENTS : END_OF_STRETCH,
    states.map((state) => stretch(state, since)),
  );
  const [end] = ends.filter((row) => row !== undefined).sort(newestFirst);

  const { sql, params } = withSome(
    given({ "b.source = ?": search.source, "b.destination = ?": search.destination, "b.key = ?": search.key }),
    ITS_EVENTS,
    ofEvents,
  );
  const query = `${BATCH_SUMMARIES} WHERE ${STRETCH}${sql} ${NEWEST_FIRST} LIMIT ?`;
  const runs: BatchSummary[][] = [];
  for (const state of states) runs.push(await tx.all(query, ...stretch(state, end ?? since), ...params, limit + 1));

  const found = runs.flat().sort(newestFirst);
  const next = found.length > limit ? found[limit - 1] : end;
  return { items: found.slice(0, limit), next: next && { updatedAtMs: next.updatedAtMs, id: next.id } };
}

/** For each id, its batch if that still exists. */
export function findBatches(tx: Sql, ids: number[]): Promise<(BatchSummary | undefined)[]> {
  return tx.getEach(
    `${BATCH_SUMMARIES} WHERE b.id = ?`,
    ids.map((id) => [id]),
  );
}
