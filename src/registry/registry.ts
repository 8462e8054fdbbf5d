import { dirname, join, resolve } from "node:path";
import { packageRoot } from "../runtime/host.ts";
import type { Problem } from "../support/problems.ts";
import type { Bobbin } from "./bobbin.ts";
import { checkWriters, listDir, MANIFEST_FILE, unreadable } from "./files.ts";
import { BOBBIN_NAME } from "./manifest.ts";
import { nameOfDir, readBobbin } from "./read.ts";
import { type Summary, summarize, summarizeBuiltIn } from "./summary.ts";

export type Found = { bobbin: Bobbin } | { problems: Problem[] };

/** The bobbins on offer. Each is read when first asked for and then stays as it was: a reload opens a new registry. */
export interface Registry {
  /** Every name that has a directory, valid or not, in order. */
  names(): string[];
  find(name: string): Found | undefined;
  /** A summary of each valid bobbin, in order, for much less than finding each. */
  summaries(): Iterable<Summary>;
}

export const BUILT_IN_DIR = resolve(packageRoot, "bobbins");

/** The directories that `root` has for a name, under either spelling of `-`. */
function dirsNamed(root: string, name: string): string[] {
  const within = (dir: string, part: string) =>
    listDir(dir)
      .filter((entry) => entry.replaceAll("_", "-") === part)
      .map((entry) => join(dir, entry));
  const [vendor = "", product = ""] = name.split(".");
  return within(root, vendor)
    .flatMap((dir) => within(dir, product))
    .filter((dir) => listDir(dir).includes(MANIFEST_FILE));
}

function findIn(root: string, name: string): Found | undefined {
  try {
    const [dir, twin] = dirsNamed(root, name);
    if (!dir) return undefined;
    if (twin) return { problems: [{ file: twin, message: `This and ${dir} are both ${name}.`, fix: "Remove one." }] };
    const builtIn = root === BUILT_IN_DIR;
    const reading = readBobbin(dir, { builtIn, trusted: builtIn });
    // Whoever can write to these two can put another bobbin in this one's place.
    const problems = [...(builtIn ? [] : checkWriters([root, dirname(dir)])), ...reading.problems];
    return reading.bobbin && problems.length === 0 ? { bobbin: reading.bobbin } : { problems };
  } catch (error) {
    // It may hold a bobbin of this name, so going on to a built-in could run the wrong one.
    return { problems: [unreadable(error, root)] };
  }
}

/** Listing is for suggestions and catalogues. It is `find` that reports a directory that cannot be read. */
function childrenOf(dir: string): string[] {
  try {
    return listDir(dir).map((name) => join(dir, name));
  } catch {
    return [];
  }
}

/** Each name that `root` has a bobbin's directory for, with that directory. */
function dirsIn(root: string): Map<string, string> {
  const products = childrenOf(root).flatMap(childrenOf);
  const dirs = products.filter((dir) => childrenOf(dir).includes(join(dir, MANIFEST_FILE)));
  return new Map(dirs.map((dir) => [nameOfDir(dir), dir] as const).filter(([name]) => BOBBIN_NAME.test(name)));
}

/** Looks in each of `dirs` in turn, for `<vendor>/<product>/bobbin.toml`, and last among the built-ins. */
export function openRegistry(dirs: string[]): Registry {
  const onDisk = dirs.map((dir) => resolve(dir));
  const found = new Map<string, Found | undefined>();

  function findAmong(roots: string[], name: string): Found | undefined {
    for (const root of roots) if (!found.get(name)) found.set(name, findIn(root, name));
    return found.get(name);
  }

  const namesBeside = (builtIns: Map<string, string>) =>
    [...new Set([...onDisk.map(dirsIn), builtIns].flatMap((each) => [...each.keys()]))].sort();

  return {
    names: () => namesBeside(dirsIn(BUILT_IN_DIR)),
    find: (name) => (BOBBIN_NAME.test(name) ? findAmong([...onDisk, BUILT_IN_DIR], name) : undefined),
    *summaries() {
      const builtIns = dirsIn(BUILT_IN_DIR);
      for (const name of namesBeside(builtIns)) {
        const [own, dir] = [findAmong(onDisk, name), builtIns.get(name)];
        if (!own && dir) yield summarizeBuiltIn(dir);
        else if (own && "bobbin" in own) yield summarize(own.bobbin.manifest);
      }
    },
  };
}
