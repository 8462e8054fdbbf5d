import { expect, test } from "bun:test";
import { createFailureLog } from "./failure-log.ts";
import { createLog } from "./log.ts";

test("a failure is logged once, and again when its cause changes or it comes back", () => {
  const causes = [];
  const log = createLog((line) => causes.push(JSON.parse(line).error), "json");
  const failures = createFailureLog(log, "it failed");
  for (const cause of ["full", "full", "locked", "locked"]) failures.failed(new Error(cause));
  expect(failures.isFailing()).toBe(true);
  failures.recovered();
  expect(failures.isFailing()).toBe(false);
  failures.failed(new Error("locked"));
  expect(causes).toEqual(["full", "locked", "locked"]);
});
