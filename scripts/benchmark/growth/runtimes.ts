import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Stage } from "../harness/stage.ts";
import type { Feature } from "./feature.ts";
import { timeIntake } from "./intake.ts";
import { ordersOf } from "./orders.ts";
import { templateSender } from "./signatures.ts";

const ROOT = join(import.meta.dirname, "../../..");
/** The package's launcher would stay between the benchmark and the process that it must kill. */
const denoProgram = (): string => require("deno/install_api.cjs").runInstall();

/** The same stage, with this checkout's source under Deno in the binary's place. */
function underDeno(stage: Stage): Stage {
  const binary = join(stage.dir, "hookspool");
  const [cache, deno, main] = [join(stage.settings.dir, "deno"), denoProgram(), join(ROOT, "src/main.ts")].map(
    Bun.$.escape,
  );
  const script = `#!/bin/sh\nDENO_DIR=${cache} DENO_NO_UPDATE_CHECK=1 exec ${deno} run -A ${main} "$@"\n`;
  writeFileSync(binary, script, { mode: 0o700 });
  return { ...stage, settings: { ...stage.settings, binary } };
}

const intake = (name: string, prepare: (stage: Stage) => Stage): Feature => ({
  name,
  size: 200,
  unit: "requests",
  run: (stage, requests) =>
    timeIntake(prepare(stage), templateSender("hmac-sha256-hex"), { requests, bodyOf: ordersOf(10_000) }),
});

export const RUNTIMES = [intake("intake, the binary", (stage) => stage), intake("intake, Deno", underDeno)];
