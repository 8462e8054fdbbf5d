import { isLarge, release } from "../support/buffers.ts";
import { compressPack, decompressPack, rememberPack } from "./compression.ts";
import type { Sql } from "./database.ts";

// Events that commit together are compressed together: webhooks repeat each other far more than themselves, so this
// is several times smaller than a frame each, and quicker. The cap bounds what reading one event has to inflate.
const PACK_BYTES = 96 * 1024;
/** Joining a pack compresses all of it again, on the way to an answer. */
const JOINED_BYTES = 40 * 1024;

interface Entry {
  eventId: number;
  bytes: Uint8Array;
}

export interface Place {
  packId: number;
  offset: number;
}

interface Pack {
  id: number;
  lastEventId: number;
  parts: Uint8Array[];
  length: number;
}

interface Frame {
  rawBytes: number;
  data: Uint8Array;
}

const INSERT_PACK = "INSERT INTO packs (id, last_event_id, raw_bytes, data) VALUES (?, ?, ?, ?)";
const READ_PACK = `SELECT raw_bytes AS "rawBytes", data FROM packs WHERE id = ?`;

/** The parts are in order in one buffer, and unless a duplicate was left out between them they need no copying. */
function join({ parts, length }: Pack): Uint8Array {
  const [first, last] = [parts[0], parts.at(-1)];
  const isUnbroken = first && last && last.byteOffset + last.length - first.byteOffset === length;
  return isUnbroken ? new Uint8Array(first.buffer, first.byteOffset, length) : Buffer.concat(parts);
}

/** Stores the events' bytes, which must be rising views of one buffer, and says where. Event ids must rise too. */
async function writePacks(tx: Sql, entries: Entry[]): Promise<Place[]> {
  const packs: Pack[] = [];
  const places = entries.map(({ eventId, bytes }) => {
    let pack = packs.at(-1);
    if (!pack || pack.length + bytes.length > PACK_BYTES) {
      pack = { id: eventId, lastEventId: eventId, parts: [], length: 0 };
      packs.push(pack);
    }
    const place = { packId: pack.id, offset: pack.length };
    pack.parts.push(bytes);
    pack.length += bytes.length;
    pack.lastEventId = eventId;
    return place;
  });
  const frames = packs.map((pack) => compressPack(join(pack)));
  await tx.runEach(
    INSERT_PACK,
    packs.map((pack, index) => [pack.id, pack.lastEventId, pack.length, frames[index] ?? null]),
  );
  for (const frame of frames) if (isLarge(frame)) release(frame);
  return places;
}

const LAST_PACK = `SELECT id, raw_bytes AS "rawBytes" FROM packs ORDER BY id DESC LIMIT 1`;
const EXTEND_PACK = "UPDATE packs SET last_event_id = ?, raw_bytes = ?, data = ? WHERE id = ?";

/** As `writePacks`, for the newest events. On a quiet server they come one by one, so they join the last pack if it is small. */
export async function appendToPacks(tx: Sql, entries: Entry[]): Promise<Place[]> {
  const [entry] = entries;
  const isLone = entry && entries.length === 1 && entry.bytes.length < JOINED_BYTES;
  const last = isLone ? await tx.get<{ id: number; rawBytes: number }>(LAST_PACK) : undefined;
  if (!entry || !last || last.rawBytes + entry.bytes.length > JOINED_BYTES) return writePacks(tx, entries);
  const earlier = unlessDamaged(last.id, await readFrame(tx, last.id));
  if (!earlier) return writePacks(tx, entries);
  const raw = Buffer.concat([earlier, entry.bytes]);
  const frame = compressPack(raw);
  // It is about to be read, for delivery or for the next event to join.
  rememberPack(last.id, frame, raw);
  await tx.run(EXTEND_PACK, entry.eventId, raw.length, frame, last.id);
  return [{ packId: last.id, offset: last.rawBytes }];
}

async function readFrame(tx: Sql, packId: number): Promise<Frame> {
  const frame = await tx.get<Frame>(READ_PACK, packId);
  if (!frame) throw new Error(`pack ${packId} is missing from the spool`);
  return frame;
}

/** Damage is no reason to refuse a new event. A failed statement is: it may have ended the transaction. */
function unlessDamaged(packId: number, { data, rawBytes }: Frame): Uint8Array | undefined {
  try {
    return decompressPack(packId, data, rawBytes);
  } catch {
    return undefined;
  }
}

export async function readPack(tx: Sql, packId: number): Promise<Uint8Array> {
  const pack = await readFrame(tx, packId);
  const raw = decompressPack(packId, pack.data, pack.rawBytes);
  if (isLarge(pack.data)) release(pack.data);
  return raw;
}

const SURVIVORS = `
  SELECT e.id, e.pack_offset AS "offset", e.notes_bytes + e.body_bytes + COALESCE(e.payload_bytes, 0) AS bytes
  FROM packs p JOIN events e ON e.id BETWEEN p.id AND p.last_event_id AND e.pack_id = p.id
  WHERE p.id = ? ORDER BY e.id`;

/** After events were deleted from a pack: frees their bytes, by writing it again with only those that remain. */
export async function shrinkPack(tx: Sql, packId: number): Promise<void> {
  const survivors = await tx.all<{ id: number; offset: number; bytes: number }>(SURVIVORS, packId);
  const raw = new Uint8Array(survivors.length > 0 ? await readPack(tx, packId) : []);
  await tx.run("DELETE FROM packs WHERE id = ?", packId);
  const entries = survivors.map(({ id, offset, bytes }) => ({
    eventId: id,
    bytes: raw.subarray(offset, offset + bytes),
  }));
  const places = await writePacks(tx, entries);
  await tx.runEach(
    "UPDATE events SET pack_id = ?, pack_offset = ? WHERE id = ?",
    places.map(({ packId, offset }, index) => [packId, offset, entries[index]?.eventId ?? null]),
  );
}
