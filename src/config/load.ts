import { hash } from "node:crypto";
import { dirname, join, resolve } from "node:path";
import { openRegistry, type Registry } from "../registry/registry.ts";
import { EXIT, errorCode, HookspoolError } from "../support/errors.ts";
import { formatProblem } from "../support/problems.ts";
import { findFaults } from "../support/shape.ts";
import { asList } from "../support/text.ts";
import { parseToml } from "../support/toml-file.ts";
import { collectFindings, type Finding, type Gravity } from "./findings.ts";
import { enterHome, readConfigFile } from "./home-files.ts";
import { readGithubSetup, readHosts } from "./hosts.ts";
import type { Surroundings } from "./instances/instance.ts";
import { readInstances } from "./instances/instances.ts";
import { BUILT_IN_SPANS, resolveWindow, toMs } from "./instances/windows.ts";
import { addressList } from "./proxies.ts";
import { peekAuthority, reportEdited } from "./routing/authority.ts";
import { findEdited, overlay, routingOf } from "./routing/tables.ts";
import { ALERT_COMMAND, readWiring } from "./routing/wiring.ts";
import { salvage } from "./salvage.ts";
import { ConfigFile } from "./schema.ts";
import type { Address, Home, Snapshot, SpoolSetting } from "./snapshot.ts";
import { readSpoolSetting } from "./spool-place.ts";

function parseAddress(text: string): Address {
  const colon = text.lastIndexOf(":");
  return { hostname: text.slice(0, colon).replace(/^\[|\]$/g, ""), port: Number(text.slice(colon + 1)) };
}

function readIntake({ file: { intake }, findings }: Surroundings): Snapshot["intake"] {
  try {
    addressList(intake.trusted_proxies);
  } catch {
    findings.add("error", ["intake", "trusted_proxies"], 'must list addresses or ranges, such as "10.0.0.0/8".');
  }
  return {
    listen: parseAddress(intake.listen),
    publicUrl: intake.public_url,
    requireLength: intake.require_length,
    maxInflightBytes: intake.max_inflight_bytes,
    readTimeoutMs: toMs(intake.read_timeout_s),
    trustedProxies: intake.trusted_proxies,
  };
}

type Sections = Omit<Snapshot, "home" | "hash" | keyof SpoolSetting | "bobbinDirs" | "authority" | "routing" | "under">;

async function readSections(registry: Registry, around: Surroundings): Promise<Sections> {
  const { file } = around;
  const { dispatch, alerts, admin } = file;
  const expanded = await readInstances(registry, around);
  const destinations = readWiring(around, expanded.instances);
  return {
    intake: readIntake(around),
    admin: { listen: parseAddress(admin.listen), publicUrl: admin.public_url },
    dispatch: {
      backoffBaseMs: toMs(dispatch.backoff_base_s),
      backoffCapMs: toMs(dispatch.backoff_cap_s),
      breaker: {
        tripAfter: dispatch.breaker.trip_after,
        cooldownInitialMs: toMs(dispatch.breaker.cooldown_initial_s),
        cooldownMaxMs: toMs(dispatch.breaker.cooldown_max_s),
      },
    },
    minFreeBytes: file.limits.min_free_bytes,
    deliveredRetentionMs: toMs(file.retention.delivered_days * 86_400),
    alerts: {
      destinations: [...asList(alerts.to), ...(alerts.command ? [ALERT_COMMAND] : [])],
      minSeverity: alerts.min_severity,
    },
    defaultWindow: resolveWindow([file.coalesce]),
    ...expanded,
    destinations,
    hasConsumers: destinations.values().some(({ type }) => type === "pull"),
    spans: Object.keys({ ...BUILT_IN_SPANS, ...file.spans }),
    hosts: readHosts(around),
    githubSetup: readGithubSetup(around),
  };
}

export function readConfigText(home: Home): string {
  const { configFile } = home;
  try {
    return readConfigFile(home);
  } catch (error) {
    const isMissing = errorCode(error) === "ENOENT";
    throw new HookspoolError("config_unreadable", {
      message: isMissing
        ? `There is no config at ${configFile}.`
        : `${configFile} cannot be read (${errorCode(error)}).`,
      fix: isMissing
        ? "Create one with `hookspool init`, or name yours with --home or --config."
        : "Make it a file that the user who runs hookspool may read.",
      exitCode: EXIT.usage,
    });
  }
}

function inOrder(findings: Finding[]): Finding[] {
  const distinct = new Map(findings.map((finding) => [formatProblem(finding), finding]));
  return [...distinct.values()].sort((a, b) => a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0));
}

/** All that is wrong with a config, beside the snapshot of whatever could be read of it. */
export async function examineConfig(
  home: Home,
  text = readConfigText(home),
): Promise<{ snapshot?: Snapshot; findings: Finding[] }> {
  const toml = parseToml(home.configFile, text);
  if ("problem" in toml) return { findings: [{ gravity: "error", ...toml.problem }] };
  const faults = findFaults(ConfigFile, toml.data);
  const early = faults.map((fault): Finding => ({ gravity: "error", ...toml.locate(fault) }));
  const { file: written, setAside } = salvage(toml.data, faults);
  const collectInto = (list: Finding[]) => collectFindings(list, toml.locate, setAside);
  const baseDir = dirname(home.configFile);
  const fixed = {
    home,
    hash: hash("sha256", text).slice(0, 12),
    ...readSpoolSetting(home, written.spool),
    bobbinDirs: [join(home.dir, "bobbins"), ...asList(written.spool?.bobbin_path).map((dir) => resolve(baseDir, dir))],
  };
  enterHome(home, fixed.spoolFile);
  const registry = openRegistry(fixed.bobbinDirs);
  const templates: Surroundings["templates"] = new Map();

  const under: Snapshot["under"] = async (stored) => {
    const list = [...early];
    const findings = collectInto(list);
    const file = stored ? overlay(written, stored) : written;
    const sections = await readSections(registry, {
      file,
      findings,
      baseDir,
      isGoverned: stored !== undefined,
      templates,
    });
    const authority = stored && { id: stored.id, revision: stored.revision, edited: findEdited(written, stored) };
    reportEdited(authority?.edited ?? [], findings);
    const routing: Snapshot["routing"] = new Map();
    for (const name of Object.keys(file.bobbins ?? {})) {
      const inForce = routingOf(file, name, sections.instances.get(name)?.policy);
      routing.set(name, { inForce, inFile: routingOf(written, name) });
    }
    return { snapshot: { ...fixed, ...sections, authority, routing, under }, findings: inOrder(list) };
  };
  return under(await peekAuthority(fixed, collectInto(early)));
}

export function configError(findings: Finding[]): HookspoolError {
  return new HookspoolError("config_invalid", {
    message: findings.map(formatProblem).join("\n"),
    exitCode: EXIT.usage,
  });
}

/** A snapshot that is fit to run, with its lesser findings. Throws on an error, and when `strict` on a handicap too. */
export async function loadConfig(home: Home, { strict = false, text = readConfigText(home) } = {}) {
  const { snapshot, findings } = await examineConfig(home, text);
  const fatal: Gravity[] = strict ? ["error", "handicap"] : ["error"];
  const refusals = findings.filter(({ gravity }) => fatal.includes(gravity));
  if (!snapshot || refusals.length > 0) throw configError(refusals);
  return { snapshot, findings };
}
