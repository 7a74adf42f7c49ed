import { createRequire } from "node:module";
import type { Schemas } from "../../src/route-index/schemas.ts";
import { Comparison } from "./compare.ts";
import counterparts from "./counterparts.json" with { type: "json" };
import type { Findings } from "./findings.ts";
import { ofShape, openModule } from "./variants.ts";

const PARTS = [
  ["sent", "body", "JSONBody"],
  ["sent", "query", "Query"],
  ["read", "result", "Result"],
] as const;

/** Compares each operation of counterparts.json with discord-api-types, and all that it reaches. */
export function compareWithApiTypes({ operations, types }: Schemas): Findings {
  const entry = createRequire(import.meta.url).resolve("discord-api-types/v10");
  const lookUp = openModule(entry.replace(/\.js$/, ".d.ts"));
  const comparison = new Comparison();
  for (const [key, stem] of Object.entries(counterparts)) {
    if (!operations[key]) throw new Error(`counterparts.json: there is no operation ${key}`);
    if (!lookUp(`${stem}Result`)) throw new Error(`counterparts.json: there is no ${stem}Result`);
    for (const [side, part, suffix] of PARTS) {
      const shape = operations[key][part];
      const ours = shape ? ofShape(shape, types) : [];
      const theirs = lookUp(stem + suffix) ?? [];
      const place = `${operations[key].name}(${part})`;
      if (ours.length > 0 && theirs.length > 0) comparison.compare(side, place, ours, theirs);
      else if (ours.length + theirs.length > 0) {
        const how = `present only in ${ours.length > 0 ? "ours" : "theirs"}`;
        comparison.findings.record("presence", `${side} ${place}`, how);
      }
    }
  }
  return comparison.findings;
}
