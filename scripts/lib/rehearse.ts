// bun rehearse.ts BINARY HOME ORDER: has a build deliver one event on loopback, and write which functions that took.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const [binary = "", home = "", order = ""] = process.argv.slice(2);
const delivered = Promise.withResolvers<void>();
using destination = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch() {
    delivered.resolve();
    return new Response();
  },
});

writeFileSync(join(home, "secret"), crypto.randomUUID(), { mode: 0o600 });
writeFileSync(
  join(home, "config.toml"),
  `intake.listen = "127.0.0.1:0"
   admin.listen = "127.0.0.1:0"
   limits.min_free_bytes = 0
   destinations.app = { type = "http", url = "${destination.url}" }
   [bobbins.github]
   bobbin = "github.repo"
   span = "immediate"
   secrets.secret = { file = "secret" }
   outputs = { "*" = "app" }`,
  { mode: 0o600 },
);

const service = Bun.spawn([binary, "run", "--home", home], {
  env: { BUN_BYTECODE_ORDER_OUT: order },
  stderr: "pipe",
  timeout: 60_000,
  killSignal: "SIGKILL",
});
const log = service.stderr.text();
const send = () => Bun.$`${binary} send github --home ${home}`.env({}).quiet().nothrow();
while (service.exitCode === null && service.signalCode === null && (await send()).exitCode !== 0) await Bun.sleep(50);
await Promise.race([delivered.promise, service.exited]);
// What it does once it is idle again belongs to the rehearsal too.
await Bun.sleep(100);
service.kill();
if ((await service.exited) !== 0) throw new Error(`The build could not deliver an event:\n${await log}`);
