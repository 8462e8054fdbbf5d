import type { Sql } from "../database.ts";
import { ClaimList } from "./claim-list.ts";
import { type Claim, fileClaims, readFiledClaims } from "./claims.ts";

// Digests are random, so filing each at once would have SQLite write and sync a page for every event. Instead a commit
// appends its claims to a log, as one row, and a connection looks them up in a copy that it keeps in memory. As event
// ids rise, each bucket of neighbouring digests has its turn to be filed, which takes few pages. After a whole round
// of turns a row has no claim left to file, and goes.

const BUCKETS = 1024;
const EVENTS_A_TURN = 64;
const EVENTS_A_ROUND = BUCKETS * EVENTS_A_TURN;
const EVENTS_A_SLICE = 256;

interface Copy {
  buckets: Map<number, ClaimList>;
  /** The newest row that the buckets have taken in. */
  lastRowId: number;
}

interface Row {
  id: number;
  claims: Uint8Array;
}

/** By its first ten bits. */
const bucketOf = (digest: Uint8Array) => ((digest[0] as number) << 2) | ((digest[1] as number) >> 6);

function takeIn(copy: Copy, rowId: number, claims: Claim[]): void {
  for (const claim of claims) {
    const bucket = copy.buckets.get(bucketOf(claim.digest)) ?? new ClaimList();
    copy.buckets.set(bucketOf(claim.digest), bucket);
    bucket.add(claim);
  }
  copy.lastRowId = rowId;
}

/** This connection's copy of the log, with what other processes have added. A shared database keeps no log. */
async function readCopy(tx: Sql): Promise<Copy | undefined> {
  if (!tx.memory) return undefined;
  const copy = (tx.memory.get("dedup_log") as Copy | undefined) ?? { buckets: new Map(), lastRowId: 0 };
  tx.memory.set("dedup_log", copy);
  for (const row of await tx.all<Row>("SELECT id, claims FROM dedup_log WHERE id > ? ORDER BY id", copy.lastRowId))
    takeIn(copy, row.id, new ClaimList(row.claims).all());
  return copy;
}

/** Files the buckets whose turns lie between the log's last row and a new one. */
async function takeTurns(tx: Sql, { buckets, lastRowId }: Copy, rowId: number): Promise<void> {
  const last = Math.floor(rowId / EVENTS_A_TURN);
  const first = Math.max(Math.floor(lastRowId / EVENTS_A_TURN), last - BUCKETS) + 1;
  if (first > last) return;
  for (let turn = first; turn <= last; turn++) {
    await fileClaims(tx, buckets.get(turn % BUCKETS)?.all() ?? []);
    buckets.delete(turn % BUCKETS);
  }
  await tx.run("DELETE FROM dedup_log WHERE id <= ?", rowId - EVENTS_A_ROUND);
}

async function append(tx: Sql, copy: Copy, claims: Claim[]): Promise<void> {
  const rowId = claims.reduce((latest, { eventId }) => Math.max(latest, eventId), 0);
  await takeTurns(tx, copy, rowId);
  const row = new ClaimList();
  for (const claim of claims) row.add(claim);
  await tx.run("INSERT INTO dedup_log (id, claims) VALUES (?, ?)", rowId, row.bytes);
  takeIn(copy, rowId, claims);
}

/** All claims, in the log or filed, for use within one operation. */
export async function openClaims(tx: Sql) {
  const copy = await readCopy(tx);
  return {
    /** The latest claim on each digest, expired or not. */
    async find(digests: Uint8Array[]): Promise<(Claim | undefined)[]> {
      const filed = await readFiledClaims(tx, digests);
      return digests.map((digest, index) => {
        const logged = copy?.buckets.get(bucketOf(digest))?.findLast(digest);
        return logged && logged.eventId > (filed[index]?.eventId ?? 0) ? logged : filed[index];
      });
    },
    /** Their events must be the newest of all. */
    async add(claims: Claim[]): Promise<void> {
      if (claims.length > 0) await (copy ? append(tx, copy, claims) : fileClaims(tx, claims));
    },
  };
}

const OLDEST_ROWS = `
  SELECT id, claims FROM dedup_log WHERE id <= ? AND id < (SELECT MIN(id) FROM dedup_log) + ${EVENTS_A_SLICE} ORDER BY id`;

/** Files a slice of the log, out of turn and no further than an event. Says whether there was any. */
export async function fileLog(tx: Sql, lastEventId: number): Promise<boolean> {
  const rows = await tx.all<Row>(OLDEST_ROWS, lastEventId);
  const last = rows.at(-1);
  if (!last) return false;
  await fileClaims(
    tx,
    rows.flatMap((row) => new ClaimList(row.claims).all()),
  );
  await tx.run("DELETE FROM dedup_log WHERE id <= ?", last.id);
  return true;
}
