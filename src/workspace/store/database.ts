import { enterHome, giveToHomeOwner } from "../../config/home-files.ts";
import type { Snapshot } from "../../config/snapshot.ts";
import { workspaceOf } from "../../config/spool-place.ts";
import type { Database } from "../../spool/database.ts";
import type { Migration } from "../../spool/migrations.ts";
import { openDatabase } from "../../spool/open.ts";
import { workInHome } from "../../support/sudo.ts";
import { SESSION_TABLES } from "../sessions/tables.ts";

const TABLES = `
  CREATE TABLE sequences (name TEXT PRIMARY KEY, last INTEGER NOT NULL);
  INSERT INTO sequences VALUES ('positions', 0);

  CREATE TABLE workspaces (name TEXT PRIMARY KEY);

  CREATE TABLE members (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    role TEXT NOT NULL,
    preferences TEXT              -- JSON; changing it does not change the membership
  );

  CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    member_id TEXT NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,           -- it acts with the lesser of this and its member's role
    created_at_ms INTEGER NOT NULL,
    expires_at_ms INTEGER,
    revoked_at_ms INTEGER
  );

  CREATE TABLE connections (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    provider TEXT NOT NULL,       -- 'local', or a name under [hosts]
    enabled INTEGER NOT NULL,
    project_id TEXT
  );

  -- Rises with each operation on a host. Coverage evidence is fresh only while it stands still.
  CREATE TABLE epochs (provider TEXT PRIMARY KEY, epoch INTEGER NOT NULL);

  CREATE TABLE projects (id TEXT PRIMARY KEY, workspace TEXT NOT NULL, name TEXT NOT NULL, revision INTEGER NOT NULL);

  CREATE TABLE associations (
    connection_id TEXT NOT NULL,
    subscription TEXT NOT NULL,
    project_id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (connection_id, subscription)
  );

  CREATE TABLE repositories (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    project_id TEXT,
    expectation TEXT NOT NULL,
    coverage TEXT                 -- JSON: what the last check saw
  );

  CREATE TABLE links (
    repository_id TEXT NOT NULL,
    connection_id TEXT NOT NULL,
    subscription TEXT NOT NULL,
    PRIMARY KEY (repository_id, connection_id, subscription)
  );
  CREATE INDEX links_by_subscription ON links (connection_id, subscription);

  CREATE TABLE operations (
    workspace TEXT NOT NULL,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    state TEXT NOT NULL,
    expires_at_ms INTEGER NOT NULL,
    record TEXT NOT NULL,         -- JSON
    PRIMARY KEY (workspace, id)
  );
  CREATE UNIQUE INDEX operations_in_order ON operations (workspace, position);
  CREATE INDEX operations_by_state ON operations (workspace, state, expires_at_ms);

  CREATE TABLE activity (
    workspace TEXT NOT NULL,
    position INTEGER NOT NULL,
    at_ms INTEGER NOT NULL,
    record TEXT NOT NULL,         -- JSON
    PRIMARY KEY (workspace, position)
  );

  INSERT INTO workspaces VALUES ('default');
  INSERT INTO connections VALUES ('local', 'default', 'local', 1, 'local', 1, NULL)`;

export const WORKSPACE_MIGRATIONS: readonly Migration[] = [{ sql: `${TABLES}; ${SESSION_TABLES}`, oldestReader: 1 }];

/** Opens the workspace's own database. A new one has the workspace `default`, connected to its own host. */
export async function openWorkspaceDatabase({
  home,
  spoolUrl,
}: Pick<Snapshot, "home" | "spoolUrl">): Promise<Database> {
  // The URL's file may be named by a running process's note, before any config has been read.
  workInHome(home.dir);
  const place = workspaceOf(home, spoolUrl);
  if (typeof place === "string") enterHome(home, place);
  const db = await openDatabase(place, "migrate", WORKSPACE_MIGRATIONS);
  if (typeof place === "string") for (const ending of ["", "-wal", "-shm"]) giveToHomeOwner(place + ending, home);
  return db;
}
