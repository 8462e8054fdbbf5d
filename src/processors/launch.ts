import { selfCommand } from "../runtime/self.ts";
import { type ChildOptions, type ChildResult, runChild } from "../support/child.ts";
import { minimalEnvironment } from "../support/child-attempt.ts";
import { DELIVERY_ID_VARIABLE } from "../support/orphans.ts";
import { type JobRequest, MAX_RESULT_BYTES, type Send } from "./protocol.ts";

/** Deno's own settings, and what it takes to reach a provider from behind a proxy or a private certificate authority. */
const INHERITED =
  /^(DENO_(DIR|CERT|TLS_CA_STORE|NO_UPDATE_CHECK)|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(HTTPS?|NO)_PROXY)$/i;

interface LaunchOptions extends Pick<ChildOptions, "signal" | "clock"> {
  onMessage: Send;
  /** Gets each line that the bobbin itself printed. */
  onStray?(line: string): void;
}

/** Runs a job in a child of this same program. */
export function launch(request: JobRequest, { onMessage, onStray, ...control }: LaunchOptions): Promise<ChildResult> {
  const { mark } = request;
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  return runChild({
    ...control,
    argv: selfCommand("child"),
    // A runtime reads its own settings from the working folder.
    cwd: "/",
    env: {
      ...minimalEnvironment(),
      ...Object.fromEntries(inherited),
      NO_COLOR: "1",
      [DELIVERY_ID_VARIABLE]: request.batch.deliveryId,
    },
    stdin: Buffer.from(JSON.stringify(request)),
    timeoutMs: request.job.timeoutMs,
    secrets: Object.values(request.secrets),
    maxLineBytes: mark.length + MAX_RESULT_BYTES,
    onLine(line) {
      if (!line.startsWith(mark)) return onStray?.(line);
      try {
        onMessage(JSON.parse(line.slice(mark.length)));
      } catch {
        // The child died part-way through the line.
      }
    },
  });
}
