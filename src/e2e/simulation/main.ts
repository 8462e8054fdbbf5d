import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";

const [first = 1, last = 100_000] = process.argv.slice(2).map(Number);
if (!(Number.isInteger(first) && Number.isInteger(last) && first <= last)) {
  console.error("FIRST and LAST must be whole numbers, in that order. Try: scripts/simulate 1 1000");
  process.exit(2);
}

const failures = [];
let next = first;

/** Seeds are dealt in order and those under way are finished, so the lowest that fails is always among the failures. */
async function dealToRunner() {
  const runner = fork(join(import.meta.dirname, "runner.ts"));
  let seed = first;
  runner.on("message", ({ failure }) => {
    if (failure) failures.push(failure);
    if (failures.length > 0 || next > last) return runner.disconnect();
    seed = next++;
    runner.send(seed);
    if (seed % 1000 === 0) console.error(`seed ${seed}`);
  });
  const [code, signal] = await once(runner, "exit");
  if (code !== 0) failures.push({ seed, message: `seed ${seed}: its process ended (${signal ?? code})` });
}

await Promise.all(Array.from({ length: Math.min(availableParallelism(), last - first + 1) }, dealToRunner));
const [lowest] = failures.sort((a, b) => a.seed - b.seed);
console.log(lowest?.message ?? `Seeds ${first} to ${last} kept every promise.`);
process.exitCode = lowest ? 1 : 0;
