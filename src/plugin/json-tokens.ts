import { BadPayload } from "./errors.ts";

// Each `skip` function takes the offset at which something starts and gives the one just past it, or throws.

export const QUOTE = 0x22;
const MINUS = 0x2d;
const ZERO = 0x30;
const BACKSLASH = 0x5c;

const isDigit = (byte = 0) => byte >= ZERO && byte <= ZERO + 9;
const isSpace = (byte = 0) => byte <= 0x20 && (byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09);
export const startsNumber = (byte = 0) => byte === MINUS || isDigit(byte);

export function refuse(): never {
  throw new BadPayload("the body is not JSON");
}

export function skipSpace(bytes: Uint8Array, from: number): number {
  let at = from;
  while (at < bytes.length && isSpace(bytes[at])) at++;
  return at;
}

const isPlain = (byte = 0) => byte >= 0x20 && byte !== QUOTE && byte !== BACKSLASH;

/** Passes the bytes of a string that stand for themselves. `words` is a view of the same bytes. */
export function skipPlain(bytes: Uint8Array, words: DataView, from: number): number {
  let at = from;
  for (const lastAt = bytes.length - 4; at <= lastAt; at += 4) {
    // Subtracting borrows into the top bit of a byte that is not plain. Flipping a bit puts the quote among the controls.
    const word = words.getInt32(at, true);
    const marks = (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080;
    if (marks !== 0) return at + ((31 - Math.clz32(marks & -marks)) >> 3);
  }
  while (isPlain(bytes[at])) at++;
  return at;
}

function skipEscape(bytes: Uint8Array, at: number): number {
  const letter = String.fromCharCode(bytes[at + 1] ?? 0);
  if (letter !== "u") return '"\\/bfnrt'.includes(letter) ? at + 2 : refuse();
  for (let digitAt = at + 2; digitAt < at + 6; digitAt++) {
    const lower = (bytes[digitAt] ?? 0) | 0x20;
    if (!isDigit(bytes[digitAt]) && (lower < 0x61 || lower > 0x66)) refuse();
  }
  return at + 6;
}

/** Passes the rest of a string, from where `skipPlain` stopped. */
export function skipEscaped(bytes: Uint8Array, words: DataView, from: number): number {
  let at = from;
  while (bytes[at] === BACKSLASH) at = skipPlain(bytes, words, skipEscape(bytes, at));
  return bytes[at] === QUOTE ? at + 1 : refuse();
}

function skipDigits(bytes: Uint8Array, from: number): number {
  let at = from;
  while (isDigit(bytes[at])) at++;
  return at > from ? at : refuse();
}

export function skipInteger(bytes: Uint8Array, start: number): number {
  const firstAt = bytes[start] === MINUS ? start + 1 : start;
  return bytes[firstAt] === ZERO ? firstAt + 1 : skipDigits(bytes, firstAt);
}

/** Passes a number's fraction and exponent, if it has any. */
export function skipFraction(bytes: Uint8Array, from: number): number {
  const at = bytes[from] === 0x2e ? skipDigits(bytes, from + 1) : from;
  if (bytes[at] !== 0x65 && bytes[at] !== 0x45) return at;
  return skipDigits(bytes, bytes[at + 1] === MINUS || bytes[at + 1] === 0x2b ? at + 2 : at + 1);
}

export function skipWord(bytes: Uint8Array, at: number): number {
  const word = bytes[at] === 0x74 ? "true" : bytes[at] === 0x66 ? "false" : "null";
  for (let index = 0; index < word.length; index++) if (bytes[at + index] !== word.charCodeAt(index)) refuse();
  return at + word.length;
}
