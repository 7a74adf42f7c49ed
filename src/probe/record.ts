import { readFileSync } from "node:fs";
import { applyEdits, modify, parse } from "jsonc-parser";
import { readAnnotations } from "../route-index/annotations.ts";
import { replaceFiles } from "../route-index/replace-files.ts";
import { operationKey } from "../route-index/schemas.ts";
import type { Report } from "./report.ts";

/**
 * Writes a report's models and families into the routes that an annotations file has, and returns
 * a line for each change or miss. Other routes keep their bytes. A known model replaces the file's.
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
  if (text !== before) replaceFiles([[file, text]]);
  return changes;
}

function blanked(key: string): string {
  const [method = "", ...path] = key.split(" ");
  return operationKey({ method: method.toUpperCase(), path: path.join(" ") });
}

/** `key` is as `readAnnotations` spells it, with the method in capitals. The file's may differ. */
function withField(text: string, key: string, field: string, value: string): string {
  const { routes } = parse(text) as { routes: object };
  const written = Object.keys(routes).find((name) => blanked(name) === blanked(key))!;
  const formattingOptions = { insertSpaces: !text.includes("\t"), tabSize: 2 };
  return applyEdits(text, modify(text, ["routes", written, field], value, { formattingOptions }));
}
