import { hash } from "node:crypto";
import { lineOf } from "../spool/lines.ts";
import type { BatchSummary } from "../spool/looking/batches.ts";
import type { Search } from "../spool/looking/search.ts";
import type { Group } from "../spool/records.ts";
import type { Seen } from "../spool/repair/target.ts";
import type { Spool } from "../spool/spool.ts";
import { batchPages } from "./browse.ts";
import { type Direction, type Listed, openCompactList } from "./compact-list.ts";

/** As little of a batch as a repair needs, since a million may be chosen. */
export interface Chosen extends Seen {
  source: string;
  destination: string;
  /** Stands for its group, of which there may be as many as there are batches. */
  line: number;
  firstEventId: number;
  count: number;
  bytes: number;
}

/** 52 bits of a digest. Only a warning rests on two groups never sharing one. */
export const lineNumber = (group: Group) => Number.parseInt(hash("sha256", lineOf(group)).slice(0, 13), 16);

function choose(batch: BatchSummary): Chosen {
  const { id, generation, state, source, destination, firstEventId, count, bytes } = batch;
  return { id, generation, state, source, destination, line: lineNumber(batch), firstEventId, count, bytes };
}

export interface Choice {
  keep?(batch: BatchSummary): boolean;
  direction?: Direction;
}

/** In the order of their events, so that a running dispatcher never finds a later batch replayed before an earlier one. */
export async function inSequence(
  pages: AsyncIterable<BatchSummary[]> | BatchSummary[][],
  { keep = () => true, direction }: Choice = {},
): Promise<Listed<Chosen>> {
  const chosen = await openCompactList<Chosen>({
    orderBy: ["firstEventId", "id"],
    direction,
    numbers: ["generation", "line", "count", "bytes"],
  });
  for await (const batches of pages) for (const batch of batches) if (keep(batch)) chosen.add(choose(batch));
  return chosen;
}

/** The batches that match now. A repair works through this list, so it touches just what its preview showed. */
export function selectBatches(spool: Spool, search: Search, choice?: Choice): Promise<Listed<Chosen>> {
  return inSequence(batchPages(spool, search), choice);
}
