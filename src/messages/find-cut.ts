import { type Block, closing, type Fence } from "./code-blocks.ts";

/** Where a cut may go, best first: after a paragraph, a line, a sentence and a word. */
const PARAGRAPH = /(?=\n[ \t\r]*\n)/g;
const LINE = /(?=\n)/g;
const SENTENCE =
  /[.!?…؟।](?<!^[ \t]{0,8}\d{1,3}\.)["'”’)*_]{0,4}(?=[ \t])|[。！？]+[」』）”]{0,4}/gm;
const WORD = /(?=[ \t\u3000])|[，、；]/g;

// Each of these also matches what the end of the text has left unfinished. So a cut never depends on
// text further on, and a stream is cut where its whole text would be.

const LINK_START = String.raw`(?:https?://|discord\.gg/)`;
const LINK = String.raw`${LINK_START}(?:(?!${LINK_START})[^\s<])*`;

/** What stops working if it is cut. */
const TOKEN = anyOf(
  // A mention, a custom emoji, a timestamp or a link with no preview. Only a command's has spaces.
  /<(?:\/[^<>\n]*|[^<>\s]*)(?:>|$)/,
  // A link ends where the next begins, though an archive's or a redirect's may hold a few others.
  new RegExp(`${LINK}(?:(?<=[/=?#])${LINK}){0,3}`),
  // A masked link. Its text may hold [brackets], and its address (parentheses).
  /\[(?:[^[\]\n]|\[[^[\]\n]*(?:\]|$))*(?:$|\](?:$|\((?:[^()\n]|\([^()\n]*(?:\)|$))*(?:\)|$)))/,
  /@everyone|@here|:\w+(?::(?!\/\/)|$)/,
);

/** What only looks wrong if it is cut: code, a spoiler, bold text and an escape. */
const STYLE = /\\[^\s\w]|`[^`\n]+(?:`|$)|(\|\||\*\*|__|~~)\S.*?(?:\1|$)/g;

let graphemes: Intl.Segmenter | undefined;

/**
 * The best place to end a part of `text`, which is too long. The text before it, and the fences that
 * close what is open there, take at most `room`. It is 0 if fences leave no room for any text.
 */
export function findCut(
  text: string,
  room: number,
  fences: readonly Fence[],
  blocksAt: (at: number) => readonly Block[],
): number {
  const first = text.search(/\S/);
  const barred = new Uint8Array(text.length + 1).fill(1, 0, first + 1);
  for (const { start, end, opens } of fences) {
    barred.fill(1, start + 1, end);
    // A block must not be left empty.
    if (opens) barred.fill(1, end, end + text.slice(end).search(/\S|$/) + 1);
  }
  const fits = (at: number): boolean =>
    at <= room && !barred[at] && at + closing(blocksAt(at)).length <= room;
  const inProse = (at: number): boolean => fits(at) && blocksAt(at).length === 0;
  const ends = (pattern: RegExp): number[] =>
    Array.from(text.matchAll(pattern), (found) => found.index + found[0].length);

  const paragraph = ends(PARAGRAPH).findLast(inProse);
  if (paragraph) return paragraph;
  const lines = ends(LINE);
  const edges = fences.map(({ start, end, opens }) => (opens ? start : end));
  const line =
    Math.max(lines.findLast(inProse) ?? 0, edges.findLast(inProse) ?? 0) || lines.findLast(fits);
  if (line) return line;

  const firstCut = barred.indexOf(0);
  const segments = (graphemes ??= new Intl.Segmenter()).segment(text);
  for (const patterns of [[TOKEN, STYLE], [TOKEN], []]) {
    const inside = spansOf(text, patterns, (start, end) => start >= firstCut || end <= room);
    const isFree = (at: number): boolean =>
      !inside[at] && fits(at) && segments.containing(at)?.index === at;
    const cut =
      ends(SENTENCE).findLast(isFree) ?? ends(WORD).findLast(isFree) ?? lastUpTo(room, isFree);
    if (cut) return cut;
  }
  // One character, with its accents, is longer than a part.
  return lastUpTo(room, (at) => fits(at) && text.codePointAt(at - 1)! <= 0xffff);
}

/** Marks the places inside each match that `mayFit` in a part. */
function spansOf(
  text: string,
  patterns: readonly RegExp[],
  mayFit: (start: number, end: number) => boolean,
): Uint8Array {
  const inside = new Uint8Array(text.length + 1);
  for (const pattern of patterns) {
    for (let found; (found = pattern.exec(text));) {
      if (mayFit(found.index, pattern.lastIndex))
        inside.fill(1, found.index + 1, pattern.lastIndex);
      // What it holds may still fit.
      else pattern.lastIndex = found.index + 1;
    }
  }
  return inside;
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "g");
}

function lastUpTo(limit: number, test: (at: number) => boolean): number {
  let at = limit;
  while (at > 0 && !test(at)) at--;
  return at;
}
