import { expect, test } from "bun:test";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { loadConfig } from "../config/load.ts";
import { writeBobbin } from "../e2e/support/feed-bobbin.ts";
import { BASE, makeHome } from "../e2e/support/rig.ts";
import { until } from "../e2e/support/until.ts";
import { FakeClock } from "../support/fake-clock.ts";
import { createIntake } from "./intake.ts";

const INSTANCES = `
[bobbins.stuck]
bobbin = "acme.feed"
max_body_bytes = 4_000_000
secrets.secret = { file = "secrets/rig" }

[bobbins.chat]
bobbin = "meta.whatsapp"
secrets = { app_secret = { file = "secrets/rig" }, verify_token = { file = "secrets/token" } }
`;

/** An intake with no spool, for requests that store nothing. */
async function startIntake(hookBody = "") {
  const home = makeHome();
  const token = randomUUID();
  home.write("secrets/token", token);
  const verify = `async verify() { await Bun.write(${JSON.stringify(home.path("began"))}, ""); ${hookBody} }`;
  const manifest = 'source.module = "source"\nsecrets.secret.description = "signs pushes"';
  writeBobbin(home, manifest, { "source.ts": `export default { authHeaders: [], key: () => "k", ${verify} };` });
  const place = { dir: home.dir, configFile: home.path("config.toml") };
  const { snapshot } = await loadConfig(place, { text: BASE + INSTANCES });
  const [clock, outcomes] = [new FakeClock(), []];
  const observer = { answered: ({ outcome }) => outcomes.push(outcome) };
  const intake = createIntake({ snapshot: () => snapshot, clock, observer });
  return {
    token,
    clock,
    outcomes,
    hookHasBegun: () => existsSync(home.path("began")),
    ask: (search, init, name = "chat") =>
      intake.handle(new Request(`http://127.0.0.1/hooks/${name}${search}`, init), name, "127.0.0.1"),
    [Symbol.asyncDispose]() {
      intake.close();
      return home[Symbol.asyncDispose]();
    },
  };
}

const GZIP = { "Content-Encoding": "gzip" };

test("a handshake labelled gzip is answered, and so is the next", async () => {
  await using intake = await startIntake();
  const answers = [];
  for (const headers of [GZIP, GZIP, {}]) {
    const response = await intake.ask(`?hub.challenge=42&hub.verify_token=${intake.token}`, { headers });
    answers.push([response.status, await response.text()]);
  }
  expect(answers).toEqual(Array(3).fill([200, "42"]));
});

test("small gzip bodies cannot queue without bound, nor keep a large body out", async () => {
  await using intake = await startIntake();
  const post = async (body) => {
    const headers = { ...GZIP, "Content-Length": String(body.length) };
    return (await intake.ask("", { method: "POST", body, headers })).status;
  };
  const flood = Array.from({ length: 520 }, () => post("unsigned"));
  const large = post("x".repeat(2_000_000));
  expect(await Promise.all(flood)).toEqual([...Array(512).fill(401), ...Array(8).fill(503)]);
  expect([await large, await post("unsigned")]).toEqual([401, 401]);
});

async function postLarge(intake, name) {
  const body = "x".repeat(2_000_000);
  return (await intake.ask("", { method: "POST", body, headers: { "Content-Length": body.length } }, name)).status;
}

test.each([
  ["never settles", "await new Promise(() => {});"],
  ["spins", "for (;;);"],
])(
  "a hook that %s is given up on, and another source goes before its next request",
  async (_, hookBody) => {
    await using intake = await startIntake(hookBody);
    const [first] = [postLarge(intake, "stuck"), postLarge(intake, "stuck")];
    const other = postLarge(intake, "chat");
    await until(intake.hookHasBegun);
    await intake.clock.advance(11_000);
    expect([await first, await other]).toEqual([503, 401]);
    expect(intake.outcomes[0]).toMatchObject({ cause: "bobbin", detail: expect.stringMatching(/acme.feed.*10 s/) });
  },
  10_000,
);

test("a hook that ends the thread is the bobbin's fault, and the next request gets a new thread", async () => {
  await using intake = await startIntake("process.exit();");
  expect([await postLarge(intake, "stuck"), await postLarge(intake, "chat")]).toEqual([503, 401]);
  expect(intake.outcomes[0].cause).toBe("bobbin");
});
