import type { NewEvent } from "./records.ts";

/** An event as the spool stores it: its facts, and the lengths of its notes, body and payload. */
export interface PackedFacts extends Omit<NewEvent, "notes" | "body" | "payload"> {
  notesBytes: number;
  bodyBytes: number;
  payloadBytes?: number;
}

export interface PackedEvent extends PackedFacts {
  /** The notes, body and payload, end to end. */
  bytes: Uint8Array;
}

/** Events on their way to the spool. One string and one buffer cross threads far quicker than many small objects. */
export interface Parcel {
  /** JSON: a list of `PackedFacts`. */
  facts: string;
  bytes: Uint8Array;
}

export const contentBytes = ({ body, payload }: NewEvent) => body.length + (payload?.length ?? 0);

/** Copies the events into `room` if they fit, and otherwise into a new buffer. */
export function makeParcel(events: NewEvent[], room?: Buffer): Parcel {
  const notes = events.map((event) => JSON.stringify(event.notes));
  // No UTF-16 unit takes more than three bytes.
  const mostBytes = events.reduce((sum, event, at) => sum + contentBytes(event) + (notes[at] ?? "").length * 3, 0);
  const bytes = room && room.length >= mostBytes ? room : Buffer.allocUnsafeSlow(mostBytes);
  let length = 0;

  function append(part: Uint8Array | string): number {
    if (typeof part !== "string") bytes.set(part, length);
    const size = typeof part === "string" ? bytes.write(part, length) : part.length;
    length += size;
    return size;
  }

  const facts = events.map(
    (event, index): PackedFacts => ({
      source: event.source,
      key: event.key,
      eventType: event.eventType,
      severity: event.severity,
      dedupId: event.dedupId,
      dedupWindowMs: event.dedupWindowMs,
      receivedAtMs: event.receivedAtMs,
      targets: event.targets,
      unsent: event.unsent,
      quarantine: event.quarantine,
      causeBatchId: event.causeBatchId,
      notesBytes: append(notes[index] ?? ""),
      bodyBytes: append(event.body),
      payloadBytes: event.payload && append(event.payload),
    }),
  );
  return { facts: JSON.stringify(facts), bytes: bytes.subarray(0, length) };
}

export function openParcel({ facts, bytes }: Parcel): PackedEvent[] {
  const events: PackedEvent[] = JSON.parse(facts);
  let at = 0;
  for (const event of events) {
    const start = at;
    at += event.notesBytes + event.bodyBytes + (event.payloadBytes ?? 0);
    event.bytes = bytes.subarray(start, at);
  }
  return events;
}
