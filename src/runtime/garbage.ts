import { isDeno } from "./host.ts";

const EVENTS_BETWEEN_COLLECTIONS = 200;

/** Copying this much takes about as long as a collection. */
const WORTH_RETURNING_BYTES = 16 * 1024 * 1024;

let events = 0;

/**
 * Counts events that this thread is done with. Left alone, Bun lets a heap grow to three times what is in use before it
 * collects, which under load is tens of megabytes for each thread.
 */
export function noteGarbage(eventCount: number): void {
  events += eventCount;
  if (isDeno || events < EVENTS_BETWEEN_COLLECTIONS) return;
  events = 0;
  Bun.gc(false);
}

/** Bun's allocator keeps freed memory for a moment, by when a flood of huge bodies has taken more. A collection ends that. */
export function noteFreed(bytes: number): void {
  if (!isDeno && bytes >= WORTH_RETURNING_BYTES) Bun.gc(true);
}
