import type { Report } from "../destinations/destination.ts";
import { eventFromEmit } from "../routing/emits.ts";
import { noteGarbage } from "../runtime/garbage.ts";
import type { LeasedBatch } from "../spool/records.ts";
import type { Settlement } from "../spool/rulings.ts";
import type { Spool } from "../spool/spool.ts";
import type { Contents } from "../spool/turn.ts";
import { release } from "../support/buffers.ts";
import type { Clock } from "../support/clock.ts";
import { errorMessage } from "../support/errors.ts";
import type { Log } from "../support/log.ts";
import type { Plan } from "./plan.ts";

export interface AttemptParts {
  spool: Spool;
  clock: Clock;
  log: Log;
  /** Gives a number in [0, 1). */
  random(): number;
}

/** An attempt under way, or ended and not yet recorded. */
export interface Flight {
  batch: LeasedBatch;
  contents: Contents;
  abort: AbortController;
  sent: number;
}

async function deliver(flight: Flight, { outlets }: Plan, { spool, clock, log }: AttemptParts): Promise<Report> {
  const { batch, contents } = flight;
  const outlet = outlets.get(batch.destination);
  if (!outlet) return { outcome: { kind: "config", detail: "the destination is no longer in the config" } };
  try {
    if ("error" in contents) throw new Error(contents.error);
    return await outlet.deliver({
      batch,
      events: contents,
      signal: flight.abort.signal,
      clock,
      log,
      progress(count) {
        flight.sent = count;
      },
      loadState: () => spool.loadJobState(batch.source),
      keepState: (name, json) => spool.saveJobState(batch.source, { [name]: json }),
    });
  } catch (error) {
    // A fault of our own costs the batch nothing: it is kept, and an issue opens.
    log.error("attempt broke off", { batch: batch.id, destination: batch.destination, error: errorMessage(error) });
    return { outcome: { kind: "config", detail: "hookspool could not make the attempt; see its log" } };
  } finally {
    if (!("error" in contents)) release(contents[0]?.body);
    noteGarbage(batch.count);
  }
}

/** An emit that names what is not there fails the attempt, since it could otherwise only be dropped. */
function routeEmits({ outcome, emits = [], state }: Report, batch: LeasedBatch, { snapshot }: Plan, nowMs: number) {
  if (outcome.kind !== "delivered") return { outcome };
  try {
    const addressed = emits.map((emit) => ({
      ...emit,
      source: emit.source ?? batch.source,
      key: emit.key ?? batch.key,
    }));
    return { outcome, state, emits: addressed.map((emit) => eventFromEmit(snapshot, emit, nowMs, batch)) };
  } catch (error) {
    const detail = `an emit was refused: ${errorMessage(error)}`;
    return { outcome: { kind: "failed", detail, stderr: outcome.stderr } as const };
  }
}

/** Tries one batch. It never rejects. `plan` is asked again at the end, so that emits follow a reload. */
export async function runAttempt(flight: Flight, plan: () => Plan, parts: AttemptParts): Promise<Settlement> {
  const { batch } = flight;
  const startedAtMs = parts.clock.nowMs();
  const startedMs = parts.clock.monotonicMs();
  const report = await deliver(flight, plan(), parts);
  const isTick = plan().outlets.get(batch.destination)?.limits.schedule !== undefined;
  return {
    id: batch.id,
    attempt: batch.attempt,
    startedAtMs,
    tookMs: Math.round(parts.clock.monotonicMs() - startedMs),
    sent: flight.sent,
    jitter: parts.random(),
    strictOrder: !isTick && (plan().snapshot.instances.get(batch.source)?.strictOrder ?? false),
    ...routeEmits(report, batch, plan(), parts.clock.nowMs()),
  };
}
