import { noteFreed } from "../runtime/garbage.ts";

const LARGE_BYTES = 2 * 1024 * 1024;

export const isLarge = (bytes: Uint8Array | ArrayBuffer) => bytes.byteLength > LARGE_BYTES;

/**
 * Frees a buffer that only the caller uses, and empties every view of it. One that has waited for a sync or an answer
 * counts as old to the collector, which lets tens of megabytes of those pile up before it looks.
 */
export function release(bytes: Uint8Array | ArrayBuffer | undefined): void {
  const buffer = ArrayBuffer.isView(bytes) ? (bytes.buffer as ArrayBuffer) : bytes;
  // A smaller one may be the pool that small Buffers share. One that was handed to another thread has no length.
  const freedBytes = buffer?.byteLength ?? 0;
  if (freedBytes <= Buffer.poolSize) return;
  buffer?.transfer(0);
  noteFreed(freedBytes);
}
