import { noteGarbage } from "../runtime/garbage.ts";
import { isLarge } from "../support/buffers.ts";
import type { Sql } from "./database.ts";
import { appendToPacks, readPack, shrinkPack } from "./packs.ts";
import type { PackedEvent } from "./parcel.ts";
import type { EventFacts, StoredEvent } from "./records.ts";

const INSERT_EVENT = `
  INSERT INTO events (id, source, key, event_type, severity, dedup_id, received_at_ms, unsent, cause_batch_id,
                      pack_id, pack_offset, notes_bytes, body_bytes, payload_bytes)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;

export async function insertEvents(tx: Sql, events: [id: number, event: PackedEvent][]): Promise<void> {
  const places = await appendToPacks(
    tx,
    events.map(([eventId, { bytes }]) => ({ eventId, bytes })),
  );
  const rows = events.map(([id, event], index) => [
    id,
    event.source,
    event.key,
    event.eventType,
    event.severity,
    event.dedupId ?? null,
    event.receivedAtMs,
    event.unsent ?? null,
    event.causeBatchId ?? null,
    places[index]?.packId ?? null,
    places[index]?.offset ?? null,
    event.notesBytes,
    event.bodyBytes,
    event.payloadBytes ?? null,
  ]);
  await tx.runEach(INSERT_EVENT, rows);
}

interface EventRow extends Omit<EventFacts, "dedupId"> {
  id: number;
  dedupId: string | null;
  packId: number;
  offset: number;
  notesBytes: number;
  bodyBytes: number;
  payloadBytes: number | null;
}

const EVENT_COLUMNS = `
  e.id, e.source, e.key, e.event_type AS "eventType", e.severity, e.dedup_id AS "dedupId",
  e.received_at_ms AS "receivedAtMs", e.pack_id AS "packId", e.pack_offset AS "offset",
  e.notes_bytes AS "notesBytes", e.body_bytes AS "bodyBytes", e.payload_bytes AS "payloadBytes"`;

const utf8 = new TextDecoder();

const contentBytes = (row: EventRow) => row.bodyBytes + (row.payloadBytes ?? 0);

/** The events' bytes are views of one buffer of their own, which keeps no cached pack alive and can move between threads. */
async function withBytes(tx: Sql, rows: EventRow[]): Promise<StoredEvent[]> {
  const events: StoredEvent[] = [];
  let pack: { id: number; raw: Uint8Array } | undefined;
  let copies: Buffer | undefined;
  let at = 0;
  for (const row of rows) {
    const { id, source, key, eventType, severity, receivedAtMs, dedupId, packId, offset, bodyBytes } = row;
    if (pack?.id !== packId) pack = { id: packId, raw: await readPack(tx, packId) };
    const start = offset + row.notesBytes;
    const notes = JSON.parse(utf8.decode(pack.raw.subarray(offset, start)));
    let content = pack.raw.subarray(start, start + contentBytes(row));
    // A large event that travels alone has a pack to itself, which is not cached and so need not be copied.
    if (rows.length > 1 || !isLarge(content)) {
      copies ??= Buffer.allocUnsafeSlow(rows.reduce((sum, each) => sum + contentBytes(each), 0));
      copies.set(content, at);
      content = copies.subarray(at, at + content.length);
      at += content.length;
    }
    const body = content.subarray(0, bodyBytes);
    const payload = row.payloadBytes === null ? body : content.subarray(bodyBytes);
    events.push({
      id,
      source,
      key,
      eventType,
      severity,
      receivedAtMs,
      dedupId: dedupId ?? undefined,
      notes,
      body,
      payload,
    });
  }
  noteGarbage(events.length);
  return events;
}

/** A batch's events, oldest first, with their bytes. */
export async function readBatchEvents(tx: Sql, batchId: number): Promise<StoredEvent[]> {
  const sql = `SELECT ${EVENT_COLUMNS} FROM members m JOIN events e ON e.id = m.event_id WHERE m.batch_id = ? ORDER BY m.event_id`;
  return withBytes(tx, await tx.all<EventRow>(sql, batchId));
}

/** Those of the events that still exist, with their bytes. */
export async function readEvents(tx: Sql, eventIds: number[]): Promise<StoredEvent[]> {
  const rows = await tx.getEach<EventRow>(
    `SELECT ${EVENT_COLUMNS} FROM events e WHERE e.id = ?`,
    eventIds.map((id) => [id]),
  );
  return withBytes(
    tx,
    rows.filter((row) => row !== undefined),
  );
}

const DELETE_UNLESS_BATCHED = `
  DELETE FROM events WHERE id = ? AND NOT EXISTS (SELECT 1 FROM members WHERE event_id = events.id)
  RETURNING pack_id AS "packId"`;

/** Deletes those of the events that no batch holds, frees their bytes, and says how many went. */
export async function deleteUnbatchedEvents(tx: Sql, eventIds: number[]): Promise<number> {
  const rows = await tx.getEach<{ packId: number }>(
    DELETE_UNLESS_BATCHED,
    eventIds.map((id) => [id]),
  );
  const packIds = rows.flatMap((row) => (row ? [row.packId] : []));
  for (const packId of new Set(packIds)) await shrinkPack(tx, packId);
  return packIds.length;
}
