import { eventsSoFar } from "../manage/browse.ts";
import { type Listed, only, openCompactList } from "../manage/compact-list.ts";
import type { Host } from "../manage/host.ts";
import { type Rerouted, reroute } from "../manage/reroute.ts";
import type { EventSummary } from "../spool/looking/events.ts";
import type { Search } from "../spool/looking/search.ts";
import { QUARANTINE } from "../spool/records.ts";
import { EXIT, HookspoolError } from "../support/errors.ts";
import { plural } from "../support/text.ts";
import { batchCount, stayingText } from "./common/batch-text.ts";
import { type BulkOptions, confirm, inSlices, previewTable } from "./common/bulk.ts";
import { requireEvent } from "./common/host.ts";
import { show } from "./common/output.ts";

type Options = BulkOptions & { to?: string };

function tally(rerouted: Iterable<Rerouted>) {
  const rows = new Map<string, { source: string; events: number; to: string }>();
  for (const { source, targets, stays } of rerouted) {
    const to = stays ? `nowhere: ${stayingText(stays)}` : targets.map(({ destination }) => destination).join(", ");
    rows.getOrInsert(`${source}\n${to}`, { source, events: 0, to }).events += 1;
  }
  return [...rows.values()];
}

async function send(host: Host, rerouted: Listed<Rerouted>, args: Options): Promise<number> {
  const going = only(rerouted, ({ stays }) => !stays);
  const matches = tally(rerouted);
  const table = rerouted.length > 0 ? previewTable(matches) : ["No recorded events match."];
  const report = { dry_run: Boolean(args["dry-run"]), matched: rerouted.length, matches, replayed: 0, batches: 0 };
  if (args["dry-run"] || going.length === 0) {
    const isStuck = !args["dry-run"] && rerouted.length > 0;
    show(args, report, () => (isStuck ? [...table, "Nothing was sent. Change the config, or give --to."] : table));
    return isStuck ? EXIT.failed : 0;
  }
  await confirm(args, table, `Send ${plural(going.length, "event")}?`);
  await inSlices(host.snapshot.home, going, async (slice) => {
    const { eventIds, batchIds } = await host.spool.resendEvents(slice, host.clock.nowMs());
    report.replayed += eventIds.length;
    report.batches += batchIds.length;
  });
  show(args, report, () => [
    `${plural(report.replayed, "event")} will be sent, in ${batchCount(report.batches)}. Newer events may have gone first.`,
  ]);
  return 0;
}

export async function replayRecorded(host: Host, search: Search, args: Options): Promise<number> {
  const rerouted = await openCompactList<Rerouted>({ orderBy: ["eventId"], numbers: ["bytes"] });
  for await (const events of eventsSoFar(host.spool, search)) {
    for (const event of await reroute(host, events, args.to)) rerouted.add(event);
  }
  return send(host, rerouted, args);
}

/** A copy of an event whose batch is dead would leave that batch to deliver it once more. */
function refuseIfOwed({ id, batches }: EventSummary, to: string | undefined): void {
  const owed = batches.find(
    ({ state, destination }) => state !== "delivered" && [to ?? destination, QUARANTINE].includes(destination),
  );
  if (!owed) return;
  throw new HookspoolError("event_owed", {
    message: `Event ${id} is waiting in batch ${owed.id} (${owed.state}). Nothing was changed.`,
    fix: `Replay or retry that batch; \`hookspool show ${owed.id}\` says why it waits.`,
  });
}

export async function replayEvents(host: Host, ids: number[], args: Options): Promise<number> {
  const events: EventSummary[] = [];
  for (const id of [...new Set(ids)].sort((a, b) => a - b)) events.push(await requireEvent(host, id));
  for (const event of events) refuseIfOwed(event, args.to);
  return send(host, await reroute(host, events, args.to), { ...args, yes: true });
}
