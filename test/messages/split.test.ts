import * as fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { splitMessage } from "routecord/messages";
import { describe, expect, test } from "vitest";
import { answers, TOKENS } from "./texts.ts";

const split = (text, maxLength) => splitMessage(text, { maxLength });
const F = "```";
const squeezed = (text) => text.replace(/\s/g, "");
const count = (text, token) => text.split(token.trim()).length - 1;

/** What a CommonMark parser takes for code, with each character marked by its block's language. */
const codeOf = (text) =>
  fromMarkdown(text)
    .children.filter(({ type, position }) => type === "code" && text[position.start.offset] === "`")
    .flatMap(({ lang, value }) => Array.from(squeezed(value), (character) => lang + character))
    .join();

test("the parts of any answer fit, hold all of it, and keep its tokens and code", async () => {
  const lengths = fc.oneof(fc.integer({ min: 60, max: 400 }), fc.constant(2000));
  const property = fc.property(answers, lengths, (text, maxLength) => {
    const parts = split(text, maxLength);
    expect(parts.filter((part) => part.length > maxLength || !part.trim())).toEqual([]);
    const joined = parts.join("\n");
    const withoutFences = (whole) => squeezed(whole.replace(/^```.*$/gm, ""));
    expect(withoutFences(joined)).toBe(withoutFences(text));
    for (const token of TOKENS) expect(count(joined, token), token).toBe(count(text, token));
    expect(parts.filter((part) => count(part, F) % 2)).toEqual([]);
    expect(parts.map(codeOf).filter(Boolean).join()).toBe(codeOf(text));
  });
  await fc.assert(property, { seed: 24, numRuns: 150 });
}, 60_000);

test("any text at any length ends in whole characters that fit, and none is lost", async () => {
  const marks = [
    F,
    "`",
    "\n",
    " ",
    "\r",
    "[",
    "](",
    ")",
    "<",
    ">",
    "||",
    "\\",
    "js",
    ". ",
    "\u0301",
  ];
  const unit = fc.oneof(fc.constantFrom(...marks, ...TOKENS), fc.string({ unit: "binary" }));
  const texts = fc.array(unit, { maxLength: 80, size: "max" }).map((units) => units.join(""));
  const property = fc.property(texts, fc.integer({ min: 2, max: 80 }), (text, maxLength) => {
    const parts = split(text, maxLength);
    const isBad = (part) => part.length > maxLength || !part.trim() || !part.isWellFormed();
    expect(parts.filter(isBad)).toEqual([]);
    // Fences and their languages are added, so the text is a subsequence of the parts.
    const joined = parts.join("");
    let at = 0;
    for (const character of text.replace(/[\s`]/g, "")) {
      at = joined.indexOf(character, at) + 1;
      if (at === 0) expect.fail(`${character} is lost`);
    }
  });
  await fc.assert(property, { seed: 24, numRuns: 1000 });
}, 60_000);

test.each([
  ["a paragraph before a line", "one\n\ntwo\nthree four", 15, ["one", "two\nthree four"]],
  ["a line before a sentence", "one\ntwo. Three four", 15, ["one", "two. Three four"]],
  ["a sentence before a word", "One two. Three four", 15, ["One two.", "Three four"]],
  ["a word before a letter", "one two threefour", 15, ["one two", "threefour"]],
  ["a letter, if it must", "abcdefgh", 3, ["abc", "def", "gh"]],
  ["a sentence of Chinese", "你好。今天，天气很好", 8, ["你好。", "今天，天气很好"]],
  ["a clause of Chinese", "今天，天气很好啊", 6, ["今天，", "天气很好啊"]],
  ["a line of a Windows file", "one\r\ntwo\r\n\r\nthree", 6, ["one", "two", "three"]],
  ["a word, and not a list's number", "1. one two three", 10, ["1. one two", "three"]],
  ["a line, and keeps the next one's indent", "- one\n  - two", 9, ["- one", "  - two"]],
  ["the start of a spoiler", "it was ||the butler||", 16, ["it was", "||the butler||"]],
  [
    "the start of a link that has no space before it",
    "見てhttps://a.bc/d",
    14,
    ["見て", "https://a.bc/d"],
  ],
  ["a mention inside bold text that is too long", "**abcdef<@12>**", 10, ["**abcdef", "<@12>**"]],
])("it cuts at %s", (_, text, maxLength, parts) => {
  expect(split(text, maxLength)).toEqual(parts);
});

test.each([",", '"},{"url":"', "、またはこちら。", "/", ""])(
  "links that are joined by %j fill their parts, and stay whole",
  (gap) => {
    const links = Array.from({ length: 200 }, (_, n) => `https://example.com/${n}.png`);
    for (const text of [links.join(gap), `${F}json\n[${links.join(gap)}]\n${F}`]) {
      const parts = splitMessage(text);
      expect(parts.slice(0, -1).filter(({ length }) => length < 1800)).toEqual([]);
      expect(links.filter((link) => !parts.some((part) => part.includes(link)))).toEqual([]);
    }
  },
);

test.each([
  ["", "https://a.bc/2020/https://d.ef/?to=https://g.hi"],
  ["", "discord.gg/abcdef"],
  [":see", "https://a.bc/def"],
])("a link is whole wherever a part ends: %s%s", (before, link) => {
  for (let length = 1; length <= 60; length++) {
    expect(split("字".repeat(length) + before + link, 60).at(-1)).toContain(link);
  }
});

describe("a code block", () => {
  test("is closed and opened again with its language, indents and blank lines", () => {
    expect(split(`${F}py\nif a:\n\n  b()\n  c()\n${F}\nDone.`, 22)).toEqual([
      `${F}py\nif a:\n\n  b()\n${F}`,
      `${F}py\n  c()\n${F}\nDone.`,
    ]);
  });

  test("moves whole to the next part if it fits there", () => {
    expect(split(`Try this:\n${F}js\na()\n\nb()\n${F}`, 24)).toEqual([
      "Try this:",
      `${F}js\na()\n\nb()\n${F}`,
    ]);
  });

  test.each([F, "````"])("inside another, of %s, is opened again with it", (outer) => {
    const text = `${outer}md\n${F}js\nfirst();\nsecond();\n${F}\n${outer}\n\nThat is all there is to it.`;
    expect(split(text, 31 + 2 * (outer.length - 3))).toEqual([
      `${outer}md\n${F}js\nfirst();\n${F}\n${outer}`,
      `${outer}md\n${F}js\nsecond();\n${F}\n${outer}`,
      "That is all there is to it.",
    ]);
  });

  test("on one line, as Discord allows, stays code", () => {
    expect(split(`${F}aaaa bbbb cccc${F} ok`, 18)).toEqual([
      `${F}aaaa bbbb\n${F}`,
      `${F}\n cccc${F} ok`,
    ]);
  });

  test("that never ends is closed in every part", () => {
    expect(split(`${F}js\nfirst();\nsecond();`, 20)).toEqual([
      `${F}js\nfirst();\n${F}`,
      `${F}js\nsecond();\n${F}`,
    ]);
  });

  test("is not opened by talk of fences, nor closed by one in a string", () => {
    expect(split(`Type ${F} to start.\nThen go on.`, 20)).toEqual([
      `Type ${F} to start.`,
      "Then go on.",
    ]);
    expect(split(`${F}js\nf("${F}");\nsecond();\n${F}`, 22)).toEqual([
      `${F}js\nf("${F}");\n${F}`,
      `${F}js\nsecond();\n${F}`,
    ]);
  });

  test.each(["`", "``"])("is not opened by a fence that %s quotes", (ticks) => {
    const talk = `Type ${ticks} ${F}js ${ticks}.`;
    expect(split(`${talk}\n${F}js\nfirst();\nsecond();\n${F}`, 20)).toEqual([
      talk,
      `${F}js\nfirst();\n${F}`,
      `${F}js\nsecond();\n${F}`,
    ]);
  });

  test.each([".\n", ", "])("is closed by a fence before %j", (end) => {
    expect(split(`${F}js\na()${F}${end}So.\n\nThat is all of it.`, 20)).toEqual([
      `${F}js\na()${F}${end}So.`,
      "That is all of it.",
    ]);
  });

  test.each([":a.ts", ' x="a"', " {1,2}"])("keeps its language where %j follows that", (more) => {
    expect(split(`${F}ts${more}\nfirst();\nsecond();\n${F}`, 26)).toEqual([
      `${F}ts${more}\nfirst();\n${F}`,
      `${F}ts\nsecond();\n${F}`,
    ]);
  });

  test.each(["- ", "> ", "1. ", "> * "])("stays with the %j before it", (marker) => {
    expect(split(`So:\n${marker}${F}js\nfirst();\nsecond();\n${F}`, 22)).toEqual([
      "So:",
      `${marker}${F}js\nfirst();\n${F}`,
      `${F}js\nsecond();\n${F}`,
    ]);
  });

  test("leaves no empty block behind", () => {
    expect(split(`${F}js\nfirst();${"\n".repeat(99)}${F}`, 20)).toEqual([
      `${F}js\nfirst();\n\n\n${F}`,
    ]);
  });
});

test("text that fits is returned as it is, and blank text gives no part", () => {
  expect(splitMessage(` ${F}js\na\n`)).toEqual([` ${F}js\na\n`]);
  expect(splitMessage("a".repeat(2001))).toEqual(["a".repeat(2000), "a"]);
  expect(["", " \n", " \n".repeat(5000)].flatMap((text) => splitMessage(text))).toEqual([]);
  expect(splitMessage(`a${" ".repeat(9000)}b`)).toEqual(["a", "b"]);
});

test.each([
  ["text", [undefined]],
  ["options", ["a", 100]],
  ["max_length", ["a", { max_length: 100 }]],
  ...[0, 1, 2.5, NaN, "20"].map((maxLength) => ["maxLength", ["a", { maxLength }]]),
])("a bad %s is an ArgumentError", (argument, [text, options]) => {
  expect(() => splitMessage(text, options)).toThrow(expect.objectContaining({ argument }));
});
