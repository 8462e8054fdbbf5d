// Unlike GitHub's payloads, on which the intake was tuned, these are indented, hold escapes, fractions and text that is
// not ASCII, and have the fields that hookspool reads at their very end.
import { seededRandom } from "../../../src/e2e/support/random.ts";
import { times } from "./feature.ts";

const WORDS = ["crème", "größe", "東京", "пакет", '"boxed"', "a\\b", "two\nlines", "🧵", "linen", "oak", "spare"];
const CUSTOMERS = 50;

function orderLines(bytes: number): string {
  const random = seededRandom(bytes);
  const lines: string[] = [];
  for (let length = 0; length < bytes; ) {
    const line = JSON.stringify(
      {
        sku: random().toString(36).slice(2),
        title: times(6, () => WORDS[Math.floor(random() * WORDS.length)]).join(" "),
        price: { amount: Math.round(random() * 1e5) / 100, taxes: [random(), null], isNet: random() < 0.5 },
      },
      null,
      2,
    );
    lines.push(line);
    length += Buffer.byteLength(line) + 1;
  }
  return lines.join();
}

/** Gives the function that makes the order of each number, which is its id. Each is a little over `bytes` long. */
export function ordersOf(bytes: number): (id: number) => string {
  const lines = orderLines(bytes);
  return (id) => `{"lines": [${lines}], "type": "entry", "customer": "c-${id % CUSTOMERS}", "id": "${id}"}`;
}
