import type { Sql } from "../database.ts";
import type { OutcomeKind } from "../outcome.ts";
import { type BatchSummary, findBatches } from "./batches.ts";
import { type EventSummary, eventsEmittedBy, eventsInBatch } from "./events.ts";
import { readWaits, type Wait } from "./standing.ts";

export interface AttemptRecord {
  attempt: number;
  generation: number;
  startedAtMs: number;
  tookMs: number;
  outcome: OutcomeKind;
  detail: string;
  /** The length of the stderr tail. That may quote a payload, so `readStderr` gives it apart. */
  stderrChars: number;
}

export interface BatchDetail extends BatchSummary {
  waits: Wait[];
  events: EventSummary[];
  attempts: AttemptRecord[];
  /** The batches that a split made of it. */
  partIds: number[];
  emittedEventIds: number[];
}

const ATTEMPTS = `
  SELECT attempt, generation, started_at_ms AS "startedAtMs", took_ms AS "tookMs", outcome, detail,
         COALESCE(LENGTH(stderr), 0) AS "stderrChars"
  FROM attempts WHERE batch_id = ? ORDER BY attempt`;

/** Everything about one batch that is not a payload. */
export async function describeBatch(tx: Sql, id: number, nowMs: number): Promise<BatchDetail | undefined> {
  const [batch] = await findBatches(tx, [id]);
  if (!batch) return undefined;
  const parts =
    batch.state === "replaced"
      ? await tx.all<{ id: number }>("SELECT id FROM batches WHERE id > ? AND parent_id = ? ORDER BY id", id, id)
      : [];
  return {
    ...batch,
    waits: await readWaits(tx, batch, nowMs),
    events: await eventsInBatch(tx, id),
    attempts: await tx.all(ATTEMPTS, id),
    partIds: parts.map((part) => part.id),
    emittedEventIds: (await eventsEmittedBy(tx, id)).map((event) => event.id),
  };
}

/** The stderr tails of a batch's attempts. Guard them as payloads. */
export function readStderr(tx: Sql, id: number): Promise<{ attempt: number; stderr: string }[]> {
  return tx.all("SELECT attempt, stderr FROM attempts WHERE batch_id = ? AND stderr IS NOT NULL ORDER BY attempt", id);
}
