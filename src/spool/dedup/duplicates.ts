import type { Sql } from "../database.ts";
import type { PackedFacts } from "../parcel.ts";
import { type Claim, dedupDigest } from "./claims.ts";
import { openClaims } from "./log.ts";

/** Claims the events' dedup ids, in order. Gives, by the id of each duplicate, the id of its first copy. */
export async function findDuplicates(
  tx: Sql,
  events: [id: number, event: PackedFacts][],
): Promise<Map<number, number>> {
  const duplicates = new Map<number, number>();
  const named = events.filter(([, { dedupId }]) => dedupId !== undefined);
  if (named.length === 0) return duplicates;

  const claims = await openClaims(tx);
  const digests = named.map(([, { source, dedupId }]) => dedupDigest(source, dedupId as string));
  const earlier = await claims.find(digests);
  const made = new Map<string, Claim>();
  named.forEach(([eventId, { source, dedupId, receivedAtMs, dedupWindowMs }], index) => {
    const name = `${source}\n${dedupId}`;
    const first = made.get(name) ?? earlier[index];
    if (first && first.expiresAtMs > receivedAtMs) duplicates.set(eventId, first.eventId);
    else made.set(name, { digest: digests[index] as Uint8Array, eventId, expiresAtMs: receivedAtMs + dedupWindowMs });
  });
  await claims.add([...made.values()]);
  return duplicates;
}
