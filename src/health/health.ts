import { createFailureLog } from "../support/failure-log.ts";
import { createPump } from "../support/pump.ts";
import { countAnswer, countSettlement, HOST } from "./counting.ts";
import { createLogObserver } from "./logging.ts";
import { awaitLull } from "./lull.ts";
import type { Observer } from "./observer.ts";
import { createRecorder } from "./recorder.ts";
import { createReviewer, type ReviewParts } from "./review.ts";

// A lone request is in the spool's figures before a command can start, and a flood costs one write a second.
const QUIET_MS = 20;
const LONGEST_DELAY_MS = 1000;
/** Nothing announces a filling disk or a step of the clock, so there is a look this often. It only reads. */
const LONGEST_SLEEP_MS = 60_000;

export interface HealthParts extends ReviewParts {
  /** Hears when this process loses or regains the use of the spool, which is the one thing that the spool cannot tell. */
  onWritable?(isWritable: boolean): void;
}

export interface Health extends Observer {
  /** Says that the spool may have changed in a way that the observer does not hear of. */
  poke(): void;
  /** Hears whether the dispatcher could record its turn. */
  turned(isOk: boolean): void;
  reloaded(isOk: boolean): Promise<void>;
  /** Stores the tally and reviews the issues now. */
  catchUp(): Promise<void>;
  stop(): Promise<void>;
}

/** Watches over an intake, a dispatcher or both: logs, counts, and keeps the issues. */
export function startHealth(parts: HealthParts): Health {
  const { spool, clock, log, onWritable } = parts;
  const logging = createLogObserver(log, clock);
  const recorder = createRecorder(spool, clock);
  const reviewer = createReviewer(parts);
  const failures = createFailureLog(log, "cannot keep figures and issues in the spool, and keeps trying");
  const pump = createPump(clock, () => pass().catch(reportFailure));
  const lull = awaitLull(clock, QUIET_MS, LONGEST_DELAY_MS, pump.wake);

  let isReviewUrgent = true;
  let lastTurnWasOk = true;
  let reviewedAtMs = 0;

  async function pass(): Promise<number> {
    lull.cancel();
    if (failures.isFailing()) {
      // The failure goes on record with the first write that succeeds, and ends with it.
      await recorder.flush();
      recorder.tally().endStreak(HOST, "unwritable");
      failures.recovered();
      onWritable?.(true);
    }
    await recorder.flush();
    // While all is well, steady traffic is no reason to look more than once a second.
    const restMs = reviewedAtMs + LONGEST_DELAY_MS - clock.monotonicMs();
    if (!isReviewUrgent && restMs > 0) return restMs;

    isReviewUrgent = false;
    reviewedAtMs = clock.monotonicMs();
    const { hasOpenIssues, isUncharted, nextAtMs } = await reviewer.review();
    isReviewUrgent ||= hasOpenIssues;
    if (isUncharted) {
      recorder.tally();
      lull.poke();
    }
    return Math.min(nextAtMs - clock.nowMs(), LONGEST_SLEEP_MS);
  }

  function reportFailure(error: unknown): number {
    if (!failures.isFailing()) onWritable?.(false);
    failures.failed(error);
    recorder.tally().extendStreak(HOST, "unwritable", clock.nowMs());
    isReviewUrgent = true;
    return LONGEST_DELAY_MS;
  }

  function catchUp(): Promise<void> {
    isReviewUrgent = true;
    return pump.catchUp();
  }

  pump.wake();
  return {
    poke: lull.poke,
    catchUp,
    answered(answer) {
      logging.answered(answer);
      if (countAnswer(recorder.tally(), answer, clock.nowMs())) isReviewUrgent = true;
      if ("cause" in answer.outcome && answer.outcome.cause === "secret") reviewer.doubtSecrets();
      lull.poke();
    },
    settled(results) {
      logging.settled(results);
      for (const result of results) if (countSettlement(recorder.tally(), result, clock.nowMs())) isReviewUrgent = true;
      lull.poke();
    },
    turned(isOk) {
      if (isOk && lastTurnWasOk) return;
      lastTurnWasOk = isOk;
      if (isOk) recorder.tally().endStreak(HOST, "unwritable");
      else recorder.tally().extendStreak(HOST, "unwritable", clock.nowMs());
      isReviewUrgent = true;
      lull.poke();
    },
    reloaded(isOk) {
      reviewer.reloaded(isOk);
      return catchUp();
    },
    async stop() {
      await catchUp();
      await pump.stop();
      lull.cancel();
      logging.flush();
      reviewer.flushLog();
    },
  };
}
