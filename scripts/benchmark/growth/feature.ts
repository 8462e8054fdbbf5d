import type { Reading } from "../harness/figures.ts";
import type { Stage } from "../harness/stage.ts";

export interface Feature {
  name: string;
  /** A usual size, in `unit`. */
  size: number;
  unit: string;
  /** Does the job at one size, and throws unless all of it was done. */
  run(stage: Stage, size: number): Promise<Reading & { ms: number }>;
}

export function checkCount(what: string, found: number, wanted: number): void {
  if (found !== wanted) throw new Error(`${what}: ${found}, where there should be ${wanted}`);
}

export const times = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));
