/** A code block that is open. */
export interface Block {
  readonly fence: string;
  readonly language: string;
  /** Its code began in the middle of a line, so it may end there too. */
  readonly isInline: boolean;
}

/** What a text's earlier parts leave for the next. */
export interface Context {
  /** Outermost first. */
  readonly blocks: readonly Block[];
  readonly isMidLine: boolean;
}

/**
 * A run of backticks that opens or closes a block. An opening one includes its language, and
 * the marks of a list or quote before it.
 */
export interface Fence {
  readonly start: number;
  readonly end: number;
  readonly opens: boolean;
  /** Those that are open after it. */
  readonly blocks: readonly Block[];
}

/** A model that writes about Markdown puts one block in another. */
const MAX_DEPTH = 2;
const RUNS = /(?<!`)`{1,8}(?!`)/g;
const INLINE_CODE = /(``?)[^`\n][^\n]*?(?<!`)\1(?!`)/y;
const LANGUAGE = /([\w+#.-]{0,32})[ \t]*\r?\n/y;
/** A language with more after it: a file's name, an attribute, or lines to highlight. */
const LANGUAGE_AND_MORE = /[\w+#.-]{1,32}(?=:\S| [\w-]+=| ?\{\d)/y;
const AT_LINE_START = /(?<=(?:^|\n)[ \t>]*)/y;
const MARKS_BEFORE = /(?<=(?:^|\n)[ \t]*((?:>{1,3} ?|[-*+] |\d{1,3}[.)] ){1,4}[ \t]{0,8}))/y;
const AT_LINE_END = /[ \t]*(?:\r?\n|$)/y;
const AT_WORD_END = /[.,:!?]?(?:\s|$)/y;
const RUN_LATER_IN_LINE = /[^\n]*?```/y;
/** Anything else after a run in a sentence is talk about fences, as in "(```)". */
const CODE = /[^\s"'),.:;]/y;

/**
 * Finds the fences of `text`. Discord has no nesting: each fence turns code on or off. Closing and
 * reopening every block that is open is right by that reading and by CommonMark's.
 */
export function findFences(text: string, { blocks, isMidLine }: Context): Fence[] {
  const match = (pattern: RegExp, at: number): RegExpExecArray | null => {
    pattern.lastIndex = at;
    return pattern.exec(text);
  };
  const fences: Fence[] = [];
  let quotedUntil = 0;
  for (const { 0: run, index: start } of text.matchAll(RUNS)) {
    if (start < quotedUntil) continue;
    if (run.length < 3) {
      if (blocks.length === 0) quotedUntil = start + (match(INLINE_CODE, start)?.[0].length ?? 0);
      continue;
    }
    const end = start + run.length;
    const isFirstInLine = !(isMidLine && start === 0) && !!match(AT_LINE_START, start);
    const [header = "", language = ""] = match(LANGUAGE, end) ?? [];
    const inner = blocks.at(-1);
    let opened: Block | undefined;
    let marks = "";

    if (!inner) {
      const isPair = !!match(RUN_LATER_IN_LINE, end);
      if (!isFirstInLine && !header && !isPair && !match(CODE, end)) continue;
      marks = match(MARKS_BEFORE, start)?.[1] ?? "";
      const isInline = isPair || (!isFirstInLine && !marks && !header);
      const named = isInline ? undefined : match(LANGUAGE_AND_MORE, end)?.[0];
      opened = { fence: run, language: named ?? language, isInline };
    } else if (inner.isInline) {
      if (run.length < inner.fence.length) continue;
    } else if (isFirstInLine && (language || run.length < inner.fence.length)) {
      if (blocks.length === MAX_DEPTH) continue;
      opened = { fence: run, language, isInline: false };
    } else {
      // Inside a line of code it is likely part of a string, unless it is stuck to the code's end.
      const endsCode = /\S/.test(text[start - 1] ?? "") && match(AT_WORD_END, end);
      const isAtEdge = isFirstInLine || endsCode || match(AT_LINE_END, end);
      if (!isAtEdge || run.length < inner.fence.length) continue;
    }

    blocks = opened ? [...blocks, opened] : blocks.slice(0, -1);
    fences.push({
      start: start - marks.length,
      end: opened ? end + header.length : end,
      opens: !!opened,
      blocks,
    });
  }
  return fences;
}

export function opening(blocks: readonly Block[]): string {
  return blocks.map(({ fence, language }) => `${fence}${language}\n`).join("");
}

export function closing(blocks: readonly Block[]): string {
  return blocks.reduce((outer, { fence }) => `\n${fence}${outer}`, "");
}
