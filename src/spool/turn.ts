import { errorMessage } from "../support/errors.ts";
import { type Claimed, claim, type Holder } from "./claim.ts";
import type { Database, Sql } from "./database.ts";
import { readBatchEvents } from "./events.ts";
import { type Renewal, renewLeases } from "./leases.ts";
import type { StoredEvent } from "./records.ts";
import type { RetryPolicy } from "./rules/backoff.ts";
import type { Settlement } from "./rulings.ts";
import { type Settled, settle } from "./settle.ts";

export interface Turn {
  nowMs: number;
  leaseMs: number;
  policy: RetryPolicy;
  settlements: Settlement[];
  renewals: Renewal[];
  /** False while the dispatcher drains. */
  claims: boolean;
  /** Given in a shared spool. */
  holder?: Holder;
}

/** A batch's events, or why they cannot be read. */
export type Contents = StoredEvent[] | { error: string };

export interface TurnResult extends Claimed {
  settled: Settled[];
  lostBatchIds: number[];
  /** Of each of `batches`. */
  contents: Contents[];
}

/** All that a dispatcher has to tell and ask, in one transaction, so that finishing a batch and starting the next share a sync. */
async function recordTurn(
  tx: Sql,
  { nowMs: callerNowMs, leaseMs, policy, settlements, renewals, claims, holder }: Turn,
): Promise<Omit<TurnResult, "contents">> {
  const nowMs = tx.nowMs ?? callerNowMs;
  const settled = await settle(tx, settlements, policy, nowMs);
  const lostBatchIds = await renewLeases(tx, renewals, nowMs + leaseMs);
  // A dispatcher that drains leaves what comes next to the others.
  if (!claims && settled.length > 0) tx.ring?.("work");
  return { settled, lostBatchIds, ...(claims ? await claim(tx, nowMs, leaseMs, undefined, holder) : { batches: [] }) };
}

/** Each batch is read by itself, after the commit: no writer waits for that, and a damaged one spoils no other. */
export async function takeTurn(db: Database, turn: Turn): Promise<TurnResult> {
  const result = await db.write((tx) => recordTurn(tx, turn));
  const contents = result.batches.map(({ id }) =>
    db.read((tx) => readBatchEvents(tx, id)).catch((error) => ({ error: errorMessage(error) })),
  );
  return { ...result, contents: await Promise.all(contents) };
}
