import { startWorker } from "../runtime/worker.ts";
import { createDoorbell } from "../support/doorbell.ts";
import { connect } from "../support/rpc.ts";
import type { OpenMode, Place, Topic } from "./database.ts";
import { createTray, groupCommits } from "./group-commit.ts";
import { openDatabase } from "./open.ts";
import { OPERATIONS, type Operations, runOperation } from "./operations/index.ts";
import type { Parcel } from "./parcel.ts";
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

type Call = (name: string, args: unknown[]) => Promise<unknown>;

function assemble(place: Place, { ring, hush, ...listeners }: Bells, tray: SharedArrayBuffer, call: Call): Spool {
  const entries = Object.entries(OPERATIONS).map(([name, operation]) => [
    name,
    async (...args: unknown[]) => {
      const result = await call(name, args);
      if ("makesWork" in operation) ring?.();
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

/**
 * Opens the spool on the calling thread, which each transaction then blocks. For commands, and for tests, which may
 * give their own `ring` to hear when a dispatcher would be woken.
 */
export async function openSpool(place: Place, mode: OpenMode, ring?: () => void): Promise<Spool> {
  const db = await openDatabase(place, mode);
  const bells = await bellsOf(place);
  return assemble(place, { ...bells, ring: ring ?? bells.ring }, createTray(), (name, args) =>
    runOperation(db, name, args),
  );
}

/** Opens the spool on a thread of its own, so that requests are read and verified while it compresses and syncs. */
export async function openSpoolThread(place: Place, mode: OpenMode, onCrash: (error: Error) => void): Promise<Spool> {
  const thread = connect(startWorker("spool/spool.worker.ts"), onCrash);
  const tray = createTray();
  await thread.call("open", [place, mode, tray]).catch((error) => {
    thread.stop();
    throw error;
  });
  const commit = ({ facts, bytes }: Parcel) =>
    bytes.buffer === tray
      ? thread.call("commit", [facts, bytes.byteOffset])
      : thread.call("commit", [facts, bytes], [bytes.buffer as ArrayBuffer]);
  return assemble(place, await bellsOf(place), tray, (name, args) => {
    if (name === "commit") return commit(args[0] as Parcel).then((json) => JSON.parse(json as string));
    const result = thread.call(name, args);
    return name === "close" ? result.finally(thread.stop) : result;
  });
}
