import { existsSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../format/input-error.ts";
import { parseJson, readText } from "../format/json-file.ts";
import { readRouteIndex, type IndexEntry } from "../format/route-index.ts";
import {
  SCHEMAS_VERSION,
  type Operation,
  type Schemas,
  type Signature,
} from "../format/schemas.ts";

export interface Output {
  index: IndexEntry[];
  schemas: Schemas;
}

export function signaturesOf(operation: Operation): Signature[] {
  return [operation, ...(operation.aliases ?? [])];
}

/** What an earlier refresh wrote to a directory, if one did. */
export function readOutput(directory: string): Output | undefined {
  const [index, file] = [join(directory, "index.json"), join(directory, "schemas.json")];
  if (!existsSync(index) || !existsSync(file)) return undefined;
  const schemas = parseJson(readText(file), file) as Schemas | null;
  if (schemas?.version !== SCHEMAS_VERSION)
    throw new InputError(`${file}: expected version ${SCHEMAS_VERSION}`);
  return { index: readRouteIndex(index), schemas };
}

/** Breaks JSON only at operations, types and fields, so that a diff has one line for each change. */
function compactJson(value: unknown, levels: number, indent = ""): string {
  if (levels === 0 || typeof value !== "object" || value === null) return JSON.stringify(value);
  const inner = `${indent}  `;
  const lines = Object.entries(value).map(([key, each]) => {
    const isList = key === "fields" || key === "members" || key === "values";
    const text = compactJson(each, isList ? 1 : levels - 1, inner);
    return inner + (Array.isArray(value) ? text : `${JSON.stringify(key)}: ${text}`);
  });
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  return lines.length === 0
    ? `${open}${close}`
    : `${open}\n${lines.join(",\n")}\n${indent}${close}`;
}

function filesOf({ index, schemas }: Output, directory: string): [string, string][] {
  return [
    [join(directory, "index.json"), `${JSON.stringify(index, null, 2)}\n`],
    [join(directory, "schemas.json"), `${compactJson(schemas, 3)}\n`],
  ];
}

/** The files in the directory that a write would change. Line endings do not count. */
export function outdatedFiles(output: Output, directory: string): string[] {
  return filesOf(output, directory)
    .filter(([file, text]) => !existsSync(file) || readText(file).replaceAll("\r\n", "\n") !== text)
    .map(([file]) => file);
}

/** Both files are whole on disk before either replaces its old version. */
export async function writeOutput(output: Output, directory: string): Promise<void> {
  const files = filesOf(output, directory);
  await mkdir(directory, { recursive: true });
  for (const [file, text] of files) await writeFile(`${file}.new`, text);
  for (const [file] of files) await rename(`${file}.new`, file);
}
