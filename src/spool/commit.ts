import { noteGarbage } from "../runtime/garbage.ts";
import { insertBatches, type NewBatch } from "./batches.ts";
import { changeEach, type Database, type Sql } from "./database.ts";
import { findDuplicates } from "./dedup/duplicates.ts";
import { insertEvents } from "./events.ts";
import { joinLines } from "./lines.ts";
import { makeParcel, openParcel, type PackedEvent, type Parcel } from "./parcel.ts";
import { type NewEvent, QUARANTINE, type Receipt } from "./records.ts";
import { assignIds } from "./sequences.ts";

const payloadBytes = (event: PackedEvent) => event.payloadBytes ?? event.bodyBytes;

function quarantineBatch(eventId: number, event: PackedEvent): NewBatch {
  return {
    source: event.source,
    destination: QUARANTINE,
    key: event.key,
    route: event.source,
    state: "dead",
    detail: event.quarantine,
    eventIds: [eventId],
    inLine: false,
    dueAtMs: null,
    count: 1,
    bytes: payloadBytes(event),
    firstAtMs: event.receivedAtMs,
    lastAtMs: event.receivedAtMs,
    quietMs: 0,
    maxMs: 0,
    maxEvents: 1,
    maxBytes: 0,
  };
}

function statusOf(event: PackedEvent): Receipt["status"] {
  if (event.quarantine) return "quarantined";
  return event.targets.length > 0 ? "queued" : "recorded";
}

export interface Committed {
  receipts: Receipt[];
  /** Whether a dispatcher must be woken. Events that only join a waiting batch give it nothing new to do. */
  madeWork: boolean;
}

async function storePacked(tx: Sql, events: PackedEvent[]): Promise<Committed> {
  const nowMs = events.at(-1)?.receivedAtMs;
  if (nowMs === undefined) return { receipts: [], madeWork: false };
  const numbered = await assignIds(tx, "events", events);
  const duplicates = await findDuplicates(tx, numbered);
  const fresh = numbered.filter(([id]) => !duplicates.has(id));

  await insertEvents(tx, fresh);
  const arrivals = fresh.flatMap(([eventId, event]) => {
    const { source, key, receivedAtMs: atMs } = event;
    const bytes = payloadBytes(event);
    return event.targets.map(({ destination, route, window }) => ({
      destination,
      route,
      window,
      eventId,
      source,
      key,
      atMs,
      bytes,
    }));
  });
  const madeWork = await joinLines(tx, arrivals, nowMs);
  const quarantined = fresh.flatMap(([id, event]) => (event.quarantine ? [quarantineBatch(id, event)] : []));
  await insertBatches(tx, quarantined, nowMs);

  const receipts = numbered.map(([id, event]): Receipt => {
    const firstId = duplicates.get(id);
    return firstId === undefined ? { status: statusOf(event), eventId: id } : { status: "duplicate", eventId: firstId };
  });
  return { receipts, madeWork };
}

/** Stores events with their dedup ids and their places in batches. One receipt comes back for each, in order. */
export async function storeEvents(tx: Sql, events: NewEvent[]): Promise<Receipt[]> {
  if (events.length === 0) return [];
  return (await storePacked(tx, openParcel(makeParcel(events)))).receipts;
}

async function receiveParcel(tx: Sql, parcel: Parcel): Promise<Committed> {
  const events = openParcel(parcel);
  const lastSeen = new Map(events.map((event) => [event.source, event.receivedAtMs]));
  await changeEach(
    tx,
    "UPDATE sources SET last_event_at_ms = ? WHERE name = ?",
    [...lastSeen].map(([source, atMs]) => [atMs, source]),
  );
  const committed = await storePacked(tx, events);
  noteGarbage(events.length);
  if (committed.madeWork) tx.ring?.("work");
  return committed;
}

/** As `storeEvents`, for events from outside, which show that their source is alive. */
export function commitParcel(db: Database, { facts, bytes }: Parcel): Promise<Committed> {
  // A write to a shared database may go on after it was given up as late, and by then the tray holds other events.
  const kept = db.isShared && bytes.buffer instanceof SharedArrayBuffer ? new Uint8Array(bytes) : bytes;
  return db.write((tx) => receiveParcel(tx, { facts, bytes: kept }));
}
