// The only ways in which text from an input file reaches generated code.

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const DOC_WIDTH = 88;

/** A JSON-like value as an expression. */
export function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "string") {
    // Separators and invisible characters are legal in a string, but mislead editors and readers.
    return JSON.stringify(value).replaceAll(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => {
      return `\\u{${character.codePointAt(0)?.toString(16)}}`;
    });
  }
  if (typeof value !== "object" || value === null) return String(value);
  return `{ ${Object.entries(value)
    .map(([key, member]) => `${propertyName(key)}: ${literal(member)}`)
    .join(", ")} }`;
}

export function propertyName(name: string): string {
  if (name === "__proto__") return `[${literal(name)}]`;
  return IDENTIFIER.test(name) ? name : literal(name);
}

/** One line with no control characters. */
export function singleLine(text: string): string {
  return text.replaceAll(/[\s\p{Cc}\p{Cf}\p{Cs}]+/gu, " ").trim();
}

/**
 * Text for a doc comment, which can neither end the comment nor start a tag. Editors show comments
 * as Markdown, so outside code spans it cannot open a link, an image or an HTML element either.
 */
export function prose(text: string): string {
  return singleLine(text)
    .replaceAll(/(?<!`)`[^`]+`(?!`)|[\\<[`]/g, (found) => (found.length > 1 ? found : `\\${found}`))
    .replaceAll("*/", "*\\/")
    .replaceAll(/(?<![\w/`])@/g, "\\@");
}

/** A doc comment and its line break, or nothing. Text from a file must have been through `prose`. */
export function docComment(...paragraphs: (string | false | undefined)[]): string {
  const lines = paragraphs.flatMap((text) => (text ? ["", ...wrap(text)] : [])).slice(1);
  if (lines.length === 0) return "";
  if (lines.length === 1) return `/** ${lines[0]} */\n`;
  return `/**\n${lines.map((line) => ` * ${line}`.trimEnd()).join("\n")}\n */\n`;
}

function wrap(text: string): string[] {
  const lines: string[] = [];
  let line = "";
  for (const word of text.split(" ")) {
    if (line && line.length + word.length >= DOC_WIDTH) {
      lines.push(line);
      line = word;
    } else {
      line = line ? `${line} ${word}` : word;
    }
  }
  return [...lines, line];
}
