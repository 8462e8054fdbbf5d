import { dirname, resolve } from "node:path";
import type { DestinationConfig } from "../config/destinations/types.ts";
import { allSecrets } from "../config/secrets/all.ts";
import { secretFiles } from "../config/secrets/read.ts";
import type { Home, Snapshot } from "../config/snapshot.ts";
import { isWithin, realPath } from "../support/paths.ts";

/** What a config asks of the sandbox that it runs in. Each list also has the places that its links lead to. */
export interface Needs {
  home: Home;
  spoolDirs: string[];
  scriptWrites: string[];
  /** Every other path that the config names. */
  reads: string[];
  longestAttemptMs: number;
}

function pathsOf(destination: DestinationConfig): string[] {
  if (destination.type === "hermes")
    return destination.signingSecrets.length > 0 ? [] : [destination.subscriptionsPath];
  if (destination.type !== "script") return [];
  const { argv, cwd, envFile = "" } = destination;
  return [...argv, cwd, envFile].filter((word) => /^\/\P{Cc}*$/u.test(word)).map((path) => resolve(path));
}

const withTargets = (paths: string[]) => [...new Set([...paths, ...paths.map(realPath)])];

export function readNeeds(snapshot: Snapshot): Needs {
  const destinations = [...snapshot.destinations.values()];
  const instances = [...snapshot.instances.values()];
  const timed = [...destinations, ...instances.flatMap(({ jobs }) => jobs)];
  const reads = [
    snapshot.home.configFile,
    ...snapshot.bobbinDirs,
    ...secretFiles(allSecrets(snapshot)),
    ...destinations.flatMap(pathsOf),
  ];
  const scriptWrites = destinations.flatMap((destination) => (destination.type === "script" ? destination.writes : []));
  return {
    home: snapshot.home,
    spoolDirs: withTargets([dirname(snapshot.spoolFile)]),
    scriptWrites: withTargets(scriptWrites),
    reads: withTargets(reads),
    longestAttemptMs: Math.max(0, ...timed.map(({ timeoutMs }) => timeoutMs)),
  };
}

/** The needs of a home that lies under `root`, as the system that boots from `root` will see them. */
export function seenFrom(root: string, needs: Needs): Needs {
  const strip = (path: string) => (root !== "/" && isWithin(root, path) ? path.slice(root.length) || "/" : path);
  return {
    ...needs,
    home: { dir: strip(needs.home.dir), configFile: strip(needs.home.configFile) },
    spoolDirs: needs.spoolDirs.map(strip),
    scriptWrites: needs.scriptWrites.map(strip),
    reads: needs.reads.map(strip),
  };
}
