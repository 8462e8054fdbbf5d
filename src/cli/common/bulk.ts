import { createInterface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { ArgsDef } from "citty";
import type { Home } from "../../config/snapshot.ts";
import type { Listed } from "../../manage/compact-list.ts";
import type { Host } from "../../manage/host.ts";
import { type Choice, type Chosen, inSequence } from "../../manage/selection.ts";
import { findRunning } from "../../service/presence.ts";
import type { BatchState } from "../../spool/records.ts";
import { requireState } from "../../spool/repair/target.ts";
import { slices } from "../../spool/slices.ts";
import { HookspoolError, usageError } from "../../support/errors.ts";
import type { CommonArgs } from "./command.ts";
import { columns, remark } from "./output.ts";

export const BULK_ARGS = {
  "dry-run": { type: "boolean", description: "show what would be done, and change nothing" },
  yes: { type: "boolean", alias: "y", description: "do not ask before acting on all that the filter matches" },
} as const satisfies ArgsDef;

/** The chosen batches, added up by source, destination and state. */
export function tallyBatches(chosen: Iterable<Chosen>) {
  const rows = new Map<
    string,
    { source: string; destination: string; state: string; batches: number; events: number }
  >();
  for (const { source, destination, state, count } of chosen) {
    const name = `${source}\n${destination}\n${state}`;
    const row = rows.get(name) ?? { source, destination, state, batches: 0, events: 0 };
    row.batches += 1;
    row.events += count;
    rows.set(name, row);
  }
  return [...rows.values()];
}

/** Rows of one shape under the names of their fields. */
export function previewTable(rows: Record<string, string | number>[]): string[] {
  const [first] = rows;
  return first ? columns([Object.keys(first).map((name) => name.toUpperCase()), ...rows.map(Object.values)]) : [];
}

/** Shows the preview on stderr and returns only if the operator agrees. */
export async function confirm({ yes }: { yes?: boolean }, preview: string[], question: string): Promise<void> {
  remark(...preview);
  if (yes) return;
  if (!process.stdin.isTTY) throw usageError(`${question} Nothing was changed.`, "Add --yes to go ahead.");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => "");
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new HookspoolError("declined", { message: "Nothing was changed." });
}

/**
 * Gives the function to await between slices. SQLite's write lock has no queue, so a command that took it again at once
 * could keep a running service from ever getting it.
 */
export async function createRest(home: Home): Promise<() => Promise<void>> {
  const isShared = (await findRunning(home)).length > 0;
  let beganMs = performance.now();
  return async () => {
    if (isShared) await sleep(2 * (performance.now() - beganMs));
    beganMs = performance.now();
  };
}

/** Rewrites one line on a terminal, and says nothing anywhere else. No text clears the line. */
export function showProgress(text = ""): void {
  if (process.stderr.isTTY) process.stderr.write(`\r${text}\x1b[K`);
}

const BAR_WIDTH = 30;

/** Works through a list in short transactions, under a progress bar. */
export async function inSlices<Item extends { count?: number; bytes: number }>(
  home: Home,
  items: Listed<Item>,
  work: (slice: Item[]) => Promise<void>,
): Promise<void> {
  const rest = await createRest(home);
  let done = 0;
  for (const slice of slices(items)) {
    if (done > 0) await rest();
    await work(slice);
    done += slice.length;
    const bar = "#".repeat(Math.floor((BAR_WIDTH * done) / items.length));
    showProgress(`[${bar.padEnd(BAR_WIDTH)}] ${done}/${items.length}`);
  }
  showProgress();
}

export type BulkOptions = CommonArgs & { "dry-run"?: boolean; yes?: boolean };

/** The batches of the given ids in the order of their events, provided that every one is in an `allowed` state. */
export async function chooseNamed({ spool }: Host, ids: number[], allowed: BatchState[], choice?: Choice) {
  const distinct = [...new Set(ids)];
  const found = await spool.findBatches(distinct);
  return inSequence([distinct.map((id, index) => requireState(id, found[index], allowed))], choice);
}
