import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Place, PostgresPlace } from "../spool/database.ts";
import { usageError } from "../support/errors.ts";
import { findFaults } from "../support/shape.ts";
import { parseToml } from "../support/toml-file.ts";
import { readConfigFile } from "./home-files.ts";
import { ConfigFile } from "./schema.ts";
import { readSecret, resolveSecrets } from "./secrets/read.ts";
import type { SecretRef } from "./secrets/ref.ts";
import type { Home, SpoolSetting } from "./snapshot.ts";

export function readSpoolSetting({ dir, configFile }: Home, table: ConfigFile["spool"]): SpoolSetting {
  const baseDir = dirname(configFile);
  return {
    spoolFile: table?.path ? resolve(baseDir, table.path) : join(dir, "spool.db"),
    spoolUrl: resolveSecrets(table?.url, baseDir)[0],
  };
}

/** The setting alone, from a config that may be wrong in any other way. */
export function peekSpoolSetting(home: Home): SpoolSetting {
  const toml = parseToml(home.configFile, existsSync(home.configFile) ? readConfigFile(home) : "");
  const table = "problem" in toml ? undefined : { spool: toml.data.spool ?? {} };
  if (table && findFaults(ConfigFile, table).length === 0) return readSpoolSetting(home, table.spool);
  const inHome = readSpoolSetting(home, undefined);
  if (existsSync(workspaceFileOf(home))) return inHome;
  throw usageError(`${home.configFile} cannot be read as far as [spool].`, "`hookspool check` says what is wrong.");
}

const inPostgres = (ref: SecretRef, schema: string): PostgresPlace => ({ url: readSecret(ref).trim(), schema });

export function spoolOf({ spoolFile, spoolUrl }: SpoolSetting): Place {
  return spoolUrl ? inPostgres(spoolUrl, "hookspool") : spoolFile;
}

export const workspaceFileOf = ({ dir }: Home) => join(dir, "workspace.db");

/** The workspace's database lies beside the spool. */
export function workspaceOf(home: Home, spoolUrl: SecretRef | undefined): Place {
  return spoolUrl ? inPostgres(spoolUrl, "hookspool_workspace") : workspaceFileOf(home);
}
