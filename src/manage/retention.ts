import { DEDUP_SHARES, type DigestRange, digestRange } from "../spool/dedup/sweep.ts";
import { doubtMs, noteJumps } from "../spool/upkeep/clock-guard.ts";
import { TRIMMERS } from "../spool/upkeep/trimmers.ts";
import { destinationNames, type Host } from "./host.ts";

const DAY_MS = 86_400_000;

interface PassOptions {
  /** Monotonic time since the last pass began. A command has witnessed none. */
  ranMs: number;
  /** Sweeps every dedup id rather than the next share of them. */
  thorough?: boolean;
  /** An operator's own limit on the age of history, which takes the clock at its word. */
  olderThanMs?: number;
}

export interface PassReport {
  /** Rows by kind. */
  deleted: Record<string, number>;
  /** How far the cutoff was held back, because the clock jumped or the service was down. */
  heldBackMs: number;
}

/** One pass of retention. It yields the report so far after each slice, so that its caller sets the pace. */
export async function* retentionPass(
  { spool, snapshot, clock }: Host,
  { ranMs, thorough, olderThanMs }: PassOptions,
): AsyncGenerator<PassReport> {
  const atMs = clock.nowMs();
  const last = (await spool.readLastPass()) ?? { atMs, dedupShare: 0, jumps: [], absentMs: {} };
  const keepMs = snapshot.deliveredRetentionMs;
  const dedupMs = Math.max(DAY_MS, ...[...snapshot.instances.values()].map((each) => each.dedupWindowMs));
  const longestMs = Math.max(keepMs, dedupMs);
  const jumps = noteJumps(last.jumps, atMs - last.atMs, ranMs, longestMs);
  const heldBackMs = olderThanMs === undefined ? doubtMs(jumps, keepMs) : 0;
  const horizon = { nowMs: atMs - doubtMs(jumps, longestMs), cutoffMs: atMs - heldBackMs - (olderThanMs ?? keepMs) };

  const report: PassReport = { deleted: {}, heldBackMs };
  function count(kind: string, rows: number): number {
    report.deleted[kind] = (report.deleted[kind] ?? 0) + rows;
    return rows;
  }

  for (const name of Object.keys(TRIMMERS) as (keyof typeof TRIMMERS)[]) {
    while (count(name, await spool.trim(name, horizon)) > 0) yield report;
  }

  // Only what is filed can be swept.
  for (let rest = await spool.fileDedupLog(); rest; rest = await spool.fileDedupLog(rest)) yield report;
  let range: DigestRange | undefined = thorough
    ? digestRange(0, DEDUP_SHARES - 1)
    : digestRange(last.dedupShare, last.dedupShare);
  while (range) {
    const { deleted, rest } = await spool.sweepDedup(range, atMs - doubtMs(jumps, dedupMs));
    count("dedup_ids", deleted);
    range = rest;
    if (rest) yield report;
  }

  const configured = {
    source: [...snapshot.instances.keys(), ...snapshot.broken.keys()],
    destination: destinationNames(snapshot),
  };
  const absentMs = await spool.forgetDeparted(configured, last.absentMs, ranMs);
  await spool.recordPass({ atMs, dedupShare: (last.dedupShare + 1) % DEDUP_SHARES, jumps, absentMs });
  yield report;
}
