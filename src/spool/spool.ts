import { assemble, type Spool } from "./assemble.ts";
import type { OpenMode, Place } from "./database.ts";
import { createTray } from "./group-commit.ts";
import { openDatabase } from "./open.ts";
import { MAKES_WORK, runOperation } from "./operations/index.ts";

export type { Spool };

/**
 * Opens the spool on the calling thread, which each transaction then blocks. For commands, and for tests, which may
 * give their own `ring` to hear when a dispatcher would be woken.
 */
export async function openSpool(place: Place, mode: OpenMode, ring?: () => void): Promise<Spool> {
  const db = await openDatabase(place, mode);
  const call = (name: string, args: unknown[]) => runOperation(db, name, args);
  return assemble(place, { makesWork: MAKES_WORK, call, tray: createTray() }, ring);
}
