import { join } from "../../plugin/dedup.ts";
import { BadPayload } from "../../plugin/errors.ts";
import { joinPresent } from "../../plugin/hooks.ts";
import { SEVERITIES, type Severity, type Source } from "../../plugin/source.ts";
import { asList } from "../../support/text.ts";
import type { Template } from "./schema.ts";
import { proofOf } from "./schemes.ts";
import {
  compileConditions,
  compileJoined,
  compileParts,
  compileSelector,
  firstPresent,
  parseSelector,
  type Reader,
} from "./selector.ts";

type Selectors = string | string[];
type Values = (string | undefined)[];

const joinAll = (values: Values) => (values.includes(undefined) ? undefined : values.join(":"));

/** A key's value and then each of its fallbacks, all as lists of selectors. */
function choicesOf(first: Selectors | undefined, fallbacks: string | Selectors[] | undefined): string[][] {
  return [...(first ? [first] : []), ...asList<Selectors>(fallbacks)].map((choice) => asList(choice));
}

function compileKey({ key, key_fallback }: Template): Reader {
  const choices = choicesOf(key, key_fallback);
  const read = firstPresent(choices.map((choice) => compileParts(choice, joinAll)));
  const complaint = `the request has no value for the key: tried ${choices.map((choice) => choice.join(" + ")).join(", ")}`;
  return (req) => {
    const value = read(req);
    if (value === undefined) throw new BadPayload(complaint);
    return value;
  };
}

function compileDedup({ dedup, dedup_fallback }: Template): Reader {
  return firstPresent(
    choicesOf(dedup, dedup_fallback).map((choice, index) => {
      // Order 7 and refund 7 are different events, so an id from a fallback field says which field it was.
      const isLabelled = index > 0 && choice.some((text) => parseSelector(text).kind === "field");
      if (isLabelled) return compileJoined(choice, (values) => join(choice.join("+"), ...values));
      return compileParts(choice, (values) => join(...values));
    }),
  );
}

/** Joins the parts that are present. Constants only label the others, so with none of those there is nothing. */
function compilePhrase(selectors: string[], separator: string): Reader {
  const isConstant = selectors.map((text) => parseSelector(text).kind === "literal");
  return compileParts(selectors, (values) => {
    const isEmpty = isConstant.includes(false) && values.every((value, index) => isConstant[index] || !value);
    return isEmpty ? undefined : joinPresent(separator, ...values);
  });
}

/** What follows a link's first part is escaped, so that a sender's value cannot lead it elsewhere. */
function compileLink(parts: string[]): Reader {
  const isVerbatim = parts.map((text, index) => index === 0 || parseSelector(text).kind === "literal");
  const spell = (value = "", index: number) => (isVerbatim[index] ? value : encodeURIComponent(value.toWellFormed()));
  return compileParts(parts, (values) => (values.includes(undefined) ? undefined : values.map(spell).join("")));
}

function compileEventType({ event_type, event_type_fallback, event_header }: Template): Reader {
  const choices = choicesOf(event_type ?? (event_header && `header:${event_header}`), event_type_fallback);
  return firstPresent(choices.map((choice) => compilePhrase(choice, ".")));
}

function severityHook(selectors: Selectors, words: Record<string, Severity> = {}): Source["severity"] {
  const readers = asList(selectors).map(compileSelector);
  const known = new Map<string | undefined, Severity>(SEVERITIES.map((severity) => [severity, severity]));
  for (const [word, severity] of Object.entries(words)) known.set(word.toLowerCase(), severity);
  return (_payload, req) => readers.map((read) => known.get(read(req)?.toLowerCase())).find(Boolean);
}

function attrsHook(attrs: Record<string, string>): Source["attrs"] {
  const readers = Object.entries(attrs).map(([name, selector]) => [name, compileSelector(selector)] as const);
  return (_payload, req) => {
    const found: Record<string, string> = {};
    for (const [name, read] of readers) {
      const value = read(req);
      if (value !== undefined) found[name] = value;
    }
    return found;
  };
}

function keptHeaders({ keep_headers = [], event_header }: Template): string[] {
  const isKept = keep_headers.some((name) => name.toLowerCase() === event_header?.toLowerCase());
  return event_header && !isKept ? [...keep_headers, event_header] : keep_headers;
}

const HEAD_HANDSHAKE: Partial<Source> = {
  handshakeMethods: ["HEAD"],
  challengeUnauthenticated: true,
  challenge: (req) => (req.method === "HEAD" ? new Response(null) : undefined),
};

/** The source that a valid template describes. Its hooks read the request and leave the payload argument alone. */
export function templateSource(template: Template): Source {
  const proof = proofOf(template);
  const hook =
    (read: Reader): Source["key"] =>
    (_payload, req) =>
      read(req);
  const isRecordOnly = compileConditions(asList(template.record_only));
  const hasDedup = template.dedup !== undefined || template.dedup_fallback !== undefined;
  return {
    authHeaders: proof.authHeaders,
    authParams: proof.authParams,
    ignoresPayload: true,
    authFields: template.auth_fields,
    keepHeaders: keptHeaders(template),
    signedBytes: template.signed_bytes,
    senderRetries: template.sender_retries,
    verify: proof.verify,
    sign: proof.sign,
    ...(template.head_handshake && HEAD_HANDSHAKE),
    ignore: template.ignore ? compileConditions(asList(template.ignore)) : undefined,
    key: hook(compileKey(template)),
    dedupId: hasDedup ? hook(compileDedup(template)) : proof.messageId && hook(proof.messageId),
    eventType: hook(compileEventType(template)),
    attrs: template.attrs && attrsHook(template.attrs),
    severity: template.severity ? severityHook(template.severity, template.severity_map) : undefined,
    recordOnly: template.record_only ? (_payload, req) => isRecordOnly(req) !== undefined : undefined,
    title: template.title ? hook(compilePhrase(asList(template.title), " ")) : undefined,
    link: template.link ? hook(firstPresent(choicesOf(undefined, template.link).map(compileLink))) : undefined,
  };
}
