import { expect, test } from "bun:test";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { testWith } from "../e2e/support/needs.ts";
import { DENO, launch, makeHome, ROOT } from "../e2e/support/rig.ts";
import { until } from "../e2e/support/until.ts";

const NOTIFIER = `import { notifyReady } from ${JSON.stringify(join(ROOT, "src/runtime/notify.ts"))};
  await notifyReady();`;

for (const [runtime, program] of Object.entries({ Bun: [process.execPath], Deno: [DENO[0], "run", "-A"] })) {
  testWith("systemd-socket-activate")(`under ${runtime}, READY=1 reaches a socket by path or by name`, async () => {
    await using home = makeHome("");
    home.write("notify.ts", NOTIFIER);
    for (const socket of [home.path("socket"), `@${randomUUID()}`]) {
      const listen = ["systemd-socket-activate", "--datagram", "--listen", socket, "sh", "-c", "head -c 7 <&3"];
      const listener = launch(listen);
      await until(() => listener.stderr.includes("Listening"));
      await launch([...program, home.path("notify.ts")], { env: { NOTIFY_SOCKET: socket } }).ended;
      expect((await listener.ended).stdout).toBe("READY=1");
    }
  });

  test(`under ${runtime}, a socket that cannot be reached is reported, and is not fatal`, async () => {
    await using home = makeHome("");
    home.write("notify.ts", NOTIFIER);
    const env = { NOTIFY_SOCKET: home.path("absent") };
    const { code, stderr } = await launch([...program, home.path("notify.ts")], { env }).ended;
    expect([code, stderr]).toEqual([0, expect.stringContaining(env.NOTIFY_SOCKET)]);
  });
}
