import { errorMessage } from "./errors.ts";
import type { Log } from "./log.ts";

/** For work that is tried again and again: a failure is logged when it begins, and when its cause changes. */
export function createFailureLog(log: Log, message: string) {
  let cause: string | undefined;
  return {
    isFailing: () => cause !== undefined,
    failed(error: unknown): void {
      if (cause !== errorMessage(error)) log.error(message, { error: errorMessage(error) });
      cause = errorMessage(error);
    },
    recovered(): void {
      cause = undefined;
    },
  };
}
