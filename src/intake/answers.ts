import type { IntakeResult } from "../health/observer.ts";
import type { Source } from "../plugin/source.ts";

/** A response as plain data, which can cross threads. */
export interface Answer {
  status: number;
  headers: Record<string, string>;
  body: Uint8Array;
}

export async function toAnswer(response: Response): Promise<Answer> {
  return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.bytes() };
}

export function fromAnswer({ status, headers, body }: Answer): Response {
  return new Response(body.length > 0 ? body : null, { status, headers });
}

// A response copies ready-made headers far quicker than it reads them from an object.
const JSON_TYPE = new Headers({ "content-type": "application/json" });
const REFUSALS = { unverified: 401, unknown_source: 404, length_required: 411, too_large: 413, bad_encoding: 400 };

function success(result: string, source: Source | undefined): Response {
  try {
    if (source?.success) return source.success(result);
  } catch {
    // The event is on disk by now, and no fault of the bobbin's may tell the sender otherwise.
  }
  return new Response(`{"status":"${result}"}`, { status: result === "quarantined" ? 202 : 200, headers: JSON_TYPE });
}

/** The response for anything but a handshake. A refusal has no body: its cause is for the operator alone. */
export function respond({ result }: IntakeResult, source: Source | undefined): Response {
  if (result === "unavailable") return new Response(null, { status: 503, headers: { "retry-after": "5" } });
  if (result === "wrong_method") {
    return new Response(null, {
      status: 405,
      headers: { allow: ["POST", ...(source?.handshakeMethods ?? [])].join(", ") },
    });
  }
  return result in REFUSALS
    ? new Response(null, { status: REFUSALS[result as keyof typeof REFUSALS] })
    : success(result, source);
}
