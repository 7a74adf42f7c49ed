import { readFileSync, statSync } from "node:fs";
import { InputError } from "./input-error.ts";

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

export function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = (error as SyntaxError).message.replaceAll(/[\s\p{C}]+/gu, " ");
    throw new InputError(`${file}: not JSON (${cause})`);
  }
}
