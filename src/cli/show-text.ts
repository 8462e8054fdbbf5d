import { isResolved } from "../spool/looking/batches.ts";
import type { BatchDetail } from "../spool/looking/detail.ts";
import type { EventSummary } from "../spool/looking/events.ts";
import type { PlaceInLine } from "../spool/looking/standing.ts";
import type { StoredEvent } from "../spool/records.ts";
import { plural } from "../support/text.ts";
import { formatAgo, formatBytes, formatDuration, isoTime } from "../support/units.ts";
import { batchCount, cell, fateText, waitText } from "./common/batch-text.ts";
import { columns } from "./common/output.ts";

const moment = (atMs: number, nowMs: number) => `${isoTime(atMs)} (${formatAgo(atMs, nowMs)})`;

/** Labelled values, less those that are absent. */
function facts(rows: [label: string, value: string | number | false | null | undefined][]): string[] {
  return columns(
    rows.flatMap(([label, value]) => (value ? [[label, value]] : [])),
    "  ",
  );
}

const table = (heading: string[], rows: (string | number)[][]) =>
  rows.length > 0 ? ["", ...columns([heading, ...rows], "  ")] : [];

export function batchLines(batch: BatchDetail, line: PlaceInLine | undefined, nowMs: number): string[] {
  const { events, attempts, partIds, emittedEventIds } = batch;
  return [
    `Batch ${batch.id}: ${batch.state}, ${plural(batch.count, "event")}, ${formatBytes(batch.bytes)}`,
    ...facts([
      ["source", batch.source],
      ["destination", batch.destination],
      ["route", batch.route !== batch.source && batch.route],
      ["key", batch.key],
      ["changed", moment(batch.updatedAtMs, nowMs)],
      ["detail", batch.lastDetail],
      ["resolved", isResolved(batch) && "by an operator"],
      ["delivery id", batch.deliveryId],
      ["generation", batch.generation > 1 && `${batch.generation} (replayed ${plural(batch.generation - 1, "time")})`],
      ["accepted", batch.state !== "delivered" && batch.sent > 0 && `the first ${plural(batch.sent, "event")}`],
      ["split from", batch.parentId && `batch ${batch.parentId}`],
      ["split into", partIds.length > 0 && `batches ${partIds.join(", ")}`],
      [
        "emitted",
        emittedEventIds.length > 0 && `${plural(emittedEventIds.length, "event")}, from event ${emittedEventIds[0]}`,
      ],
      ["in line", line && `${batchCount(line.ahead)} ahead, ${line.behind} behind`],
      ...batch.waits.map((wait, index): [string, string] => [index === 0 ? "waits" : "", waitText(wait, nowMs)]),
    ]),
    ...table(
      ["EVENT", "RECEIVED", "TYPE", "DEDUP ID", "SIZE"],
      events.map((each) => [
        each.id,
        isoTime(each.receivedAtMs),
        cell(each.eventType),
        cell(each.dedupId),
        formatBytes(each.bytes),
      ]),
    ),
    ...table(
      ["ATTEMPT", "GENERATION", "STARTED", "TOOK", "OUTCOME", "DETAIL"],
      attempts.map((each) => [
        each.attempt,
        each.generation,
        isoTime(each.startedAtMs),
        formatDuration(each.tookMs),
        each.outcome,
        each.detail,
      ]),
    ),
  ];
}

export function eventLines(event: EventSummary, nowMs: number): string[] {
  return [
    `Event ${event.id}: ${formatBytes(event.bytes)}`,
    ...facts([
      ["source", event.source],
      ["key", event.key],
      ["type", event.eventType],
      ["severity", event.severity],
      ["dedup id", event.dedupId],
      ["received", moment(event.receivedAtMs, nowMs)],
      ["emitted by", event.causeBatchId && `batch ${event.causeBatchId}`],
      ["where", fateText(event)],
    ]),
  ];
}

/** Someone else's lines, indented so that none can pass for one of ours. */
export const quoted = (text: string) =>
  text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => `  ${line.replaceAll("\t", "  ")}`);

export function payloadLines({ id, notes, payload }: StoredEvent): string[] {
  const headers = Object.entries(notes.headers).map(([name, value]) => `  ${name}: ${value}`);
  return ["", `Payload of event ${id}:`, ...headers, ...quoted(new TextDecoder().decode(payload))];
}
