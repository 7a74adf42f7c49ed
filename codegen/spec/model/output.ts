import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../../src/route-index/json-file.ts";
import { parseSchemas } from "../../../src/route-index/read-schemas.ts";
import {
  parseRouteIndex,
  readRouteIndex,
  type IndexEntry,
} from "../../../src/route-index/route-index.ts";
import type { Schemas } from "../../../src/route-index/schemas.ts";

export interface Output {
  index: IndexEntry[];
  schemas: Schemas;
}

/** What an earlier refresh wrote to a directory, if one did. */
export function readOutput(directory: string): Output | undefined {
  const [index, file] = [join(directory, "index.json"), join(directory, "schemas.json")];
  if (!existsSync(index) || !existsSync(file)) return undefined;
  return { index: readRouteIndex(index), schemas: parseSchemas(readText(file), file) };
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

/** Each text is read back as the generator will read it, so nothing unusable is ever written. */
export function filesOf(
  { index, schemas }: Output,
  directory: string,
): [path: string, text: string][] {
  const indexText = `${JSON.stringify(index, null, 2)}\n`;
  const schemasText = `${compactJson(schemas, 3)}\n`;
  parseRouteIndex(indexText, "The new index.json");
  parseSchemas(schemasText, "The new schemas.json");
  return [
    [join(directory, "index.json"), indexText],
    [join(directory, "schemas.json"), schemasText],
  ];
}

/** The files that a write would change. Line endings do not count. */
export function outdatedFiles(files: [path: string, text: string][]): string[] {
  return files
    .filter(([file, text]) => !existsSync(file) || readText(file).replaceAll("\r\n", "\n") !== text)
    .map(([file]) => file);
}
