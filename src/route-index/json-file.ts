import { readFileSync, statSync } from "node:fs";
import { printParseErrorCode, visit } from "jsonc-parser";
import { InputError, quote } from "./input-error.ts";
import { snakeCase } from "./words.ts";

const MAX_FILE_MB = 32;

/** Reads a file as UTF-8, without its byte order mark. */
export function readText(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new InputError(`${file}: no such file`);
  if (stats.isDirectory()) throw new InputError(`${file}: expected a file, found a directory`);
  if (stats.size > MAX_FILE_MB * 2 ** 20) {
    throw new InputError(`${file}: larger than the limit of ${MAX_FILE_MB} MB`);
  }
  return new TextDecoder().decode(readFileSync(file));
}

/** Also refuses a key that one object has twice: `JSON.parse` would lose the first without a word. */
export function parseJson(text: string, file: string): unknown {
  const keys: Set<string>[] = [];
  try {
    visit(
      text,
      {
        onObjectBegin: () => void keys.push(new Set()),
        onObjectEnd: () => void keys.pop(),
        onObjectProperty(key, _offset, _length, line) {
          const seen = keys.at(-1)!;
          if (seen.size < seen.add(key).size) return;
          throw new InputError(`${file}: line ${line + 1}: the key ${quote(key)} is given twice`);
        },
        // Node's own message has no line, and for some faults no place at all.
        onError(code, offset, length, line, column) {
          const cause = snakeCase(printParseErrorCode(code)).replaceAll("_", " ");
          const found = length > 0 ? quote(text.slice(offset, offset + length)) : "the end";
          const place = `line ${line + 1}, column ${column + 1}`;
          throw new InputError(`${file}: not JSON (${place}: ${cause}, found ${found})`);
        },
      },
      { disallowComments: true },
    );
  } catch (error) {
    throw error instanceof RangeError ? new InputError(`${file}: nested too deeply`) : error;
  }
  return JSON.parse(text);
}
