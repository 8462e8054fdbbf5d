import { setImmediate as nextTurn } from "node:timers/promises";
import type { Sql } from "./database.ts";

type Kind = "write" | "read" | "alone";

interface Job extends PromiseWithResolvers<unknown> {
  kind: Kind;
  work: (tx: Sql) => Promise<unknown>;
}

/** Takes turns on one SQLite connection. Writes that wait together share a transaction, and so one sync. */
export function createTransactionQueue(sql: Sql) {
  const queue: Job[] = [];
  let draining = false;

  async function transact(jobs: Job[], begin: string): Promise<void> {
    await sql.run(begin);
    try {
      const results: unknown[] = [];
      for (const job of jobs) results.push(await job.work(sql));
      await sql.run("COMMIT");
      for (const [index, job] of jobs.entries()) job.resolve(results[index]);
    } catch (error) {
      sql.memory?.clear();
      // After a full disk or an I/O error SQLite has rolled back already, and complains of a second time.
      await sql.run("ROLLBACK").catch(() => {});
      if (jobs.length === 1) throw error;
      // One job's failure is not the others': a small acknowledgement may fit where new events do not.
      for (const job of jobs) await transact([job], begin).catch(job.reject);
    }
  }

  async function runNext(first: Job): Promise<void> {
    if (first.kind === "alone") return first.work(sql).then(first.resolve, first.reject);
    const jobs = [first];
    while (first.kind === "write" && queue[0]?.kind === "write") jobs.push(queue.shift() as Job);
    await transact(jobs, first.kind === "write" ? "BEGIN IMMEDIATE" : "BEGIN").catch((error) => {
      for (const job of jobs) job.reject(error);
    });
  }

  async function drain(): Promise<void> {
    draining = true;
    await nextTurn();
    for (let job = queue.shift(); job; job = queue.shift()) await runNext(job);
    draining = false;
  }

  return <Result>(kind: Kind, work: (tx: Sql) => Promise<Result>): Promise<Result> => {
    const job = { kind, work, ...Promise.withResolvers() };
    queue.push(job);
    if (!draining) void drain();
    return job.promise as Promise<Result>;
  };
}
