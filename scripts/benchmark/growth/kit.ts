import { copyFileSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runCommand } from "../contenders/hookspool.ts";
import type { Stage } from "../harness/stage.ts";
import { checkCount, type Feature } from "./feature.ts";
import { resultIn, timeCommand } from "./home.ts";
import { ordersOf } from "./orders.ts";

const BUILT_IN = join(import.meta.dirname, "../../../bobbins/shopify/store");

/** Checks a copy of a built-in bobbin that has more captures, each an order of `bytes`. */
async function timeCheck(stage: Stage, captures: number, bytes: number) {
  // A bobbin may have a built-in's name only in hookspool's own source.
  writeFileSync(join(stage.dir, "package.json"), '{ "name": "hookspool" }');
  const dir = join(stage.dir, "bobbins/shopify/store");
  cpSync(BUILT_IN, dir, { recursive: true });
  const captureOf = (name: string) => join(dir, "captures", `${name}.http`);
  for (const file of readdirSync(join(dir, "captures")))
    if (!/^(event|tampered|kit)\./.test(file)) rmSync(join(dir, "captures", file));
  const [head] = readFileSync(captureOf("event"), "utf8").split("\n\n");
  writeFileSync(captureOf("order-0"), `${head}\n\n${ordersOf(bytes)(0)}`);
  await runCommand(stage, ["bobbin", "sign", captureOf("order-0")]).succeeded();
  for (let index = 1; index < captures; index++) copyFileSync(captureOf("order-0"), captureOf(`order-${index}`));

  const { output, reading } = await timeCommand(stage, ["bobbin", "check", dir, "--json"]);
  const rows: { name: string; note?: string }[] = resultIn(output).bobbins[0].rows;
  const tried = /on (\d+) captures/.exec(rows.find(({ name }) => name === "source-kit")?.note ?? "")?.[1];
  checkCount("captures tried", Number(tried), captures + 1);
  return reading;
}

export const KIT: Feature[] = [
  { name: "bobbin check", size: 3, unit: "captures", run: (stage, captures) => timeCheck(stage, captures, 1000) },
  { name: "bobbin check", size: 10_000, unit: "bytes a capture", run: (stage, bytes) => timeCheck(stage, 1, bytes) },
];
