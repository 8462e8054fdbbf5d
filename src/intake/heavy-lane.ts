import type { Instance } from "../config/snapshot.ts";
import { startWorker } from "../runtime/worker.ts";
import type { Clock } from "../support/clock.ts";
import { errorMessage } from "../support/errors.ts";
import { connect, type Thread } from "../support/rpc.ts";
import { type Examined, isGzipped, type Received } from "./examine.ts";

const HEAVY_BYTES = 1024 * 1024;
const IDLE_MS = 5000;
/** Large bodies are bounded by their source's budget. Small gzip ones are not, and anyone can send them and hang up. */
const MOST_WAITING = 512;
/** Twice what fetching a sender's signing keys may take, and more for each byte than a slow machine needs. */
const DEADLINE_MS = 10_000;
const SLOWEST_BYTES_A_MS = 4096;

const mostBytes = (received: Received, instance: Instance) =>
  isGzipped(received) ? instance.maxBodyBytes : received.body.length;

/** Parsing such a body takes several times its size in memory, and would keep every other sender waiting. */
export function isHeavy(received: Received, instance: Instance): boolean {
  return mostBytes(received, instance) > HEAVY_BYTES;
}

/** Runs work that never rejects, a piece at a time, in the order given. */
function createQueue() {
  let last: Promise<unknown> = Promise.resolve();
  return (work: () => Promise<Examined>): Promise<Examined> => {
    const result = last.then(work);
    // The result itself would keep its body alive.
    last = result.then(() => {});
    return result;
  };
}

/** Examines large requests one at a time, on a thread that ends, and so gives its memory back, when they stop coming. */
export function createHeavyLane(clock: Clock) {
  const lane = createQueue();
  // A source has one request in the lane at a time, so one whose hook hangs costs another a deadline, not one for each.
  const queues = new Map<string, typeof lane>();
  let thread: Thread | undefined;
  let waiting = 0;
  let cancelStop = () => {};

  function stop(): void {
    cancelStop();
    thread?.stop();
    thread = undefined;
  }

  async function run(instance: Instance, received: Received): Promise<Examined> {
    cancelStop();
    const allowedMs = DEADLINE_MS + mostBytes(received, instance) / SLOWEST_BYTES_A_MS;
    let overdue: string | undefined;
    // Only ending the thread stops a hook that spins. That fails the call, and the next one starts another thread.
    const cancelDeadline = clock.after(allowedMs, () => {
      const cause = `a hook of ${instance.bobbin.name} had not finished with a large body after ${Math.floor(allowedMs / 1000)} s`;
      overdue = `${cause}, and was stopped. Look in its source.ts for a loop or a wait that does not end.`;
      stop();
    });
    try {
      thread ??= connect(startWorker("intake/examine.worker.ts"), stop);
      const { headers, ...plain } = received;
      const args = [instance, plain, [...headers]];
      return (await thread.call("examine", args, [received.body.buffer as ArrayBuffer])) as Examined;
    } catch (error) {
      return { result: "unavailable", cause: "bobbin", detail: overdue ?? errorMessage(error) };
    } finally {
      cancelDeadline();
      cancelStop = clock.after(IDLE_MS, stop);
    }
  }

  return {
    /** The body's buffer is handed over, and is empty afterwards. */
    examine(instance: Instance, received: Received): Promise<Examined> {
      if (waiting >= MOST_WAITING && received.body.length <= HEAVY_BYTES)
        return Promise.resolve({ result: "unavailable", cause: "busy" });
      waiting += 1;
      const queue = queues.get(instance.name) ?? createQueue();
      queues.set(instance.name, queue);
      return queue(() => lane(() => run(instance, received))).finally(() => waiting--);
    },
    stop,
  };
}
