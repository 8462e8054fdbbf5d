import { stepsOf } from "../../plugin/json-path.ts";
import type { HookRequest } from "../../plugin/request.ts";
import { sha256Hex } from "../../plugin/sign.ts";
import { HEADER_NAME } from "./schema.ts";

/** Reads one value of a request. Undefined means that it is absent. */
export type Reader = (req: HookRequest) => string | undefined;

export interface Selector {
  kind: "field" | "header" | "literal" | "body_sha256";
  /** The path, the header's name or the constant. */
  argument: string;
}

export function parseSelector(text: string): Selector {
  if (text === "body_sha256") return { kind: text, argument: "" };
  const kind = (["header", "literal"] as const).find((prefix) => text.startsWith(`${prefix}:`));
  return kind ? { kind, argument: text.slice(kind.length + 1) } : { kind: "field", argument: text };
}

/** How to mend a selector that could never read anything, or undefined if it is sound. */
export function selectorFix({ kind, argument }: Selector): string | undefined {
  if (kind === "header") return HEADER_NAME.test(argument) ? undefined : "Write header:Name, with no spaces.";
  if (kind === "literal") return argument === "" ? "Put the text after literal:." : undefined;
  if (kind === "body_sha256") return undefined;
  if (/^(headers?|literal|query|body|json):/i.test(argument)) {
    return "Write header:Name or literal:text in lower case, or a path into the body with no prefix.";
  }
  const isPath = argument.split(".").every((name) => !/^$|^[$*]$|\[\d*\]$|^\s|\s$/.test(name));
  return isPath ? undefined : "Write keys and list positions with dots between, such as items.0.id.";
}

export function compileSelector(text: string): Reader {
  const { kind, argument } = parseSelector(text);
  if (kind === "header") return (req) => req.header(argument) || undefined;
  if (kind === "literal") return () => argument;
  if (kind === "body_sha256") return (req) => sha256Hex(req.body);
  const path = stepsOf(argument);
  return (req) => req.jsonText().scalar(path);
}

/** Reads every selector and gives their values to `join`. */
export function compileJoined(
  selectors: readonly string[],
  join: (values: (string | undefined)[]) => string | undefined,
): Reader {
  const readers = selectors.map(compileSelector);
  return (req) => join(readers.map((read) => read(req)));
}

/** As `compileJoined`, for a `join` that would leave a single value as it is. */
export function compileParts(...[selectors, join]: Parameters<typeof compileJoined>): Reader {
  return selectors.length === 1 ? compileSelector(selectors[0] as string) : compileJoined(selectors, join);
}

export function firstPresent(readers: readonly Reader[]): Reader {
  if (readers.length === 1) return readers[0] as Reader;
  return (req) => {
    for (const read of readers) {
      const value = read(req);
      if (value !== undefined) return value;
    }
    return undefined;
  };
}

/** Splits `<selector>=<value>` at its first `=`. The value is empty if there is none. */
export function parseCondition(text: string): { selector: string; value: string } {
  const [selector = "", ...rest] = text.split("=");
  return { selector: selector.trim(), value: rest.join("=").trim() };
}

/** Gives the first of the conditions that a request meets. */
export function compileConditions(conditions: readonly string[]): Reader {
  return firstPresent(
    conditions.map((condition): Reader => {
      const { selector, value } = parseCondition(condition);
      const read = compileSelector(selector);
      return (req) => (read(req) === value ? condition : undefined);
    }),
  );
}
