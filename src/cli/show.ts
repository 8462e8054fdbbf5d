import { withBytes } from "../manage/browse.ts";
import type { Host } from "../manage/host.ts";
import type { EventSummary } from "../spool/looking/events.ts";
import { noSuchBatch } from "../spool/repair/target.ts";
import { usageError } from "../support/errors.ts";
import { isoTime } from "../support/units.ts";
import { batchJson, eventJson, eventLine, waitJson, withMember } from "./common/batch-json.ts";
import { type CommonArgs, command } from "./common/command.ts";
import { batchId, eventId, openHost, requireEvent } from "./common/host.ts";
import { print, printJson, remark } from "./common/output.ts";
import { batchLines, eventLines, payloadLines, quoted } from "./show-text.ts";

type Options = CommonArgs & { payload?: boolean };

const readPayloads = async ({ spool }: Host, events: EventSummary[]) =>
  (await Array.fromAsync(withBytes(spool, events))).flat();

/** A payload can have more lines than a call can have arguments. */
function printAll(lines: string[]): void {
  for (let start = 0; start < lines.length; start += 1000) print(...lines.slice(start, start + 1000));
}

async function showEvent(host: Host, id: number, { json, payload }: Options): Promise<void> {
  const event = await requireEvent(host, id);
  const [pair] = payload ? await readPayloads(host, [event]) : [];
  if (!json) printAll([...eventLines(event, host.clock.nowMs()), ...(pair ? payloadLines(pair[1]) : [])]);
  else if (pair) print(eventLine(...pair));
  else printJson(eventJson(event));
}

async function showBatch(host: Host, id: number, { json, payload }: Options): Promise<void> {
  const nowMs = host.clock.nowMs();
  const batch = await host.spool.describeBatch(id, nowMs);
  if (!batch) throw noSuchBatch(id);
  const line = await host.spool.readPlaceInLine(batch);
  const pairs = payload ? await readPayloads(host, batch.events) : [];
  const tails = payload ? await host.spool.readStderr(id) : [];

  if (!json) {
    printAll([
      ...batchLines(batch, line, nowMs),
      ...tails.flatMap(({ attempt, stderr }) => ["", `Stderr of attempt ${attempt}:`, ...quoted(stderr)]),
      ...pairs.flatMap(([, stored]) => payloadLines(stored)),
    ]);
    if (!payload && batch.attempts.some(({ stderrChars }) => stderrChars > 0))
      remark("", "--payload shows the script's stderr, which may quote a payload.");
    return;
  }
  const described = {
    ...batchJson(batch),
    line: line ?? null,
    waits: batch.waits.map((wait) => waitJson(wait, nowMs)),
    part_ids: batch.partIds,
    emitted_event_ids: batch.emittedEventIds,
    attempts: batch.attempts.map(({ attempt, generation, startedAtMs, tookMs, outcome, detail, stderrChars }) => ({
      attempt,
      generation,
      started_at: isoTime(startedAtMs),
      took_ms: tookMs,
      outcome,
      detail,
      has_stderr: stderrChars > 0,
      stderr: tails.find((tail) => tail.attempt === attempt)?.stderr,
    })),
  };
  if (payload) print(withMember(JSON.stringify(described), "events", `[${pairs.map((pair) => eventLine(...pair))}]`));
  else printJson({ ...described, events: batch.events.map(eventJson) });
}

export default command({
  args: {
    batch: { type: "positional", required: false, description: "the batch's id" },
    event: { type: "string", valueHint: "ID", description: "show this event instead" },
    payload: { type: "boolean", description: "also show payloads, kept headers and the end of a script's stderr" },
  },
  async run(args) {
    const { batch, event } = args;
    if ((batch === undefined) === (event === undefined))
      throw usageError("Name one batch, or one event with --event.", "`hookspool list` shows their ids.");
    await using host = await openHost(args, "read");
    if (batch !== undefined) await showBatch(host, batchId(batch), args);
    if (event !== undefined) await showEvent(host, eventId(event), args);
  },
});
