import { openSqlite, type SqliteConnection } from "../runtime/sqlite.ts";

/**
 * Tables for a repair that has a million things to remember. The collector lets garbage grow to a multiple of all that
 * it knows of, typed arrays included, and it does not know of these. They are not in a file, since a full disk is what
 * `drop` is for. Like any object, they are freed once nothing refers to them.
 */
export async function openScratchTables(schema: string): Promise<SqliteConnection> {
  const scratch = await openSqlite(":memory:");
  // One transaction that never ends spares each statement its own.
  scratch.exec(`${schema}; BEGIN`);
  return scratch;
}
