// Seeded text that is shaped like a model's answer.
import * as fc from "fast-check";

/** None of these may be cut. */
export const TOKENS = [
  "👩‍👩‍👧‍👦",
  "🇯🇵",
  "🏴󠁧󠁢󠁳󠁣󠁴󠁿",
  "👍🏽",
  "#️⃣",
  "<@123456789012345678>",
  "<@&223456789012345678>",
  "<#323456789012345678>",
  "<a:party_blob:423456789012345678>",
  "</roles add user:523456789012345678>",
  "<t:1700000000:R>",
  "@everyone",
  " https://example.com/a.b?c=d&e=f#g ",
  "[the docs. Really (yes)](https://example.com/A_(b))",
];

const WORDS = ["a", "limit", "Zażółć", "3.14", "e.g.", "**bold text**", "`x = 1`", "||hid den||"];
const word = fc.constantFrom(...WORDS, "速率限制", "これはテストです", "สวัสดี", "x".repeat(70));
const gap = fc.constantFrom(" ", " ", " ", "", "", ". ", "。", "，", "  ", "\n", "\n- ", "\r\n");
const join = (pieces) => pieces.flat().join("");
const sized = { minLength: 1, size: "max" } as const;

const prose = fc
  .array(fc.tuple(fc.oneof(word, fc.constantFrom(...TOKENS)), gap), { ...sized, maxLength: 120 })
  // Two of these that touch would be a fence.
  .map((pieces) => join(pieces).replaceAll("``", "` `"));

const codeLine = fc
  .tuple(fc.nat(8), fc.array(fc.constantFrom("f(x);", " ", "[0]", "<T>", "λ"), { maxLength: 40 }))
  .map(([indent, pieces]) => " ".repeat(indent) + join(pieces));

/** Each line of code starts with a `§`, by which a test knows it. */
const code = fc
  .tuple(fc.constantFrom("", "ts", "c++"), fc.array(codeLine, { ...sized, maxLength: 60 }))
  .map(([language, lines]) => {
    const body = lines.map((line) => line.replace(/^ */, `$&§${language}§`)).join("\n");
    return `\`\`\`${language}\n${body}\n\`\`\``;
  });

export const answers = fc
  .array(fc.tuple(fc.oneof(prose, code), fc.constantFrom("\n", "\n\n", "\n\n\n")), {
    ...sized,
    maxLength: 8,
  })
  .map(join);

/** `length` characters of answers. */
export async function answerOf(length: number, seed: number): Promise<string> {
  const sample = (await fc.sample(answers, { seed, numRuns: 50 })).join("");
  return sample.repeat(Math.ceil(length / sample.length)).slice(0, length);
}
