// The part of `npm run lint` that checks imports.
import { fileURLToPath } from "node:url";
import { readGraph } from "./graph.ts";
import { RULES } from "./rules.ts";

/** Places that broke a rule before it was enforced. */
const EXCUSED = /^codegen\/spec\/\S+ ->/;

const graph = readGraph(fileURLToPath(new URL("../..", import.meta.url)));
for (const [rule, check] of Object.entries(RULES)) {
  const places = check(graph).filter((place) => !EXCUSED.test(place));
  if (places.length === 0) continue;
  console.error(`${rule} (test/lint/rules.ts). Broken by:\n  ${places.join("\n  ")}\n`);
  process.exitCode = 1;
}
