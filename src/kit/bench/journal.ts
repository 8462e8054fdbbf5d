import type { ChildJob, Instance } from "../../config/snapshot.ts";
import type { Deliver, Emit } from "../../destinations/destination.ts";
import { runAttempt } from "../../dispatch/attempt.ts";
import { makePlan, type Plan, spoolConfigOf } from "../../dispatch/plan.ts";
import type { Host } from "../../manage/host.ts";
import { replaySlice } from "../../manage/replay.ts";
import { selectBatches } from "../../manage/selection.ts";
import { eventFromEmit } from "../../routing/emits.ts";
import type { Settlement } from "../../spool/rulings.ts";
import { FakeClock } from "../../support/fake-clock.ts";
import { log } from "../../support/log.ts";
import { openScratch } from "./scratch.ts";

/** The destination of every test instance. Its program never runs. */
const CONFIG = '[destinations.test]\ntype = "script"\nargv = ["true"]';

interface JournalReplay {
  /** How often the job was asked to run. */
  runs: number;
  /** The payloads that reached the destination, first and on the replay, each sorted. */
  first: string[];
  replayed: string[];
}

async function deliverAll({ spool, snapshot, clock }: Host, plan: Plan): Promise<void> {
  const turn = { nowMs: clock.nowMs(), leaseMs: 10_000, policy: snapshot.dispatch, renewals: [], claims: true };
  const parts = { spool, clock, log, random: () => 0 };
  let settlements: Settlement[] = [];
  do {
    const { batches, contents } = await spool.takeTurn({ ...turn, settlements });
    const flights = batches.map((batch, at) => ({
      batch,
      contents: contents[at] ?? [],
      abort: new AbortController(),
      sent: 0,
    }));
    settlements = await Promise.all(flights.map((flight) => runAttempt(flight, () => plan, parts)));
  } while (settlements.length > 0);
}

/** Commits what a job gave to a temporary spool, delivers it, and replays the job's batch as an operator would. */
export async function replayJournal(given: Instance, kind: ChildJob["kind"], emits: Emit[]): Promise<JournalReplay> {
  await using opened = new AsyncDisposableStack();
  const { snapshot: empty, spool } = await openScratch(opened, CONFIG);
  const destination = `${kind}:${given.name}`;
  // The kit file need not hold the secrets that turn a sweep on, so the instance may lack this job.
  const jobs = [{ kind, destination, entry: "", timeoutMs: 0, state: true }];
  const instance = { ...given, jobs, window: { ...given.window, quietMs: 0, maxMs: 0 } };
  const snapshot = { ...empty, instances: new Map([[instance.name, instance]]) };
  const host = { spool, snapshot, clock: new FakeClock() };

  let runs = 0;
  const arrived: string[] = [];
  const deliver: Deliver = async ({ batch, events }) => {
    const outcome = { kind: "delivered", detail: "" } as const;
    if (batch.destination === destination) return { outcome, emits: runs++ === 0 ? emits : [] };
    arrived.push(...events.map(({ payload }) => Buffer.from(payload).toString()));
    return { outcome };
  };
  const plan = makePlan(snapshot);
  for (const outlet of plan.outlets.values()) outlet.deliver = deliver;

  const nowMs = host.clock.nowMs();
  await spool.adoptConfig(spoolConfigOf(plan), nowMs);
  await spool.commit([
    eventFromEmit(snapshot, { source: instance.name, key: kind, payload: "{}", destination }, nowMs),
  ]);
  await deliverAll(host, plan);
  const first = arrived.splice(0).sort();
  await replaySlice(host, [...(await selectBatches(spool, { destination }))]);
  await deliverAll(host, plan);
  return { runs, first, replayed: arrived.sort() };
}
