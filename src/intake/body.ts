import type { Snapshot } from "../config/snapshot.ts";
import type { IntakeResult } from "../health/observer.ts";
import { release } from "../support/buffers.ts";
import type { Clock } from "../support/clock.ts";
import type { Share } from "./byte-budget.ts";

/**
 * A body up to this size is read in one call and counts against no budget: it costs about what its connection does,
 * and so ordinary events still get through a flood of large ones.
 */
const SMALL_BYTES = 32 * 1024;

export interface Reading {
  capBytes: number;
  limits: Snapshot["intake"];
  clock: Clock;
  /** Takes a share of the source's budget, which the caller releases once it has answered. */
  takeShare(): Share;
}

async function readCounted(
  request: Request,
  declared: number | undefined,
  share: Share,
  reading: Reading,
  isLate: () => boolean,
) {
  let buffer = new ArrayBuffer(0);
  let length = 0;
  await share.add(0, reading.limits.maxInflightBytes);
  for await (const chunk of request.body ?? []) {
    // A late one has been answered, so nobody wants the rest.
    if (isLate()) break;
    if (length + chunk.length > reading.capBytes) return { result: "too_large" } as const;
    const room = share.add(chunk.length, reading.limits.maxInflightBytes);
    if (length + chunk.length !== declared) await room;
    if (isLate()) break;
    // Only one request is given the room that it declared; for the rest it follows what has arrived.
    if (length + chunk.length > buffer.byteLength) {
      const wanted = share.isOldest && declared ? declared : Math.max(length + chunk.length, length * 2);
      buffer = buffer.transfer(Math.min(wanted, declared ?? reading.capBytes));
    }
    new Uint8Array(buffer).set(chunk, length);
    length += chunk.length;
    if (chunk.length === chunk.buffer.byteLength) release(chunk);
  }
  return new Uint8Array(length === buffer.byteLength ? buffer : buffer.transfer(length));
}

/** Reads a body under its cap, the in-flight bound and the deadline, or says why not. */
export function readBody(request: Request, reading: Reading): Promise<Uint8Array | IntakeResult> | IntakeResult {
  const isChunked = request.headers.has("Transfer-Encoding");
  const length = isChunked ? null : request.headers.get("Content-Length");
  if (length === null && (!isChunked || reading.limits.requireLength)) return { result: "length_required" };
  const declared = length === null ? undefined : Number(length);
  if (declared !== undefined && declared > reading.capBytes) return { result: "too_large" };

  return new Promise((resolve) => {
    const share = declared !== undefined && declared <= SMALL_BYTES ? undefined : reading.takeShare();
    let isLate = false;
    const giveUp = () => {
      isLate = true;
      finish({ result: "unavailable", cause: share?.isPaused ? "busy" : "slow_body" });
    };
    const cancelDeadline = reading.clock.after(reading.limits.readTimeoutMs, giveUp);
    const finish = (result: Uint8Array | IntakeResult) => {
      cancelDeadline();
      resolve(result);
    };
    (share ? readCounted(request, declared, share, reading, () => isLate) : request.bytes()).then(finish, giveUp);
  });
}
