import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../src/route-index/input-error.ts";
import { readText } from "../../src/route-index/json-file.ts";
import { replaceFiles } from "../../src/route-index/replace-files.ts";
import { headerOf, MARKDOWN_HEADER } from "./header.ts";

/** Lists what the generator wrote to a directory, so that it never touches anything else. */
const MANIFEST = "routecord-files.txt";
const OWN_NAME = /^((resources|types|values)\/)?[a-z\d-]+\.ts$/;

/** Paths here are absolute. */
export interface Changes {
  /** Every file that the run answers for, changed or not. */
  readonly wanted: ReadonlyMap<string, string>;
  readonly write: readonly string[];
  readonly remove: readonly string[];
}

/** A file's text, if there is one. Git may have checked it out with CRLF, which is no change. */
export function currentText(path: string): string | undefined {
  return existsSync(path) ? readText(path).replaceAll("\r\n", "\n") : undefined;
}

/** Compares the SDK's files, and any `others` (Markdown, by absolute path), with what is on disk. */
export function findChanges(
  out: string,
  files: ReadonlyMap<string, string>,
  others: ReadonlyMap<string, string>,
): Changes {
  const manifest = join(out, MANIFEST);
  const listed = new Set(currentText(manifest)?.split("\n"));
  const hasHeader = (file: string): boolean | undefined =>
    currentText(join(out, file))?.startsWith(headerOf(file));

  const foreign = [...files.keys()].find((file) => !listed.has(file) && hasHeader(file) === false);
  if (foreign) {
    throw new InputError(
      `${join(out, foreign)} was not written by routecord. Move it, or choose another --out.`,
    );
  }
  for (const path of others.keys()) {
    const text = currentText(path);
    if (text && !text.includes(MARKDOWN_HEADER)) {
      throw new InputError(`${path} was not written by routecord. Choose another --reference.`);
    }
  }

  const wanted = new Map([
    [manifest, `${[headerOf(MANIFEST), ...files.keys()].join("\n")}\n`],
    ...[...files].map(([file, text]): [string, string] => [join(out, file), text]),
    ...others,
  ]);
  return {
    wanted,
    write: [...wanted].filter(([path, text]) => currentText(path) !== text).map(([path]) => path),
    remove: [...listed]
      .filter((file) => OWN_NAME.test(file) && !files.has(file) && hasHeader(file))
      .map((file) => join(out, file)),
  };
}

export function applyChanges({ wanted, write, remove }: Changes): void {
  replaceFiles(write.map((path) => [path, wanted.get(path) ?? ""]));
  for (const path of remove) rmSync(path);
}
