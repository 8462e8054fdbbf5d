import type { Placed } from "../spool/repair/replay.ts";
import type { Spool } from "../spool/spool.ts";
import { pages } from "./browse.ts";
import { type Listed, only } from "./compact-list.ts";
import { type Chosen, lineNumber } from "./selection.ts";

/** Where a value first is in rising numbers, or -1. This takes 8 bytes a number, where a Map takes several times that. */
function placeIn(sorted: Float64Array, value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? value) < value) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === value ? low : -1;
}

/**
 * Those of the batches that will arrive after newer events of their group, which went out and are not sent again.
 * The batches must be in the order of their events.
 */
export async function findOvertaken(spool: Spool, chosen: Listed<Chosen>): Promise<Listed<Chosen>> {
  const [first] = chosen;
  if (!first) return [];
  const [ids, lines] = [new Float64Array(chosen.length), new Float64Array(chosen.length)];
  const shared: { source?: string; destination?: string } = { source: first.source, destination: first.destination };
  let index = 0;
  for (const { id, line, source, destination } of chosen) {
    ids[index] = id;
    lines[index++] = line;
    if (source !== shared.source) shared.source = undefined;
    if (destination !== shared.destination) shared.destination = undefined;
  }
  ids.sort();
  lines.sort();
  const [ofOnlyGroup] = lines[0] === lines.at(-1) ? await spool.findBatches([first.id]) : [];
  const within = { ...shared, key: ofOnlyGroup?.key };

  const furthest = new Float64Array(lines.length);
  for await (const sent of pages<Placed, number>(({ after }) => spool.listSent(within, first.firstEventId, after))) {
    for (const batch of sent) {
      const place = placeIn(ids, batch.id) < 0 ? placeIn(lines, lineNumber(batch)) : -1;
      if (place >= 0) furthest[place] = Math.max(furthest[place] ?? 0, batch.firstEventId);
    }
  }
  return only(chosen, ({ line, firstEventId }) => (furthest[placeIn(lines, line)] ?? 0) > firstEventId);
}
