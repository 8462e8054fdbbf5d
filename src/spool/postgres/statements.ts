import type { Params, Sql } from "../database.ts";
import type { Connection } from "./client.ts";
import { translateSchema, translateStatement } from "./dialect.ts";
import { explainFailure } from "./errors.ts";

type Rows = unknown[] & { count: number };
type Statement = [sql: string, params: Params];

export function fail(error: unknown): never {
  throw explainFailure(error);
}

/** An insert that adds exactly one row, or fails. */
const PLAIN_INSERT = /^\s*INSERT INTO [\w (),\s]+ VALUES (\([?, ]+\))\s*$/;
const MOST_ROWS = 64;

/** Joins plain inserts into few. Their sizes are powers of two, so that few texts need preparing. */
function* joinInserts(sql: string, row: string, sets: Params[]): Generator<Statement> {
  for (let at = 0, size = MOST_ROWS; at < sets.length; at += size) {
    while (size > sets.length - at) size /= 2;
    yield [sql + `, ${row}`.repeat(size - 1), sets.slice(at, at + size).flat()];
  }
}

/** The caller may free or reuse its buffers as soon as it has its answer. */
const kept = (params: Params) => params.map((value) => (value instanceof Uint8Array ? Buffer.from(value) : value));

const translations = new Map<string, string>();

function translated(sql: string): string {
  const text = translations.get(sql) ?? translateStatement(sql);
  translations.set(sql, text);
  return text;
}

/**
 * A plan made for empty tables may walk a whole index, and the server keeps it until it next analyzes them, a minute or
 * more into a burst. A new plan goes by their present size.
 */
export const STATEMENTS_PER_PLANNING = 10_000;
let sentSincePlanning = 0;

function replanningIfDue(statementCount: number): Statement[] {
  sentSincePlanning += statementCount;
  if (sentSincePlanning < STATEMENTS_PER_PLANNING) return [];
  sentSincePlanning = 0;
  return [["DISCARD PLANS", []]];
}

/**
 * Runs the statements of one transaction. Every round trip is spent under the write lock, so the sets of `getEach` and
 * `runEach` go out together, and a statement whose result is not needed waits to go with the next.
 */
export function postgresStatements(connection: Connection): Sql {
  let held: Statement[] = [];
  const query = ([sql, params]: Statement) =>
    connection.unsafe(translated(sql), params, { prepare: true, simple: false } as { prepare: true });

  async function send(statements: Statement[]): Promise<Rows[]> {
    const all = replanningIfDue(held.length + statements.length).concat(held, statements);
    held = [];
    return (await connection.batch(all.map(query)).catch(fail)).slice(all.length - statements.length);
  }

  const one = async (sql: string, params: Params) => (await send([[sql, params]]))[0] as Rows;
  const each = async (sql: string, sets: Params[]) => (sets.length > 0 ? send(sets.map((set) => [sql, set])) : []);

  return {
    all: async <Row>(sql: string, ...params: Params) => [...(await one(sql, params))] as Row[],
    get: async <Row>(sql: string, ...params: Params) => (await one(sql, params))[0] as Row | undefined,
    run: async (sql, ...params) => (await one(sql, params)).count,
    getEach: async <Row>(sql: string, sets: Params[]) =>
      (await each(sql, sets)).map((rows) => rows[0] as Row | undefined),
    async runEach(sql, sets) {
      const row = sets.length > 0 && PLAIN_INSERT.exec(sql)?.[1];
      if (!row) return (await each(sql, sets)).map(({ count }) => count);
      held = held.concat([...joinInserts(sql, row, sets.map(kept))]);
      return sets.map(() => 1);
    },
    async holdEach(sql, sets) {
      held = held.concat(sets.map((set) => [sql, kept(set)]));
    },
    async script(sql) {
      await send([]);
      await connection.unsafe(translateSchema(sql)).catch(fail);
    },
  };
}
