import { read, writeWork } from "../database.ts";
import { readAllDestinationStates } from "../destinations.ts";
import { findBatches, listBatches } from "../looking/batches.ts";
import { describeBatch, readStderr } from "../looking/detail.ts";
import { eventsEmittedBy, findEvents, lastEventId, listEvents, traceEvent } from "../looking/events.ts";
import { readPlaceInLine } from "../looking/standing.ts";
import { pauseDestination, resumeDestination, retryBatch, retryDestination } from "../repair/destination.ts";
import { divideBatch } from "../repair/divide.ts";
import { dropBatches } from "../repair/drop.ts";
import { releaseQuarantined } from "../repair/quarantine.ts";
import { listSent, replayBatches } from "../repair/replay.ts";
import { resendEvents } from "../repair/resend.ts";

/** Looking at batches and events, and what an operator can do to them. */
export const REPAIR_OPERATIONS = {
  listBatches: read(listBatches),
  findBatches: read(findBatches),
  describeBatch: read(describeBatch),
  readPlaceInLine: read(readPlaceInLine),
  readStderr: read(readStderr),
  listSent: read(listSent),
  listEvents: read(listEvents),
  findEvents: read(findEvents),
  eventsEmittedBy: read(eventsEmittedBy),
  lastEventId: read(lastEventId),
  traceEvent: read(traceEvent),
  listDestinations: read(readAllDestinationStates),

  replayBatches: writeWork(replayBatches),
  resendEvents: writeWork(resendEvents),
  releaseQuarantined: writeWork(releaseQuarantined),
  divideBatch: writeWork(divideBatch),
  dropBatches: writeWork(dropBatches),
  retryBatch: writeWork(retryBatch),
  retryDestination: writeWork(retryDestination),
  pauseDestination: writeWork(pauseDestination),
  resumeDestination: writeWork(resumeDestination),
};
