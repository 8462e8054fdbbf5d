import { setImmediate } from "node:timers";
import { noteGarbage } from "../runtime/garbage.ts";
import { isLarge, release } from "../support/buffers.ts";
import { contentBytes, makeParcel, type Parcel } from "./parcel.ts";
import type { NewEvent, Receipt } from "./records.ts";

/** A larger group would save no time worth having on its sync, and a stampede would be copied all at once. */
const GROUP_BYTES = 512 * 1024;
/** With room for the events' notes. */
const SLOT_BYTES = GROUP_BYTES * 1.5;

const EARLY_GROUP = 24;
/** Groups that reach the spool while it is busy share its next sync. */
const MOST_UNDER_WAY = 3;

/**
 * The memory that every group but a huge one is copied into, and that the spool's thread reads. A buffer that is handed
 * to and fro counts as newly allocated each time, and has both threads collect garbage every few commits.
 */
export const createTray = () => new SharedArrayBuffer(SLOT_BYTES * MOST_UNDER_WAY);

interface Waiter {
  events: NewEvent[];
  resolve(receipts: Receipt[]): void;
  reject(error: unknown): void;
}

function takeGroup(waiting: Waiter[]): Waiter[] {
  let bytes = 0;
  const overflowAt = waiting.findIndex(({ events }) => {
    for (const event of events) bytes += contentBytes(event);
    return bytes > GROUP_BYTES;
  });
  return waiting.splice(0, overflowAt < 0 ? waiting.length : Math.max(overflowAt, 1));
}

/**
 * Joins concurrent calls into groups. A lone call waits for no timer. Under load a group leaves as soon as it is
 * worth a sync, so that the spool's thread works on it while this one is still reading the next.
 */
export function groupCommits(
  commit: (parcel: Parcel) => Promise<Receipt[]>,
  tray: SharedArrayBuffer,
): (events: NewEvent[]) => Promise<Receipt[]> {
  const waiting: Waiter[] = [];
  const freeSlots: Buffer[] = Array.from({ length: MOST_UNDER_WAY }, (_, at) =>
    Buffer.from(tray, at * SLOT_BYTES, SLOT_BYTES),
  );
  let isScheduled = false;

  async function commitGroup(group: Waiter[], slot: Buffer): Promise<void> {
    try {
      const events = group.flatMap((waiter) => waiter.events);
      const parcel = makeParcel(events, slot);
      for (const { body } of events) if (isLarge(body)) release(body);
      const receipts = await commit(parcel);
      noteGarbage(events.length);
      let taken = 0;
      for (const waiter of group) {
        waiter.resolve(receipts.slice(taken, taken + waiter.events.length));
        taken += waiter.events.length;
      }
    } catch (error) {
      for (const waiter of group) waiter.reject(error);
    }
    freeSlots.push(slot);
    send();
  }

  function send(): void {
    const fewest = freeSlots.length === MOST_UNDER_WAY ? 1 : EARLY_GROUP;
    const slot = waiting.length >= fewest && freeSlots.pop();
    if (slot) void commitGroup(takeGroup(waiting), slot);
  }

  function sendAtEndOfTurn(): void {
    isScheduled = false;
    send();
  }

  return (events) =>
    new Promise((resolve, reject) => {
      waiting.push({ events, resolve, reject });
      if (waiting.length >= EARLY_GROUP) return send();
      if (!isScheduled) setImmediate(sendAtEndOfTurn);
      isScheduled = true;
    });
}
