import type { Database } from "../database.ts";
import { CORE_OPERATIONS } from "./core.ts";
import { HEALTH_OPERATIONS } from "./health.ts";
import { MANAGE_OPERATIONS } from "./manage.ts";
import { REPAIR_OPERATIONS } from "./repair.ts";
import { UPKEEP_OPERATIONS } from "./upkeep.ts";

/** All that can be asked of a spool. Arguments and results are plain data, since a call may cross to another thread. */
export const OPERATIONS = {
  ...CORE_OPERATIONS,
  ...REPAIR_OPERATIONS,
  ...UPKEEP_OPERATIONS,
  ...HEALTH_OPERATIONS,
  ...MANAGE_OPERATIONS,
  close: (db: Database) => db.close(),
};

/** By name, whether each may give the dispatcher work. A commit tells that in its result. */
export const MAKES_WORK = Object.fromEntries(
  Object.entries(OPERATIONS).map(([name, operation]) => [name, "makesWork" in operation]),
);

/** The operations as callers see them, without the database. */
export type Operations = {
  [Name in keyof typeof OPERATIONS]: (typeof OPERATIONS)[Name] extends (
    db: Database,
    ...args: infer Args
  ) => infer Result
    ? (...args: Args) => Result
    : never;
};

export function runOperation(db: Database, name: string, args: unknown[]): Promise<unknown> {
  const operation = OPERATIONS[name as keyof Operations] as (db: Database, ...args: unknown[]) => Promise<unknown>;
  return operation(db, ...args);
}
