import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { loadConfig } from "../config/load.ts";
import type { Home, Snapshot } from "../config/snapshot.ts";
import { spoolOf } from "../config/spool-place.ts";
import { startHealth } from "../health/health.ts";
import { followAuthority } from "../manage/follow-authority.ts";
import { notifyReady } from "../runtime/notify.ts";
import { openSpoolThread } from "../spool/thread.ts";
import { systemClock as clock } from "../support/clock.ts";
import { EXIT, errorMessage } from "../support/errors.ts";
import { log } from "../support/log.ts";
import { formatProblem } from "../support/problems.ts";
import { VERSION } from "../support/version.ts";
import { formatAddress } from "./bind.ts";
import { lockDispatcher, startDelivering } from "./delivering.ts";
import { followChanges } from "./following.ts";
import { loadListeners } from "./listeners.ts";
import { joinNodes } from "./membership.ts";
import { announce, type Presence, type Role } from "./presence.ts";

export interface Service {
  snapshot(): Snapshot;
  reload(): void;
  /** Lets deliveries finish, with the intake still answering, and then closes. */
  stop(): Promise<void>;
  /** Cuts a `stop` short by breaking off the deliveries. */
  hurry(): void;
}

function crash(error: Error): never {
  // Without its spool the process can do nothing, and a supervisor's restart loses nothing.
  log.error("stopping", { error: error.message });
  process.exit(EXIT.failed);
}

/** Runs the given parts of hookspool on one home. They stop in the reverse of the order in which they start. */
export async function startService(home: Home, roles: Role[]): Promise<Service> {
  const loaded = await loadConfig(home);
  let { snapshot } = loaded;
  for (const finding of loaded.findings) log[finding.gravity === "warning" ? "warn" : "error"](formatProblem(finding));

  await using starting = new AsyncDisposableStack();
  const { spoolFile, spoolUrl, hash: configHash } = snapshot;
  if (spoolUrl) await (await import("./sharing.ts")).checkSharing(snapshot);
  else mkdirSync(dirname(spoolFile), { recursive: true, mode: 0o700 });
  if (roles.includes("dispatch") && !spoolUrl) starting.defer(await lockDispatcher(spoolFile));
  // The spool's thread starts up while this one loads the HTTP framework.
  const [spool, openListeners] = await Promise.all([
    openSpoolThread(spoolOf(snapshot), "migrate", crash),
    loadListeners(roles),
  ]);
  starting.use(spool);
  snapshot = await followAuthority(snapshot, spool);

  const presence: Presence = {
    pid: process.pid,
    roles,
    version: VERSION,
    startedAtMs: clock.nowMs(),
    configHash,
    spoolFile,
    spoolUrl,
  };
  const membership = spool.isShared ? starting.use(await joinNodes(spool, presence)) : undefined;
  const parts = { snapshot: () => snapshot, spool, clock: membership?.clock ?? clock, log };
  const note = await announce(home);
  starting.defer(note.withdraw);
  function tell(news: Partial<Presence>): void {
    try {
      note.update(Object.assign(presence, news));
    } catch (error) {
      log.error("cannot tell commands how this process is doing", { error: errorMessage(error) });
    }
  }

  /** A dispatcher does this as it adopts the config. */
  async function registerSources(): Promise<void> {
    if (!roles.includes("dispatch")) await spool.registerSources([...snapshot.instances.keys()], clock.nowMs());
  }
  await registerSources();

  const [role, ...more] = roles.filter((one) => one !== "console");
  const onWritable = (isWritable: boolean) => tell({ cannotWrite: !isWritable });
  const health = role && startHealth({ ...parts, roles: [role, ...more], onWritable, membership });
  starting.defer(() => health?.stop());
  openListeners(parts, health, presence, starting);
  const dispatcher =
    health && roles.includes("dispatch") ? startDelivering(parts, health, membership, starting) : undefined;

  function adopt(next: Snapshot): void {
    snapshot = next;
    dispatcher?.reload(next);
  }
  const following = { ...parts, presence, dispatcher, health, membership, adopt, registerSources, tell };
  const reload = followChanges(following, starting);

  note.update(presence);
  await notifyReady();

  log.info("started", {
    version: VERSION,
    roles: roles.join("+"),
    intake: presence.intake && formatAddress(presence.intake),
    admin: presence.admin && formatAddress(presence.admin),
    config: snapshot.hash,
  });
  const running = starting.move();
  return {
    snapshot: () => snapshot,
    reload,
    stop: () => running.disposeAsync(),
    hurry: () => void dispatcher?.halt(),
  };
}
