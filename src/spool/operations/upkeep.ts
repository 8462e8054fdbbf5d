import { type Database, read, write } from "../database.ts";
import { fileLog } from "../dedup/log.ts";
import { sweepDedup } from "../dedup/sweep.ts";
import { deleteReleased } from "../released.ts";
import { forgetDeparted } from "../upkeep/departed.ts";
import { readLastPass, recordPass } from "../upkeep/record.ts";
import { makeRoom } from "../upkeep/room.ts";
import { trim } from "../upkeep/trimmers.ts";
import { truncateWal } from "../upkeep/wal.ts";

/** Keeping the spool within its disk. */
export const UPKEEP_OPERATIONS = {
  makeRoom,
  trim: write(trim),
  deleteReleased: write(deleteReleased),
  fileDedupLog: write(fileLog),
  sweepDedup: write(sweepDedup),
  forgetDeparted: write(forgetDeparted),
  recordPass: write(recordPass),
  readLastPass: read(readLastPass),
  truncateWal: async (db: Database) => (db.isShared ? undefined : db.alone(truncateWal)),
};
