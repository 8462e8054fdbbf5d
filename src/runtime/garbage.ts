import { isDeno } from "./host.ts";

const EVENTS_BETWEEN_COLLECTIONS = 200;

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
