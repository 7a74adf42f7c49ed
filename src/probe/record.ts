import { readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { readAnnotations } from "../route-index/annotations.ts";
import { operationKey } from "../route-index/schemas.ts";
import type { Report } from "./report.ts";

/**
 * Writes a report's models and families into the routes that an annotations file has, and returns
 * a line for each change or miss. Every other byte stays. A known model replaces the file's.
 * A family only fills a gap, since the file's may stand for routes that the report never saw.
 */
export function recordReport(report: Report, file: string): string[] {
  const annotations = readAnnotations(file).routes;
  const before = readFileSync(file, "utf8");
  const keys = new Map(Object.keys(annotations).map((key) => [blanked(key), key]));
  const changes: string[] = [];
  let text = before;
  for (const { route, model, family } of report.routes) {
    const key = keys.get(blanked(route));
    if (key === undefined) {
      if (model !== "unknown") changes.push(`${route}: not recorded, as the file lacks the route`);
      continue;
    }
    const old = annotations[key]!;
    const wanted = { model: model === "unknown" ? old.model : model, family: old.family ?? family };
    for (const field of ["model", "family"] as const) {
      const value = wanted[field];
      if (value === undefined || value === old[field]) continue;
      text = withField(text, key, field, value);
      changes.push(`${key}: ${field} ${old[field] ?? "unset"} -> ${value}`);
    }
  }
  if (text !== before) replaceFile(realpathSync(file), text);
  return changes;
}

function blanked(key: string): string {
  const [method = "", ...path] = key.split(" ");
  return operationKey({ method: method.toUpperCase(), path: path.join(" ") });
}

/** A new field is laid out like the one before it. */
function withField(text: string, key: string, field: string, value: string): string {
  const routes = findNodeAtLocation(parseTree(text)!, ["routes"])!;
  const entry = valueOf(routes, (name) => blanked(name) === blanked(key))!;
  const splice = (at: number, length: number, piece: string): string =>
    text.slice(0, at) + piece + text.slice(at + length);

  const json = JSON.stringify(value);
  const old = valueOf(entry, (name) => name === field);
  if (old) return splice(old.offset, old.length, json);
  const last = entry.children?.at(-1);
  if (!last) return splice(entry.offset, entry.length, `{ "${field}": ${json} }`);
  const gap = text.slice(text.slice(0, last.offset).trimEnd().length, last.offset);
  return splice(last.offset + last.length, 0, `,${gap}"${field}": ${json}`);
}

/** Of two properties with one name, the last counts. */
function valueOf(object: Node, fits: (name: string) => boolean): Node | undefined {
  return object.children?.findLast(({ children }) => fits(children![0]!.value as string))
    ?.children![1];
}

/** A crash or a full disk must not leave half a file. */
function replaceFile(file: string, text: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, text, { mode: statSync(file).mode });
  renameSync(draft, file);
}
