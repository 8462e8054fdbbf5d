import type { Sql } from "../database.ts";
import { deleteUnbatchedEvents } from "../events.ts";
import { mendLines } from "../lines.ts";
import { releaseEvents, removeMembers } from "../released.ts";
import { AT_REST, type Seen, stillAsSeen } from "./target.ts";

const END = `
  UPDATE batches SET state = ?, in_line = 0, due_at_ms = NULL, trouble = NULL, updated_at_ms = ? WHERE id = ?`;

/** Leaves only the record of batches that will never be sent, and gives the ids of the events that they held. */
export async function endBatches(
  tx: Sql,
  ids: number[],
  state: "dropped" | "replaced",
  nowMs: number,
): Promise<number[]> {
  await tx.runEach(
    END,
    ids.map((id) => [state, nowMs, id]),
  );
  await tx.runEach(
    "UPDATE attempts SET stderr = NULL WHERE batch_id = ? AND stderr IS NOT NULL",
    ids.map((id) => [id]),
  );
  return removeMembers(tx, ids);
}

/**
 * Discards batches for good, and gives the ids of those that were still as seen. As one slice of many (`inBulk`) it
 * leaves their events for `deleteReleased`, which the next retention pass calls if the caller does not.
 */
export async function dropBatches(tx: Sql, seen: Seen[], nowMs: number, inBulk = false): Promise<number[]> {
  const batches = await stillAsSeen(tx, seen, AT_REST);
  const ids = batches.map(({ id }) => id);
  const eventIds = await endBatches(tx, ids, "dropped", nowMs);
  await (inBulk ? releaseEvents : deleteUnbatchedEvents)(tx, eventIds);
  // A line's head can change only if it or a dead batch goes. Looking for one where a dead batch holds the line reads
  // all of the line, and would again for each slice.
  const fronts = batches.filter(({ dueAtMs, state }) => dueAtMs !== null || state === "dead");
  await mendLines(tx, fronts, nowMs);
  return ids;
}
