import { createDoorbell } from "../support/doorbell.ts";
import type { Place, Topic } from "./database.ts";
import { groupCommits } from "./group-commit.ts";
import type { Operations } from "./operations/index.ts";
import type { NewEvent, Receipt } from "./records.ts";

/** Each operation is one transaction, and one that writes resolves only once it is on disk. */
export interface Spool extends Omit<Operations, "commit">, AsyncDisposable {
  /**
   * Stores events from outside, all or none, and gives a receipt for each. Concurrent calls share a sync. A large
   * body's buffer is freed, and empty afterwards.
   */
  commit(events: NewEvent[]): Promise<Receipt[]>;
  /** Calls the dispatcher whenever any process has given it work. Returns the function that stops this. */
  onWork(listener: () => void): () => void;
  /** Whether other machines may be using it. */
  isShared: boolean;
  /** Likewise, whenever a node of a shared spool may have changed the routing authority. */
  onRouting(listener: () => void): () => void;
}

interface Bells extends Pick<Spool, "onWork" | "onRouting"> {
  ring?(): void;
  hush?(): Promise<void>;
}

/** A shared spool rings from within its transactions, and SQLite by touching a file afterwards. */
async function bellsOf(place: Place): Promise<Bells> {
  if (typeof place === "string") {
    const { ring, listen } = createDoorbell(`${place}-wake`);
    return { ring, onWork: listen, onRouting: () => () => {} };
  }
  const ears = (await import("./postgres/listen.ts")).createEars(place);
  const on = (topic: Topic) => (listener: () => void) => ears.listen(topic, listener);
  return { hush: ears.close, onWork: on("work"), onRouting: on("routing") };
}

/** The way to a spool's operations, on this thread or another. */
export interface Channel {
  /** By name, whether each must wake the dispatcher. */
  makesWork: Record<string, boolean>;
  call(name: string, args: unknown[]): Promise<unknown>;
  tray: SharedArrayBuffer;
}

export async function assemble(place: Place, { makesWork, call, tray }: Channel, ownRing?: () => void): Promise<Spool> {
  const { ring: usualRing, hush, ...listeners } = await bellsOf(place);
  const ring = ownRing ?? usualRing;
  const entries = Object.entries(makesWork).map(([name, rings]) => [
    name,
    async (...args: unknown[]) => {
      const result = await call(name, args);
      if (rings) ring?.();
      return result;
    },
  ]);
  const operations: Operations = Object.fromEntries(entries);
  const close = () => operations.close().finally(hush);
  return {
    ...operations,
    close,
    commit: groupCommits(async (parcel) => {
      const { receipts, madeWork } = await operations.commit(parcel);
      if (madeWork) ring?.();
      return receipts;
    }, tray),
    ...listeners,
    isShared: typeof place !== "string",
    [Symbol.asyncDispose]: close,
  };
}
