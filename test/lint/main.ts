// The part of `npm run lint` that checks imports.
import { fileURLToPath } from "node:url";
import { readGraph } from "./graph.ts";
import { RULES } from "./rules.ts";

const graph = readGraph(fileURLToPath(new URL("../..", import.meta.url)));
for (const [rule, check] of Object.entries(RULES)) {
  const places = check(graph);
  if (places.length === 0) continue;
  console.error(`${rule} (test/lint/rules.ts). Broken by:\n  ${places.join("\n  ")}\n`);
  process.exitCode = 1;
}
