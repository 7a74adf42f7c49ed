import { ArgumentError } from "../errors/errors.ts";
import { checkOptionNames } from "../errors/option-checks.ts";
import { checkMaxLength, nextPart, START } from "./next-part.ts";

export interface SplitOptions {
  /** The longest that a part may be. Default 2,000, which is a message's limit. */
  maxLength?: number | undefined;
}

/**
 * Cuts text into parts that each fit in a message: at a paragraph if it can, or else at a line, a
 * sentence or a word. Only the blank space at a cut is dropped. An emoji, mention, link or timestamp
 * stays whole, and a code block is closed and opened again with its language.
 */
export function splitMessage(text: string, options?: SplitOptions): string[] {
  if (typeof text !== "string") throw new ArgumentError("text", "must be a string");
  checkOptionNames(options, ["maxLength"]);
  const maxLength = checkMaxLength(options?.maxLength);
  if (text.length <= maxLength) return text.trim() ? [text] : [];

  const parts: string[] = [];
  for (let at = 0, context = START; at < text.length;) {
    const part = nextPart(text.slice(at), context, maxLength);
    if (part.content) parts.push(part.content);
    at += part.length;
    context = part.context;
  }
  return parts;
}
