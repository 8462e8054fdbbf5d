/** One part of a dotted path. */
export interface Step {
  name: string;
  bytes: Uint8Array;
  /** Its meaning in a list, or -1 if it has none. */
  position: number;
}

/** A dotted path, taken apart. */
export type Path = readonly Step[];

const PATHS_KEPT = 1000;
const known = new Map<string, Path>();

/** Every request is asked for the same few paths, so each is taken apart once. */
export function stepsOf(path: string): Path {
  let steps = known.get(path);
  if (!steps) {
    steps = path.split(".").map((name) => ({
      name,
      bytes: Buffer.from(name),
      position: /^(0|[1-9]\d{0,8})$/.test(name) ? Number(name) : -1,
    }));
    // A bobbin may build its paths from what a sender wrote.
    if (known.size >= PATHS_KEPT) known.clear();
    known.set(path, steps);
  }
  return steps;
}
