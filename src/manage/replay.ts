import { isJob } from "../health/find-delivery.ts";
import { type BatchSummary, isResolved } from "../spool/looking/batches.ts";
import type { Search } from "../spool/looking/search.ts";
import { QUARANTINE } from "../spool/records.ts";
import type { Reclassified } from "../spool/repair/quarantine.ts";
import type { Listed } from "./compact-list.ts";
import type { Host } from "./host.ts";
import { reclassify } from "./reclassify.ts";
import { reroute } from "./reroute.ts";
import { type Chosen, selectBatches } from "./selection.ts";

/** What replaying one batch came to. */
export type Replayed = { id: number } & (
  | { result: "replayed" }
  /** It had moved on since it was chosen, and was left alone. */
  | { result: "changed" }
  /** A job's delivered batch. `emitted` of its events are still kept, and `eventIds` go again in `batchIds`. */
  | { result: "journal"; emitted: number; eventIds: number[]; batchIds: number[] }
  /** A quarantined request. `duplicates` of its events had arrived another way meanwhile. */
  | { result: "released"; eventIds: number[]; duplicates: number }
  | { result: "quarantined"; cause: string }
);

export function wayOf({ state, destination }: Chosen): "quarantine" | "journal" | "inPlace" {
  if (destination === QUARANTINE) return "quarantine";
  return state === "delivered" && isJob(destination) ? "journal" : "inPlace";
}

/** The batches that a replay by filter takes. One that an operator has resolved goes only when named by its id. */
export function selectForReplay({ spool }: Host, search: Search): Promise<Listed<Chosen>> {
  const keep = (batch: BatchSummary) => {
    // What a job emitted is in batches of its own, so taking its journal as well would send that twice.
    const isJournal = batch.state === "delivered" && isJob(batch.destination);
    return !isResolved(batch) && (!isJournal || search.destination !== undefined);
  };
  return selectBatches(spool, search, { keep });
}

/** Running the job again would call its API with a cursor that has moved on, and emit something else or nothing. */
async function replayJournal(host: Host, { id }: Chosen): Promise<Replayed> {
  // What went to a job was its call for another run, and is no item.
  const all = await host.spool.eventsEmittedBy(id);
  const emitted = all.filter(({ batches }) => !batches.some(({ destination }) => isJob(destination)));
  const sent = await host.spool.resendEvents(await reroute(host, emitted), host.clock.nowMs());
  return { id, result: "journal", emitted: emitted.length, ...sent };
}

async function replayQuarantined({ spool, snapshot, clock }: Host, chosen: Chosen[]): Promise<Replayed[]> {
  const results: Replayed[] = [];
  const requests: Reclassified[] = [];
  for (const { id, generation } of chosen) {
    const [kept] = await spool.readBatchEvents(id);
    const events = kept && reclassify(snapshot, kept, clock.nowMs());
    if (events) requests.push({ id, generation, events });
    else if (kept)
      results.push({ id, result: "quarantined", cause: "its instance is not in the config, or is broken" });
  }
  for (const release of await spool.releaseQuarantined(requests, clock.nowMs())) {
    const { id } = release;
    if ("stillFails" in release) results.push({ id, result: "quarantined", cause: release.stillFails });
    else {
      const eventIds = release.receipts.flatMap(({ status, eventId }) => (status === "duplicate" ? [] : [eventId]));
      results.push({ id, result: "released", eventIds, duplicates: release.receipts.length - eventIds.length });
    }
  }
  return results;
}

/** Replays one slice of dead or delivered batches, each in the way that its kind needs. One result comes for each. */
export async function replaySlice(host: Host, slice: Chosen[]): Promise<Replayed[]> {
  const { inPlace = [], journal = [], quarantine } = Object.groupBy(slice, wayOf);
  const replayedIds = await host.spool.replayBatches(inPlace, host.clock.nowMs());
  const results = replayedIds.map((id): Replayed => ({ id, result: "replayed" }));
  for (const batch of journal) results.push(await replayJournal(host, batch));
  if (quarantine) results.push(...(await replayQuarantined(host, quarantine)));
  const byId = new Map(results.map((result) => [result.id, result]));
  return slice.map(({ id }) => byId.get(id) ?? { id, result: "changed" });
}
