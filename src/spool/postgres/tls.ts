import { EXIT, HookspoolError } from "../../support/errors.ts";

const MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

/** The client turns TLS on for any of these. */
const DECIDING = ["ssl", "sslrootcert", "sslcert", "sslkey"];

function refuse(fault: string, fix: string): never {
  const message = `The URL that \`url\` under [spool] names ${fault}.`;
  throw new HookspoolError("spool_url_invalid", { message, fix, exitCode: EXIT.usage });
}

/** Reads a URL's query as libpq does. Left alone, the client would check less of a certificate than was asked. */
export function tlsOptions(query: URLSearchParams): { ssl?: "prefer" } {
  const mode = query.getAll("sslmode").at(-1) ?? (process.env.PGSSLMODE || undefined);
  if (mode === undefined) return DECIDING.some((name) => query.has(name)) ? {} : { ssl: "prefer" };
  if (!MODES.includes(mode)) refuse("has an unknown sslmode", `Use one of ${MODES.join(", ")}.`);
  if (mode === "verify-ca" && !query.get("sslrootcert"))
    refuse("has sslmode=verify-ca, and no authority to verify by", "Add sslrootcert=<file>, or use verify-full.");
  return {};
}
