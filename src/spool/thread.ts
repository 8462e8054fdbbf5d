import { startWorker } from "../runtime/worker.ts";
import { connect } from "../support/rpc.ts";
import { assemble, type Channel, type Spool } from "./assemble.ts";
import type { OpenMode, Place } from "./database.ts";
import { createTray } from "./group-commit.ts";
import type { Parcel } from "./parcel.ts";

/** Opens the spool on a thread of its own, so that requests are read and verified while it compresses and syncs. */
export async function openSpoolThread(place: Place, mode: OpenMode, onCrash: (error: Error) => void): Promise<Spool> {
  const thread = connect(startWorker("spool/spool.worker.ts"), onCrash);
  const tray = createTray();
  // The thread names its operations, so that this one need not load their code.
  const makesWork = (await thread.call("open", [place, mode, tray]).catch((error) => {
    thread.stop();
    throw error;
  })) as Channel["makesWork"];

  async function commit({ facts, bytes }: Parcel): Promise<unknown> {
    const json = await (bytes.buffer === tray
      ? thread.call("commit", [facts, bytes.byteOffset, bytes.length])
      : thread.call("commit", [facts, bytes], [bytes.buffer as ArrayBuffer]));
    return JSON.parse(json as string);
  }

  function call(name: string, args: unknown[]): Promise<unknown> {
    if (name === "commit") return commit(args[0] as Parcel);
    return name === "close" ? thread.call(name, args).finally(thread.stop) : thread.call(name, args);
  }

  return assemble(place, { makesWork, call, tray });
}
