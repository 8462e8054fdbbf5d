import { release } from "../support/buffers.ts";
import { serve } from "../support/rpc.ts";
import type { Database, OpenMode, Place } from "./database.ts";
import { openDatabase } from "./open.ts";
import { MAKES_WORK, runOperation } from "./operations/index.ts";
import type { StoredEvent } from "./records.ts";
import type { TurnResult } from "./turn.ts";

let db: Database;
let tray: SharedArrayBuffer;

async function open(place: Place, mode: OpenMode, shared: SharedArrayBuffer) {
  db = await openDatabase(place, mode);
  tray = shared;
  return MAKES_WORK;
}

/** `content` is the parcel's offset in the tray, or its own bytes. The result crosses quickest as JSON. */
async function commit(facts: string, content: number | Uint8Array, length?: number): Promise<string> {
  const bytes = typeof content === "number" ? new Uint8Array(tray, content, length) : content;
  const committed = await runOperation(db, "commit", [{ facts, bytes }]);
  // Not after a failure, since a write that was given up as late may still be reading them.
  if (bytes === content) release(bytes);
  return JSON.stringify(committed);
}

function handle(name: string, args: unknown[]): Promise<unknown> {
  if (name === "commit") return commit(...(args as Parameters<typeof commit>));
  return name === "open" ? open(...(args as Parameters<typeof open>)) : runOperation(db, name, args);
}

function movable(result: unknown, name: string): ArrayBuffer[] {
  const contents = name === "takeTurn" ? (result as TurnResult).contents : name === "readBatchEvents" ? [result] : [];
  return contents.flatMap((events) => ((events as StoredEvent[])[0]?.body.buffer as ArrayBuffer) ?? []);
}

serve(handle, movable);
