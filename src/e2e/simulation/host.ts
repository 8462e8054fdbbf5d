import { startDispatcher } from "../../dispatch/dispatcher.ts";
import { makePlan } from "../../dispatch/plan.ts";
import { createLogObserver } from "../../health/logging.ts";
import { createIntake } from "../../intake/intake.ts";
import { OPERATIONS } from "../../spool/operations/index.ts";
import { openSpool } from "../../spool/spool.ts";

/** One life of the service: the real spool, intake and dispatcher, with a fuse that ends it at a chosen spool call. */
export async function startHost(world) {
  const { clock, log, random } = world;
  let wake;
  let hasRung = false;
  const real = await openSpool(world.place, "migrate", () => {
    hasRung = true;
  });

  const host = { isDead: false, fuse: Number.POSITIVE_INFINITY, failsWrites: false };

  /** The fuse burns before and after each call, so a crash can fall on either side of a commit. */
  function burn() {
    host.isDead ||= --host.fuse < 0;
    if (host.isDead) throw new Error("crashed");
  }

  const guarded = Object.keys(OPERATIONS).map((name) => [
    name,
    async (...args) => {
      burn();
      if (host.failsWrites) throw new Error("database or disk is full");
      world.calls++;
      const result = await real[name](...args).finally(() => world.calls--);
      const madeWork = hasRung;
      hasRung = false;
      // A shared spool rings as part of the commit.
      if (madeWork && real.isShared) for (const other of world.hosts()) other.wake();
      burn();
      if (madeWork) wake?.();
      return result;
    },
  ]);
  const spool = {
    ...Object.fromEntries(guarded),
    isShared: real.isShared,
    onWork(listener) {
      wake = listener;
      return () => {};
    },
  };

  function plan(snapshot) {
    const made = makePlan(snapshot);
    for (const [name, outlet] of made.outlets)
      outlet.deliver = (attempt) => world.destinations[name].deliver(attempt, host);
    return made;
  }

  const name = `life-${world.lives++}`;
  const observer = createLogObserver(log, clock);
  const intake = createIntake({ snapshot: () => world.snapshot, spool, clock, observer });
  const dispatcher = startDispatcher(world.snapshot, { spool, clock, log, observer, random, plan, name });

  return Object.assign(host, {
    intake,
    dispatcher,
    /** For the operator, whose commands are processes of their own. */
    spool: real,
    wake: () => wake(),
    async stop() {
      host.isDead = true;
      await dispatcher.halt();
      observer.flush();
      await real.close();
    },
  });
}
