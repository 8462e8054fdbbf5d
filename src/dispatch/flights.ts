import type { Renewal } from "../spool/leases.ts";
import type { LeasedBatch } from "../spool/records.ts";
import type { Settlement } from "../spool/rulings.ts";
import type { Contents } from "../spool/turn.ts";
import { endOrphans } from "../support/orphans.ts";
import { type AttemptParts, type Flight, runAttempt } from "./attempt.ts";
import type { Plan } from "./plan.ts";
import { runsChildren } from "./takeover.ts";

interface Held extends Flight {
  timeoutMs: number;
  settlement?: Settlement;
  cancelDeadline?(): void;
}

/** The attempts that this dispatcher holds leases for. One stays until its end is on disk, or its lease is lost. */
export function createFlights(plan: () => Plan, parts: AttemptParts, onEnd: () => void) {
  const { spool, clock, log } = parts;
  const flights = new Map<number, Held & { ended: Promise<void> }>();
  // An attempt that was abandoned is no longer a flight, but its child may take seconds to end.
  const unended = new Set<Promise<void>>();

  function remove(batchId: number) {
    const flight = flights.get(batchId);
    flights.delete(batchId);
    flight?.cancelDeadline?.();
    return flight;
  }

  /** Stops an attempt, and resolves once it has let go of its request or child. Its result will not count. */
  function abandon(batchId: number): Promise<void> | undefined {
    const flight = remove(batchId);
    flight?.abort.abort();
    return flight?.ended;
  }

  /** Where another dispatcher could take the batch, an attempt must not outlast its lease. `untilMs` is monotonic. */
  function holdUntil(batchId: number, untilMs: number): void {
    const flight = spool.isShared && flights.get(batchId);
    if (!flight) return;
    flight.cancelDeadline?.();
    flight.cancelDeadline = clock.after(untilMs - clock.monotonicMs(), () => {
      // A result may still be recorded, if nobody has taken the batch by then.
      if (flight.settlement) return;
      log.warn("attempt broken off, since its lease could not be renewed", { batch: batchId });
      void abandon(batchId);
    });
  }

  return {
    abandon,
    holdUntil,
    isEmpty: () => flights.size === 0,
    /** The longest that each may still run. */
    waitsMs: () => [...flights.values()].map(({ settlement, timeoutMs }) => (settlement ? 0 : timeoutMs)),

    async abandonAll(): Promise<void> {
      for (const batchId of flights.keys()) void abandon(batchId);
      await Promise.all(unended);
    },

    launch(batch: LeasedBatch, contents: Contents, untilMs: number): void {
      const earlier = abandon(batch.id);
      const timeoutMs = plan().outlets.get(batch.destination)?.timeoutMs ?? 0;
      const flight: Held = { batch, contents, timeoutMs, abort: new AbortController(), sent: batch.sent };
      const fly = async () => {
        await earlier;
        // The dispatcher that had it before may have died on this very machine.
        if (spool.isShared && batch.maybeArrived && runsChildren(plan(), batch.destination))
          await endOrphans([batch.deliveryId]);
        flight.settlement = await runAttempt(flight, plan, parts);
        onEnd();
      };
      const ended: Promise<void> = fly().finally(() => unended.delete(ended));
      unended.add(ended);
      flights.set(batch.id, Object.assign(flight, { ended }));
      holdUntil(batch.id, untilMs);
    },

    settlements: (): Settlement[] => [...flights.values()].flatMap(({ settlement }) => settlement ?? []),

    renewals: (): Renewal[] => [...flights.values()].map(({ batch: { id, attempt }, sent }) => ({ id, attempt, sent })),

    forget(settled: Settlement[]): void {
      for (const { id } of settled) remove(id);
    },
  };
}
