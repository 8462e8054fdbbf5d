import { adoptConfig, registerSources } from "../adopt.ts";
import { spendAllowance } from "../allowance.ts";
import { claim } from "../claim.ts";
import { commitParcel } from "../commit.ts";
import { type Database, read, write, writeWork } from "../database.ts";
import { readBatchEvents, readEvents } from "../events.ts";
import { loadJobState, saveJobState } from "../job-state.ts";
import { clampDeadlines, interruptedDeliveries, recoverLeases, renewLeases } from "../leases.ts";
import { beat, listNodes, removeNode } from "../nodes.ts";
import { settle } from "../settle.ts";
import { spoolTicks } from "../ticks.ts";
import { takeTurn } from "../turn.ts";

/** Taking events in and handing them out. */
export const CORE_OPERATIONS = {
  commit: commitParcel,
  freeBytes: (db: Database) => db.freeBytes(),
  // An intake does this as it starts, and its last life may have ended between a commit and its ring.
  registerSources: writeWork(registerSources),
  adoptConfig: write(adoptConfig),
  interruptedDeliveries: read(interruptedDeliveries),
  recoverLeases: write(recoverLeases),
  clampDeadlines: write(clampDeadlines),
  spoolTicks: writeWork(spoolTicks),
  takeTurn,
  claim: write(claim),
  renewLeases: write(renewLeases),
  settle: writeWork(settle),
  readBatchEvents: read(readBatchEvents),
  readEvents: read(readEvents),
  loadJobState: read(loadJobState),
  saveJobState: write(saveJobState),
  spendAllowance: write(spendAllowance),
  beat: write(beat),
  removeNode: write(removeNode),
  listNodes: read(listNodes),
};
