import type { Group } from "../spool/records.ts";
import type { Placed } from "../spool/repair/replay.ts";
import type { Spool } from "../spool/spool.ts";
import { pages } from "./browse.ts";
import { type Listed, only } from "./compact-list.ts";
import { wayOf } from "./replay.ts";
import { openScratchTables } from "./scratch.ts";
import { type Chosen, lineNumber } from "./selection.ts";

const TABLES = `
  CREATE TABLE sent_again (id INTEGER PRIMARY KEY);
  CREATE TABLE furthest (line INTEGER PRIMARY KEY, event_id INTEGER)`;

const NOTE_SENT = `
  INSERT INTO furthest SELECT ?, ? WHERE ? NOT IN sent_again
  ON CONFLICT (line) DO UPDATE SET event_id = max(event_id, excluded.event_id)`;

/**
 * Those of the batches that a replay will have arrive after newer events of their group, which went out and are not
 * sent again. The batches must be in the order of their events.
 */
export async function findOvertaken(spool: Spool, chosen: Listed<Chosen>): Promise<Listed<Chosen>> {
  const [first] = chosen;
  if (!first) return [];
  const scratch = await openScratchTables(TABLES);
  const noteSentAgain = scratch.prepare("INSERT INTO sent_again VALUES (?)");
  const [{ source, destination, key } = {} as Partial<Group>] = await spool.findBatches([first.id]);
  const shared = { source, destination, key };
  for (const batch of chosen) {
    if (batch.state === "delivered") noteSentAgain.run(batch.id);
    if (batch.source !== source) shared.source = undefined;
    if (batch.destination !== destination) shared.destination = undefined;
    if (batch.line !== first.line) shared.key = undefined;
  }

  const noteSent = scratch.prepare(NOTE_SENT);
  let noted = 0;
  for await (const sent of pages<Placed, number>(({ after }) => spool.listSent(shared, first.firstEventId, after))) {
    for (const batch of sent) noted += Number(noteSent.run(lineNumber(batch), batch.firstEventId, batch.id).changes);
  }
  if (noted === 0) return [];
  const newer = scratch.prepare("SELECT 1 FROM furthest WHERE line = ? AND event_id > ?");
  return only(chosen, (batch) => wayOf(batch) === "inPlace" && newer.all(batch.line, batch.firstEventId).length > 0);
}
