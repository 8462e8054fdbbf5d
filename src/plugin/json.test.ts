import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { BadPayload } from "./errors.ts";
import { parseJson, pick, valueAt } from "./json.ts";
import { MAX_JSON_DEPTH } from "./json-scanner.ts";
import { JsonText } from "./json-text.ts";

const RUNS = { seed: 7, numRuns: 300 };
const trickyText = fc.string({ unit: fc.constantFrom('"', "\\", "{", "]", ",", ":", " ", "*", "é", "a") });
const { value: jsonValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(trickyText, fc.integer(), fc.boolean(), fc.constant(null)),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(trickyText, tie("value"), { maxKeys: 4 }),
  ),
}));
const indent = fc.constantFrom("", " ", "\t", "\r\n");
const isNested = (value) => typeof value === "object" && value !== null;
const pathsOf = (value) =>
  isNested(value)
    ? Object.entries(value).flatMap(([key, item]) => [[key], ...pathsOf(item).map((rest) => [key, ...rest])])
    : [];
const texts = (text, path) => new JsonText(text).slices([path]).map(String);
const sliceJson = (text, path) => new JsonText(text).source(path);

describe("finding values in JSON text", () => {
  test("every path gives the text of the value that parsing gives", () => {
    fc.assert(
      fc.property(jsonValue, indent, (value, space) => {
        const text = `${space}${JSON.stringify(value, null, space)}${space}`;
        for (const path of pathsOf(value).map((names) => names.join("."))) {
          expect(JSON.parse(sliceJson(text, path))).toEqual(valueAt(JSON.parse(text), path));
        }
      }),
      RUNS,
    );
  });

  test("* cuts a list into its members, in order", () => {
    fc.assert(
      fc.property(fc.array(jsonValue), indent, (items, space) => {
        const members = texts(JSON.stringify({ items }, null, space), "items.*");
        expect(members.map((member) => JSON.stringify(JSON.parse(member)))).toEqual(
          items.map((item) => JSON.stringify(item)),
        );
      }),
      RUNS,
    );
  });

  test("a repeated key is read as its last value, and found as all of them", () => {
    const text = '{"a":{"b":1},"\\u0061":{"c":2.50},"t":"x","t":"y"}';
    expect([sliceJson(text, "a.b"), sliceJson(text, "a.c")]).toEqual([undefined, "2.50"]);
    expect(texts(text, "t")).toEqual(['"x"', '"y"']);
  });

  test("replacing leaves every other byte as it was", () => {
    const text = new JsonText('{ "a" : [ {"t":"é"}, {"t":{"t":1}} ] , "n":1.0 }\n');
    expect(String(text.replace(["a.*.t", "a.1.t.t"], () => "0"))).toBe('{ "a" : [ {"t":0}, {"t":0} ] , "n":1.0 }\n');
  });
});

describe("checking JSON", () => {
  const accepts = (parse, text) => {
    try {
      parse(text);
      return true;
    } catch {
      return false;
    }
  };
  const agrees = (text) => accepts((json) => new JsonText(json), text) === accepts(JSON.parse, text);
  const TOKENS = [
    ...'{}[]",:\\/ \t\n\r\0\x1f\x7f\f-+.eE019abfgu!#é\u00a0\u2028😀',
    "true",
    "false",
    "null",
    "\\u00e9",
    '"key":',
    "xxxx",
  ];
  const token = fc.constantFrom(...TOKENS);
  const MANY = { seed: 7, numRuns: 20_000 };

  test("agrees with JSON.parse on any run of tokens, bare or in quotes", () => {
    const run = fc.array(token, { maxLength: 7 }).map((tokens) => tokens.join(""));
    fc.assert(
      fc.property(run, (text) => agrees(text) && agrees(`"${text}"`) && agrees(`[1${text}]`)),
      MANY,
    );
  });

  test("agrees with JSON.parse on valid JSON with one place changed", () => {
    fc.assert(
      fc.property(
        fc.json({ maxDepth: 3 }),
        fc.nat(),
        fc.nat(2),
        fc.oneof(token, fc.constant("")),
        (text, place, cut, put) => {
          const at = place % text.length;
          return agrees(text) && agrees((text.slice(0, at) + put + text.slice(at + cut)).toWellFormed());
        },
      ),
      MANY,
    );
  });

  test("sees every character at every place in a word", () => {
    for (let code = 0; code < 0x180; code++) {
      for (let at = 0; at < 8; at++)
        expect(agrees(`"${"#".repeat(at)}${String.fromCharCode(code)}#######"`)).toBe(true);
    }
  });
});

describe("parseJson", () => {
  test("an integer keeps its digits at any size", () => {
    fc.assert(
      fc.property(fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }), (id) => {
        expect(pick(parseJson(`{"a":[{"id":${id}}]}`), "a.0.id")).toBe(String(id));
      }),
      RUNS,
    );
    expect(parseJson("[9007199254740991,9007199254740993]")).toEqual([9007199254740991, "9007199254740993"]);
  });

  test("nesting is allowed up to the limit and refused past it", () => {
    const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
    expect(parseJson(nested(MAX_JSON_DEPTH))).toHaveLength(1);
    expect(() => parseJson(nested(MAX_JSON_DEPTH + 1))).toThrow("nests deeper");
    expect(() => parseJson("[".repeat(1_000_000))).toThrow(BadPayload);
  });

  test("its errors do not quote the text", () => {
    expect(() => parseJson("{hunter2")).toThrow(/^the body is not JSON$/);
    expect(() => parseJson(" \n")).toThrow(/^the body is empty$/);
  });
});

test("pick takes the first scalar, and nothing that is inherited", () => {
  const payload = { empty: "", none: null, list: [0], table: {}, off: false };
  expect(pick(payload, "empty", "none", "list", "table", "list.length", "constructor.name", "off")).toBe("false");
  expect(pick(payload, "list.0")).toBe("0");
  expect(pick(null, "a")).toBeUndefined();
});

test("a list too large to outline at once is read like a small one", () => {
  const json = new JsonText(JSON.stringify(Array.from({ length: 50_000 }, (_, id) => ({ id }))));
  expect([json.scalar("id"), json.scalar("49999.id"), json.scalar("50000.id")]).toEqual([
    undefined,
    "49999",
    undefined,
  ]);
  expect(json.slices(["*.id"])).toHaveLength(50_000);
});
