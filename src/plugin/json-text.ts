import { isUtf8 } from "node:buffer";
import { BadPayload } from "./errors.ts";
import { type Path, type Step, stepsOf } from "./json-path.ts";
import { END, ENTRY, JsonScan, NAME_END, NAME_START, NEXT, opensMembers, START } from "./json-scanner.ts";
import { QUOTE, refuse, skipSpace } from "./json-tokens.ts";

interface Span {
  start: number;
  end: number;
}

interface Value {
  outline: Int32Array;
  entry: number;
}

const spanOf = ({ outline, entry }: Value): Span => ({
  start: outline[entry + START] as number,
  end: outline[entry + END] as number,
});

/** Up to this size the top two levels are outlined on the first pass, since that is where nearly every selector looks. */
const EAGERLY_OUTLINED_BYTES = 256 * 1024;
const OPEN_LIST = 0x5b;

/** A list's outline can be ten times its size, so a large one has none until a position in it is asked for. */
function levelsToOutline(bytes: Uint8Array, start: number): number {
  if (bytes.length <= EAGERLY_OUTLINED_BYTES) return 2;
  return bytes[start] === OPEN_LIST ? 0 : 1;
}

function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source ?? "")
    ? context?.source
    : value;
}

/**
 * Valid JSON whose values can be read, cut out or replaced with every other byte, and every digit, left as written.
 * A path is object keys and list positions with dots between.
 */
export class JsonText {
  /** The text, less a byte order mark. */
  readonly bytes: Buffer;
  readonly #scan: JsonScan;
  readonly #root: Value;
  /** Outlines of values that lie deeper than the first pass went, by their offset. */
  #deeper?: Map<number, Int32Array>;

  /** Throws a `BadPayload` that quotes nothing. */
  constructor(text: Uint8Array | string) {
    const all = typeof text === "string" ? Buffer.from(text) : Buffer.from(text.buffer, text.byteOffset, text.length);
    if (!isUtf8(all)) throw new BadPayload("the body is not UTF-8");
    this.bytes = all[0] === 0xef && all[1] === 0xbb && all[2] === 0xbf ? all.subarray(3) : all;

    const start = skipSpace(this.bytes, 0);
    if (start === this.bytes.length) throw new BadPayload("the body is empty");
    this.#scan = new JsonScan(this.bytes, start, levelsToOutline(this.bytes, start));
    this.#root = { outline: this.#scan.outline, entry: 0 };
    if (skipSpace(this.bytes, spanOf(this.#root).end) < this.bytes.length) refuse();
  }

  /** The whole value. An integer past 2^53 is a string of its digits. */
  parse<Parsed = unknown>(): Parsed {
    return JSON.parse(this.bytes.toString(), this.#scan.hasLongNumber ? keepDigits : undefined);
  }

  /** The source text of the value at a path. Of a repeated key it is the last, as with JSON.parse. */
  source(path: string): string | undefined {
    const span = this.#last(path);
    return span && this.bytes.toString("utf8", span.start, span.end);
  }

  /** The string, number or boolean at a path, as text. Anything else, and the empty string, is absent. */
  scalar(path: string | Path): string | undefined {
    const span = this.#last(path);
    if (!span) return undefined;
    const first = this.bytes[span.start] ?? 0;
    if (first === QUOTE) return this.#string(span.start, span.end) || undefined;
    return "{[n".includes(String.fromCharCode(first)) ? undefined : this.bytes.toString("latin1", span.start, span.end);
  }

  /** The bytes of every value at these paths, in order. `*` stands for every member; a repeated key gives each value. */
  slices(paths: readonly string[]): Buffer[] {
    return this.#all(paths).map(({ start, end }) => this.bytes.subarray(start, end));
  }

  /** The text with each value that `slices` would give replaced by other JSON. */
  replace(paths: readonly string[], replacement: (old: Buffer) => string): Buffer {
    const parts: Uint8Array[] = [];
    let copied = 0;
    for (const { start, end } of this.#all(paths)) {
      if (start < copied) continue;
      parts.push(this.bytes.subarray(copied, start), Buffer.from(replacement(this.bytes.subarray(start, end))));
      copied = end;
    }
    return Buffer.concat([...parts, this.bytes.subarray(copied)]);
  }

  #string(start: number, end: number): string {
    const text = this.bytes.toString("utf8", start + 1, end - 1);
    return text.includes("\\") ? JSON.parse(`"${text}"`) : text;
  }

  /** The same value, in an outline that has its members. */
  #opened(value: Value): Value {
    const { outline, entry } = value;
    const start = outline[entry + START] as number;
    if (outline[entry + NEXT] !== entry + ENTRY || !opensMembers(this.bytes[start])) return value;
    this.#deeper ??= new Map();
    const own = this.#deeper.get(start) ?? new JsonScan(this.bytes, start, 1).outline;
    this.#deeper.set(start, own);
    return { outline: own, entry: 0 };
  }

  /** Whether the member at `position` is the one that `step` names. */
  #isNamed(outline: Int32Array, entry: number, position: number, step: Step): boolean {
    const start = outline[entry + NAME_START] as number;
    const end = outline[entry + NAME_END] as number;
    if (start === end) return position === step.position;
    if (this.#scan.hasEscapedName) return this.#string(start, end) === step.name;
    if (end - start - 2 !== step.bytes.length) return false;
    for (let index = 0; index < step.bytes.length; index++) {
      if (this.bytes[start + 1 + index] !== step.bytes[index]) return false;
    }
    return true;
  }

  /** The last member that `step` names. Given `all`, it adds each one to that, and `*` names any. */
  #member(value: Value, step: Step, all?: Value[]): Value | undefined {
    const isAny = all && step.name === "*";
    if (!isAny && step.position < 0 && this.bytes[value.outline[value.entry + START] as number] === OPEN_LIST) return;
    const { outline, entry } = this.#opened(value);
    const end = outline[entry + NEXT] as number;
    let found: Value | undefined;
    for (
      let member = entry + ENTRY, position = 0;
      member < end;
      member = outline[member + NEXT] as number, position++
    ) {
      if (!isAny && !this.#isNamed(outline, member, position, step)) continue;
      found = { outline, entry: member };
      all?.push(found);
    }
    return found;
  }

  #last(path: string | Path): Span | undefined {
    let value: Value | undefined = this.#root;
    for (const step of typeof path === "string" ? stepsOf(path) : path) {
      value = this.#member(value, step);
      if (!value) return undefined;
    }
    return spanOf(value);
  }

  #all(paths: readonly string[]): Span[] {
    const walk = (path: string) =>
      stepsOf(path).reduce(
        (values, step) => {
          const members: Value[] = [];
          for (const value of values) this.#member(value, step, members);
          return members;
        },
        [this.#root],
      );
    return paths
      .flatMap(walk)
      .map(spanOf)
      .sort((a, b) => a.start - b.start);
  }
}
