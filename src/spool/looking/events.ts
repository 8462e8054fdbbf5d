import type { Sql } from "../database.ts";
import type { BatchState, EventFacts } from "../records.ts";
import { BATCH_SUMMARIES, type BatchSummary } from "./batches.ts";
import { given, type Page, type Search, withSome } from "./search.ts";

/** An event without its bytes or its headers. */
export interface EventSummary extends Omit<EventFacts, "dedupId"> {
  id: number;
  dedupId: string | null;
  bytes: number;
  /** Why it was recorded without notification. */
  unsent: string | null;
  causeBatchId: number | null;
  batches: { id: number; destination: string; route: string; state: BatchState }[];
}

type Row = Omit<EventSummary, "batches">;

const SUMMARIES = `
  SELECT e.id, e.source, e.key, e.event_type AS "eventType", e.severity, e.dedup_id AS "dedupId",
         e.received_at_ms AS "receivedAtMs", e.body_bytes AS bytes, e.unsent, e.cause_batch_id AS "causeBatchId"
  FROM events e`;

const HOLDERS = "members m JOIN batches b ON b.id = m.batch_id";

/** How many ids one read passes over. */
const IDS_EXAMINED = 20_000;

const HOLDERS_OF_RUN = `
  SELECT m.event_id AS "eventId", b.id, b.destination, b.route, b.state FROM ${HOLDERS}
  WHERE m.event_id BETWEEN ? AND ? ORDER BY m.event_id, m.batch_id`;

type Holder = EventSummary["batches"][number] & { eventId: number };

async function withBatches(tx: Sql, rows: Row[]): Promise<EventSummary[]> {
  const events = new Map(rows.map((row): [number, EventSummary] => [row.id, Object.assign(row, { batches: [] })]));
  // One query for each run of consecutive ids, which in an export is one for the whole page.
  for (const first of events.keys()) {
    if (events.has(first - 1)) continue;
    let last = first;
    while (events.has(last + 1)) last += 1;
    for (const { eventId, id, destination, route, state } of await tx.all<Holder>(HOLDERS_OF_RUN, first, last))
      events.get(eventId)?.batches.push({ id, destination, route, state });
  }
  return [...events.values()];
}

function conditionsOf({ source, key, eventType, dedupId, sinceMs, untilMs, recorded, destination, states }: Search) {
  const own = given({
    "e.source = ?": source,
    "e.key = ?": key,
    "e.event_type = ?": eventType,
    "e.dedup_id = ?": dedupId,
    "e.received_at_ms >= ?": sinceMs,
    "e.received_at_ms < ?": untilMs,
  });
  if (recorded) own.sql += " AND e.unsent IS NOT NULL";
  const held = given({ "b.destination = ?": destination });
  if (states) {
    // The cast keeps the planner off the index on state, which would walk every batch of that state for each event.
    held.sql += ` AND CAST(b.state AS TEXT) IN (${states.map(() => "?").join(", ")})`;
    held.params.push(...states);
  }
  return withSome(own, `SELECT 1 FROM ${HOLDERS} WHERE m.event_id = e.id`, held);
}

/** Events in the order of their commits, newest first unless `oldestFirst`. The cursor is an event id. */
export async function listEvents(
  tx: Sql,
  search: Search,
  { limit, after, oldestFirst = false }: { limit: number; after?: number; oldestFirst?: boolean },
): Promise<Page<EventSummary, number>> {
  const nearest = async (id: number) => {
    const query = `SELECT ${oldestFirst ? "MIN(id)" : "MAX(id)"} AS id FROM events WHERE id ${oldestFirst ? ">" : "<"} ?`;
    return (await tx.get<{ id: number | null }>(query, id))?.id ?? undefined;
  };
  const first = await nearest(after ?? (oldestFirst ? 0 : Number.MAX_SAFE_INTEGER));
  if (first === undefined) return { items: [] };
  const last = first + (oldestFirst ? IDS_EXAMINED : -IDS_EXAMINED);

  const { sql, params } = conditionsOf(search);
  const query = `${SUMMARIES} WHERE e.id BETWEEN ? AND ?${sql} ORDER BY e.id ${oldestFirst ? "ASC" : "DESC"} LIMIT ?`;
  const rows = await tx.all<Row>(query, Math.min(first, last), Math.max(first, last), ...params, limit + 1);
  const items = await withBatches(tx, rows.slice(0, limit));
  if (rows.length > limit) return { items, next: items.at(-1)?.id };
  return { items, next: (await nearest(last)) === undefined ? undefined : last };
}

/** Those of the events that still exist. */
export async function findEvents(tx: Sql, ids: number[]): Promise<EventSummary[]> {
  const rows = await tx.getEach<Row>(
    `${SUMMARIES} WHERE e.id = ?`,
    ids.map((id) => [id]),
  );
  return withBatches(
    tx,
    rows.filter((row) => row !== undefined),
  );
}

export async function eventsInBatch(tx: Sql, batchId: number): Promise<EventSummary[]> {
  const query = `${SUMMARIES} JOIN members m ON m.event_id = e.id WHERE m.batch_id = ? ORDER BY m.event_id`;
  return withBatches(tx, await tx.all(query, batchId));
}

/** A batch's journal: the events that its script or job emitted, as far as they are still kept. */
export async function eventsEmittedBy(tx: Sql, batchId: number): Promise<EventSummary[]> {
  return withBatches(tx, await tx.all(`${SUMMARIES} WHERE e.cause_batch_id = ? ORDER BY e.id`, batchId));
}

/** The id of the newest event ever committed, or 0. */
export async function lastEventId(tx: Sql): Promise<number> {
  return (await tx.get<{ last: number }>("SELECT last FROM sequences WHERE name = 'events'"))?.last ?? 0;
}

/** Where an event has got to, if it is in the spool. */
export async function traceEvent(
  tx: Sql,
  id: number,
): Promise<{ event: EventSummary; batches: BatchSummary[] } | undefined> {
  const [event] = await findEvents(tx, [id]);
  const query = `${BATCH_SUMMARIES} JOIN members m ON m.batch_id = b.id WHERE m.event_id = ? ORDER BY b.id`;
  return event && { event, batches: await tx.all<BatchSummary>(query, id) };
}
