import { ArgumentError } from "../errors/errors.ts";
import { type Block, closing, type Context, findFences, opening } from "./code-blocks.ts";
import { findCut } from "./find-cut.ts";

export interface Part {
  /** Empty where only blank space, or the end of a block that is already closed, was passed. */
  readonly content: string;
  /** How much of the text it used up. */
  readonly length: number;
  /** For the text that follows. */
  readonly context: Context;
}

export const START: Context = { blocks: [], isMidLine: false };

export const MESSAGE_LENGTH = 2000;
/** `nextPart` reads this far past `maxLength`, which is enough to tell a fence or a link's start. */
export const LOOKAHEAD = 40;

export function checkMaxLength(maxLength = MESSAGE_LENGTH, most = Infinity): number {
  // One character can have a length of 2.
  if (Number.isInteger(maxLength) && maxLength >= 2 && maxLength <= most) return maxLength;
  const range = most === Infinity ? "of at least 2" : `from 2 to ${most}`;
  throw new ArgumentError("maxLength", `must be a whole number ${range}`);
}

/** The first part of `rest`. It takes time by `maxLength` alone. */
export function nextPart(rest: string, context: Context, maxLength: number): Part {
  const text = rest.slice(0, maxLength + LOOKAHEAD);
  const fences = findFences(text, context);
  const blocksAt = (at: number): readonly Block[] =>
    fences.findLast(({ start }) => start < at)?.blocks ?? context.blocks;
  const passing = (length: number, content = "", blocks = blocksAt(length)): Part => ({
    content,
    length,
    context: { blocks, isMidLine: text[length - 1] !== "\n" },
  });

  const first = text.search(/\S/);
  if (first < 0) return passing(text.lastIndexOf("\n") + 1 || text.length);
  if (fences[0]?.start === first && !fences[0].opens) return passing(fences[0].end);
  const isCode = context.blocks.length > 0;
  // Discord trims a message, but a first line's indent is kept for those who put text before it.
  const blank = context.isMidLine && !isCode ? first : 0;
  const skipped = isCode ? 0 : text.lastIndexOf("\n", first) + 1 || blank;
  if (skipped > 0) return passing(skipped);

  const head = opening(context.blocks);
  const room = maxLength - head.length;
  const partTo = (cut: number, blocks = blocksAt(cut)): string => {
    const body = text.slice(0, cut);
    return head + (blocks.length > 0 ? body.replace(/\r$/, "") : body.trimEnd()) + closing(blocks);
  };

  if (rest.length < maxLength + LOOKAHEAD) {
    const end = text.trimEnd().length;
    const last = fences.at(-1);
    // A last fence that has nothing after it, or stands in a sentence, may be no block's start.
    const isStray = last?.opens && (last.end >= end || last.blocks.at(-1)!.isInline);
    const content = partTo(end, isStray ? last.blocks.slice(0, -1) : blocksAt(end));
    if (content.length <= maxLength) return passing(text.length, content);
  }

  const cut = findCut(text, room, fences, blocksAt);
  // The fences stand for the line break at the cut.
  if (cut > 0) return passing(text[cut] === "\n" ? cut + 1 : cut, partTo(cut));
  if (first > 0) return passing(first);
  // The fences do not fit, so the text goes without them.
  const plain = findCut(text, Math.min(maxLength, text.length), [], () => []);
  return passing(plain, text.slice(0, plain).trimEnd());
}
