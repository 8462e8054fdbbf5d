import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { hasPrograms } from "../../e2e/support/needs.ts";
import { placeFor, SCRATCH } from "../../e2e/support/place.ts";
import { postgresProgram, startPostgres } from "../../e2e/support/postgres-server.ts";
import { until } from "../../e2e/support/until.ts";
import { MIGRATIONS } from "../migrations.ts";
import { openDatabase } from "../open.ts";
import { LEASE_MS, POLICY, startSpool } from "../spool.fixture.ts";
import { openSpool } from "../spool.ts";
import { openPostgresDatabase } from "./database.ts";
import { findUnsafeSettings } from "./durability.ts";

const disposable = (db) => ({ ...db, [Symbol.asyncDispose]: db.close });

describe.if(hasPrograms(postgresProgram("postgres")))("PostgreSQL", () => {
  let server;
  beforeAll(async () => {
    server = await startPostgres({ parent: SCRATCH, settings: { synchronous_commit: "off", fsync: "off" } });
  });
  afterAll(() => server[Symbol.asyncDispose]());
  const newPlace = () => placeFor("", server.url);
  const open = async (place, migrations) => disposable(await openDatabase(place, "migrate", migrations));

  test("a write is synchronous whatever the server's default, and a server that never syncs is found out", async () => {
    await using db = await open(newPlace());
    const setting = (tx) => tx.get("SELECT current_setting('synchronous_commit') AS value");
    expect([await db.read(setting), await db.write(setting)]).toEqual([{ value: "off" }, { value: "on" }]);
    expect(await findUnsafeSettings(newPlace())).toEqual([expect.stringContaining("fsync off")]);
  });

  test.each([
    ["remote_write", "on"],
    ["remote_apply", "remote_apply"],
  ])("where synchronous_commit is %s, a write has it %s", async (given, value) => {
    await using db = await open(placeFor("", `${server.url}?synchronous_commit=${given}`));
    expect(await db.write((tx) => tx.get("SELECT current_setting('synchronous_commit') AS value"))).toEqual({ value });
  });

  test("nodes that start together migrate once, and one that an upgrade has left behind stops writing", async () => {
    const place = newPlace();
    const [old, ...others] = await Promise.all([1, 2, 3].map(() => open(place)));
    await Promise.all(others.map(({ close }) => close()));
    await using _old = old;
    await using _new = await open(place, [...MIGRATIONS, { sql: "CREATE TABLE more (id INTEGER)", oldestReader: 2 }]);
    await expect(old.write((tx) => tx.run("DELETE FROM sequences"))).rejects.toMatchObject({ code: "spool_too_new" });
    expect(await old.read((tx) => tx.all("SELECT name FROM sequences"))).toHaveLength(2);
  });

  test("any text comes back as it went, and a refused statement fails alone and quotes no value", async () => {
    await using db = await open(newPlace());
    const save = (name, value) =>
      db.write((tx) => tx.runEach("INSERT INTO job_state VALUES (?, ?, ?)", [["in", name, value]]));
    const text = "a\0b \uFDD00 \uFDD01 ? $1 é😀";
    await save("taken-MARKER", "");
    const [good, bad] = await Promise.allSettled([save("text", text), save("taken-MARKER", "")]);
    expect([good.status, bad.reason.message]).toEqual(["fulfilled", "PostgreSQL refused a statement (23505)."]);
    expect(await db.read((tx) => tx.get("SELECT value FROM job_state WHERE name = 'text'"))).toEqual({ value: text });
  });

  test("a node that stalls with the write lock loses it and its changes, even where the server would wait", async () => {
    const place = newPlace();
    await using db = await open(place);
    await using stalled = disposable(openPostgresDatabase(place, { patient: true }));
    const [locked, thawed] = [Promise.withResolvers(), Promise.withResolvers()];
    const stalling = stalled.write(async (tx) => {
      await tx.run("DELETE FROM sequences");
      locked.resolve();
      await thawed.promise;
    });
    await locked.promise;
    expect(await until(() => db.write((tx) => tx.all("SELECT name FROM sequences")).catch(() => {}))).toHaveLength(2);
    thawed.resolve();
    await expect(stalling).rejects.toMatchObject({ code: "spool_unavailable" });
  });

  test("max_inflight and leases hold between two dispatchers, though one's clock is an hour ahead", async () => {
    await using rig = await startSpool({ maxInflight: 2 }, { ...newPlace(), trustsCallersClock: false });
    rig.nowMs = Date.now() - 1000;
    for (const key of "abc") await rig.put([1], { key });
    await using other = await openSpool(rig.place, "write");
    const turn = { leaseMs: LEASE_MS, policy: POLICY, settlements: [], renewals: [], claims: true };
    const claim = (spool, name, nowMs, destinations = ["app"]) =>
      spool.takeTurn({ ...turn, nowMs, holder: { name, destinations } });

    expect((await claim(other, "two", rig.nowMs, [])).batches).toEqual([]);
    expect((await claim(rig.spool, "one", rig.nowMs)).batches).toHaveLength(2);
    const { batches, nextAtMs } = await claim(other, "two", rig.nowMs + 3_600_000);
    expect(batches).toEqual([]);
    expect(nextAtMs).toBe((await other.findBatches([1]))[0].dueAtMs);
  });

  test("a node listens again after the server has restarted", async () => {
    await using rig = await startSpool({}, newPlace());
    const isListening = async () => {
      await using db = await open(rig.place);
      const sql = "SELECT 1 FROM pg_stat_activity WHERE query LIKE ?";
      return await db.read((tx) => tx.get(sql, `listen "${rig.place.schema}_work"`));
    };
    let rings = 0;
    rig.spool.onWork(() => rings++);
    await until(isListening);
    await server.stop();
    await server.start();
    await until(isListening);
    rings = 0;
    // More rings than the timer that stands in for a lost connection could give.
    await until(() => rig.put([1]).then(() => rings > 10));
  });
});
