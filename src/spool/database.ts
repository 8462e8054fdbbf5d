import type { SqlValue } from "../runtime/sqlite.ts";

export type Params = SqlValue[];

export interface PostgresPlace {
  /** A secret. */
  url: string;
  schema: string;
  /** For tests that move the clock: the time that an operation is given then counts, as it does on SQLite. */
  trustsCallersClock?: boolean;
}

/** Where a database is: a SQLite file, or a schema in PostgreSQL. */
export type Place = string | PostgresPlace;

/** Only `migrate` creates a database or changes its format. */
export type OpenMode = "migrate" | "write" | "read";

/** What one node tells the others of: new work for a dispatcher, or a change of the routing authority. */
export type Topic = "work" | "routing";

/** One transaction. Statements take `?` parameters and keep to SQL that other databases share. */
export interface Sql {
  all<Row>(sql: string, ...params: Params): Promise<Row[]>;
  get<Row>(sql: string, ...params: Params): Promise<Row | undefined>;
  /** Gives the number of rows changed. */
  run(sql: string, ...params: Params): Promise<number>;
  /** The first row, if any, for each set of parameters. */
  getEach<Row>(sql: string, sets: Params[]): Promise<(Row | undefined)[]>;
  /** The number of rows changed by each set of parameters. */
  runEach(sql: string, sets: Params[]): Promise<number[]>;
  /** Offered where a statement costs a round trip: see `changeEach`. */
  holdEach?(sql: string, sets: Params[]): Promise<void>;
  /** Several statements without parameters, such as a migration. */
  script(sql: string): Promise<void>;
  /** Where one connection runs every transaction: what they remember of the database. A rollback empties it. */
  memory?: Map<string, unknown>;
  /** In a write to a shared database: its time when this turn began. Nodes that compare times must use it. */
  nowMs?: number;
  /** In a write to a shared database: wakes the nodes that listen, once this commits. */
  ring?(topic: Topic): void;
}

/**
 * `work` must wait for nothing but its own statements, and do nothing that a rollback would not undo: it can be run
 * a second time. In a shared database it can also run on, and commit, after its promise was rejected as late.
 */
export interface Database {
  /** Whether other machines may be using it. */
  isShared?: boolean;
  /** Resolves once the changes are on disk. Writers take turns, whichever process or machine they are in. */
  write<Result>(work: (tx: Sql) => Promise<Result>): Promise<Result>;
  read<Result>(work: (tx: Sql) => Promise<Result>): Promise<Result>;
  /** Outside any transaction, for statements that cannot run in one. */
  alone<Result>(work: (tx: Sql) => Promise<Result>): Promise<Result>;
  /** What can still be written: the disk's free space, and the database's own free pages. */
  freeBytes(): Promise<number>;
  close(): Promise<void>;
}

/** As `runEach` when the counts do not matter. The changes may wait for the next statement, and so may their failure. */
export function changeEach(tx: Sql, sql: string, sets: Params[]): Promise<unknown> {
  return tx.holdEach ? tx.holdEach(sql, sets) : tx.runEach(sql, sets);
}

/** Makes an operation of a function that changes the database in one transaction. */
export function write<Args extends unknown[], Result>(work: (tx: Sql, ...args: Args) => Promise<Result>) {
  return (db: Database, ...args: Args) => db.write((tx) => work(tx, ...args));
}

/** As `write`, for a change that may give the dispatcher something to do, and so must wake it. */
export function writeWork<Args extends unknown[], Result>(work: (tx: Sql, ...args: Args) => Promise<Result>) {
  const ringing = (tx: Sql, ...args: Args) => {
    tx.ring?.("work");
    return work(tx, ...args);
  };
  return Object.assign(write(ringing), { makesWork: true });
}

export function read<Args extends unknown[], Result>(work: (tx: Sql, ...args: Args) => Promise<Result>) {
  return (db: Database, ...args: Args) => db.read((tx) => work(tx, ...args));
}
