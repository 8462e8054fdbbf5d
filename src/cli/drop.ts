import { selectBatches } from "../manage/selection.ts";
import { AT_REST } from "../spool/repair/target.ts";
import { EXIT, usageError } from "../support/errors.ts";
import { plural } from "../support/text.ts";
import { batchCount } from "./common/batch-text.ts";
import { BULK_ARGS, chooseNamed, confirm, createRest, inSlices, previewTable, tallyBatches } from "./common/bulk.ts";
import { command } from "./common/command.ts";
import { batchId, openHost } from "./common/host.ts";
import { show } from "./common/output.ts";
import { isNarrowed, readSearch, SEARCH_ARGS } from "./common/search.ts";

export default command({
  variadic: true,
  args: {
    batch: { type: "positional", required: false, description: "a waiting or dead batch's id" },
    ...SEARCH_ARGS,
    state: { type: "string", valueHint: "STATE,…", description: "dead (the default), open, sealed, retry, or waiting" },
    ...BULK_ARGS,
  },
  async run(args, repeated) {
    const search = readSearch(args, repeated);
    const ids = args._.map(batchId);
    const isNamed = ids.length > 0;
    if (isNamed === isNarrowed(search)) throw usageError("Name batches, or give a filter: one of the two.");
    const states = search.states ?? ["dead"];
    if (search.recorded || states.some((state) => !AT_REST.includes(state)))
      throw usageError("Only waiting and dead batches can be dropped.", "`hookspool prune` deletes history.");

    await using host = await openHost(args, args["dry-run"] ? "read" : "write");
    // From the back, or a running dispatcher would send each batch as the one before it went.
    const choice = { direction: "falling" } as const;
    const chosen = await (isNamed
      ? chooseNamed(host, ids, AT_REST, choice)
      : selectBatches(host.spool, { ...search, states }, choice));
    const matches = tallyBatches(chosen);
    const report = { dry_run: Boolean(args["dry-run"]), matched: chosen.length, matches, dropped: 0, events: 0 };
    if (args["dry-run"] || chosen.length === 0) {
      show(args, report, () =>
        chosen.length > 0 ? previewTable(matches) : [`No ${states.join(" or ")} batches match.`],
      );
      return 0;
    }
    if (!isNamed)
      await confirm(args, previewTable(matches), `Drop ${batchCount(chosen.length)}, with every event in them?`);

    await inSlices(host.snapshot.home, chosen, async (slice) => {
      const dropped = new Set(await host.spool.dropBatches(slice, host.clock.nowMs(), true));
      report.dropped += dropped.size;
      for (const { id, count } of slice) if (dropped.has(id)) report.events += count;
    });
    const rest = await createRest(host.snapshot.home);
    while ((await host.spool.deleteReleased()) > 0) await rest();

    const changed = report.matched - report.dropped;
    show(args, report, () => [
      `Dropped ${batchCount(report.dropped)} with ${plural(report.events, "event")}.`,
      ...(changed > 0
        ? [`Left alone, having changed meanwhile: ${changed}. Pause the destination, and drop again.`]
        : []),
    ]);
    return changed > 0 ? EXIT.failed : 0;
  },
});
