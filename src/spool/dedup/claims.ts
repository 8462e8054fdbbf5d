import { hash } from "node:crypto";
import { changeEach, type Sql } from "../database.ts";

/** An event's hold on a dedup id. */
export interface Claim {
  digest: Uint8Array;
  eventId: number;
  expiresAtMs: number;
}

/** Enough that distinct ids never meet by chance. */
export const DIGEST_BYTES = 16;

export function dedupDigest(source: string, dedupId: string): Uint8Array {
  return hash("sha256", `${source}\n${dedupId}`, "buffer").subarray(0, DIGEST_BYTES);
}

// A claim can be filed twice, and by a process that has not heard of a later one.
const FILE = `
  INSERT INTO dedup (digest, event_id, expires_at_ms) VALUES (?, ?, ?)
  ON CONFLICT (digest) DO UPDATE SET event_id = excluded.event_id, expires_at_ms = excluded.expires_at_ms
  WHERE dedup.event_id < excluded.event_id`;

/** Puts claims in the table, where they stay until they are swept. */
export function fileClaims(tx: Sql, claims: Claim[]): Promise<unknown> {
  return changeEach(
    tx,
    FILE,
    claims.map(({ digest, eventId, expiresAtMs }) => [digest, eventId, expiresAtMs]),
  );
}

export function readFiledClaims(tx: Sql, digests: Uint8Array[]): Promise<(Claim | undefined)[]> {
  return tx.getEach<Claim>(
    `SELECT digest, event_id AS "eventId", expires_at_ms AS "expiresAtMs" FROM dedup WHERE digest = ?`,
    digests.map((digest) => [digest]),
  );
}
