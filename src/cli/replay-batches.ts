import type { Listed } from "../manage/compact-list.ts";
import type { Host } from "../manage/host.ts";
import { findOvertaken } from "../manage/overtaken.ts";
import { type Replayed, replaySlice, selectForReplay } from "../manage/replay.ts";
import type { Chosen } from "../manage/selection.ts";
import type { Search } from "../spool/looking/search.ts";
import { EXIT } from "../support/errors.ts";
import { plural } from "../support/text.ts";
import { batchCount, waitText } from "./common/batch-text.ts";
import { type BulkOptions, chooseNamed, confirm, inSlices, previewTable, tallyBatches } from "./common/bulk.ts";
import { show } from "./common/output.ts";

async function preview(host: Host, chosen: Listed<Chosen>) {
  const overtaken = await findOvertaken(host.spool, chosen);
  const matches = tallyBatches(chosen);
  const warning = `Out of order: ${batchCount(overtaken.length)} will arrive after newer events of the same key.`;
  return {
    overtaken,
    facts: { matched: chosen.length, out_of_order: overtaken.length, matches },
    lines: [...previewTable(matches), ...(overtaken.length > 0 ? [warning] : [])],
  };
}

function resultText(replayed: Replayed): string {
  const batch = `Batch ${replayed.id}`;
  switch (replayed.result) {
    case "replayed":
      return `${batch} will be sent again, under a new delivery id.`;
    case "changed":
      return `${batch} changed meanwhile, and was left alone.`;
    case "quarantined":
      return `${batch} stays in quarantine: ${replayed.cause}.`;
    case "released": {
      const { eventIds, duplicates } = replayed;
      if (eventIds.length + duplicates === 0) return `${batch} left quarantine: its bobbin ignores the request.`;
      const first = eventIds.length > 0 ? `, from event ${eventIds[0]}` : "";
      return `${batch} left quarantine: ${plural(eventIds.length, "new event")}${first}, ${plural(duplicates, "duplicate")}.`;
    }
    case "journal":
      if (replayed.emitted === 0) return `${batch} emitted nothing that is still kept. Its job was not run again.`;
      return `${batch}: ${replayed.eventIds.length} of the ${plural(replayed.emitted, "event")} that it emitted will be sent again. Its job was not run again.`;
  }
}

/** What would keep a replayed batch from going, so that "will be sent" does not mislead. */
async function obstacles({ spool, clock }: Host, id: number): Promise<string[]> {
  const { waits = [] } = (await spool.describeBatch(id, clock.nowMs())) ?? {};
  const lasting = waits.filter(({ reason }) => ["paused", "no_destination", "held", "behind"].includes(reason));
  return lasting.map((wait) => `  It waits: ${waitText(wait, clock.nowMs())}.`);
}

export async function replayNamed(host: Host, ids: number[], args: BulkOptions): Promise<number> {
  const chosen = await chooseNamed(host, ids, ["dead", "delivered"]);
  const { overtaken, facts, lines: previewLines } = await preview(host, chosen);
  if (args["dry-run"]) {
    show(args, { dry_run: true, ...facts }, () => previewLines);
    return 0;
  }
  const overtakenIds = new Set(Array.from(overtaken, ({ id }) => id));
  const results: Replayed[] = [];
  await inSlices(host.snapshot.home, chosen, async (slice) => void results.push(...(await replaySlice(host, slice))));

  const lines: string[] = [];
  for (const replayed of results) {
    lines.push(resultText(replayed));
    if (replayed.result !== "replayed") continue;
    if (overtakenIds.has(replayed.id)) lines.push("  Out of order: newer events of its key went first.");
    lines.push(...(await obstacles(host, replayed.id)));
  }
  const described = results.map((replayed) => ({
    id: replayed.id,
    result: replayed.result,
    out_of_order: overtakenIds.has(replayed.id),
    event_ids: "eventIds" in replayed ? replayed.eventIds : undefined,
    batch_ids: "batchIds" in replayed ? replayed.batchIds : undefined,
    duplicates: "duplicates" in replayed ? replayed.duplicates : undefined,
    cause: "cause" in replayed ? replayed.cause : undefined,
  }));
  show(args, described, () => lines);
  return results.some(({ result }) => result === "changed" || result === "quarantined") ? EXIT.failed : 0;
}

export async function replayMatching(host: Host, search: Search, args: BulkOptions): Promise<number> {
  const chosen = await selectForReplay(host, search);
  const { facts, lines } = await preview(host, chosen);
  const counts = { replayed: 0, changed: 0, quarantined: 0 };
  if (args["dry-run"] || chosen.length === 0) {
    const none = `No ${search.states?.join(" or ")} batches match.`;
    show(args, { dry_run: Boolean(args["dry-run"]), ...facts, ...counts }, () => (lines.length > 0 ? lines : [none]));
    return 0;
  }
  await confirm(args, lines, `Replay ${batchCount(chosen.length)}?`);
  await inSlices(host.snapshot.home, chosen, async (slice) => {
    for (const { result } of await replaySlice(host, slice))
      counts[result === "changed" || result === "quarantined" ? result : "replayed"] += 1;
  });
  show(args, { dry_run: false, ...facts, ...counts }, () => [
    `Replayed ${batchCount(counts.replayed)}.`,
    ...(counts.changed > 0 ? [`Left alone, having changed meanwhile: ${counts.changed}.`] : []),
    ...(counts.quarantined > 0
      ? [`Still in quarantine: ${counts.quarantined}. \`hookspool list --quarantined\` says why.`]
      : []),
  ]);
  return counts.quarantined > 0 ? EXIT.failed : 0;
}
