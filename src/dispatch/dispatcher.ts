import type { Snapshot } from "../config/snapshot.ts";
import type { Observer } from "../health/observer.ts";
import { createFailureLog } from "../support/failure-log.ts";
import { createPump } from "../support/pump.ts";
import type { AttemptParts } from "./attempt.ts";
import { createDrain } from "./drain.ts";
import { createFlights } from "./flights.ts";
import { makePlan, type Plan } from "./plan.ts";
import { createPreparation } from "./preparation.ts";
import { holderName } from "./takeover.ts";

const LEASE_MS = 10_000;
const RENEW_EVERY_MS = 3000;
/** An attempt whose lease was not renewed is broken off this long before another dispatcher may take its batch. */
const LEASE_MARGIN_MS = 1000;
const RETRY_TURN_MS = 1000;
/** The wall clock can step while a timer waits, and a command can be killed between its commit and its ring. */
const LONGEST_SLEEP_MS = 60_000;

export interface DispatcherParts extends AttemptParts {
  observer: Observer;
  /** Tests put their own outlets in the plan. */
  plan?: (snapshot: Snapshot) => Plan;
  /** Tests that run several in one process tell them apart. */
  name?: string;
}

export interface Dispatcher {
  reload(snapshot: Snapshot): void;
  /** Resolves once the spool has been told all that has happened so far. Attempts may still be under way. */
  idle(): Promise<void>;
  /** Starts nothing new, lets attempts finish within their timeouts, records them, and stops. */
  drain(): Promise<void>;
  /** Breaks off all attempts and stops. The next start sends their batches again, under the same ids. */
  halt(): Promise<void>;
}

/** Delivers what is in the spool. It works when a commit, an attempt's end or a timer says so. */
export function startDispatcher(snapshot: Snapshot, parts: DispatcherParts): Dispatcher {
  const { spool, clock, log, observer, plan: planOf = makePlan, name = holderName(process.pid) } = parts;
  const failures = createFailureLog(log, "the dispatcher cannot use the spool, and keeps trying");
  const pump = createPump(clock, () => pass().catch(reportFailure).finally(reviewDrain));
  const prepare = createPreparation(parts, LEASE_MS);
  const drain = createDrain(clock);
  const flights = createFlights(() => plan, parts, pump.wake);
  const stopListening = spool.onWork(pump.wake);

  let plan = planOf(snapshot);
  let isDraining = false;
  let renewedAtMs = 0;

  async function pass(): Promise<number> {
    const nextTickAtMs = await prepare(plan, !isDraining);
    const nowMs = clock.nowMs();
    const settlements = flights.settlements();
    // Measured on the wall clock, as leases are, so that a step forward cannot make us claim our own batches again.
    const renews = Math.abs(nowMs - renewedAtMs) >= RENEW_EVERY_MS;
    const renewals = renews ? flights.renewals() : [];
    const policy = plan.snapshot.dispatch;
    const holder = spool.isShared ? { name, destinations: [...plan.outlets.keys()] } : undefined;
    // Counted from before the turn, since a lease begins at some unknown moment within it.
    const heldUntilMs = clock.monotonicMs() + LEASE_MS - LEASE_MARGIN_MS;
    const asked = { nowMs, leaseMs: LEASE_MS, policy, settlements, renewals, claims: !isDraining, holder };
    const turn = await spool.takeTurn(asked);

    if (renews) renewedAtMs = nowMs;
    failures.recovered();
    flights.forget(settlements);
    for (const id of turn.lostBatchIds) void flights.abandon(id);
    for (const { id } of renewals) flights.holdUntil(id, heldUntilMs);
    for (const [at, batch] of turn.batches.entries()) flights.launch(batch, turn.contents[at] ?? [], heldUntilMs);
    if (turn.settled.length > 0) observer.settled(turn.settled);

    const times = [turn.nextAtMs, nextTickAtMs, flights.isEmpty() ? undefined : renewedAtMs + RENEW_EVERY_MS];
    const nextAtMs = Math.min(...times.filter((time) => time !== undefined));
    return Math.min(nextAtMs - nowMs, LONGEST_SLEEP_MS);
  }

  function reportFailure(error: unknown): number {
    failures.failed(error);
    return RETRY_TURN_MS;
  }

  /** After each pass, since under steady load there is always another, and during an outage none succeeds. */
  function reviewDrain(): void {
    if (isDraining) drain.review(flights.waitsMs());
  }

  async function halt(): Promise<void> {
    stopListening();
    await pump.stop();
    await flights.abandonAll();
    drain.end();
  }

  pump.wake();
  return {
    idle: pump.idle,
    halt,
    reload(next) {
      plan = planOf(next);
      pump.wake();
    },
    async drain() {
      isDraining = true;
      pump.wake();
      await drain.ended;
      await halt();
    },
  };
}
