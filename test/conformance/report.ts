// Prints how far routes/schemas.json agrees with discord-api-types and, given the directory of
// Userdoccers' pages, with their JSON examples: node -C routecord-source test/conformance/report.ts [PAGES_DIR]
import schemas from "../../routes/schemas.json" with { type: "json" };
import apiTypesExplained from "./api-types-differences.json" with { type: "json" };
import { compareWithApiTypes } from "./api-types.ts";
import examplesExplained from "./example-differences.json" with { type: "json" };
import { checkExamples } from "./examples.ts";
import { explain, type Explanation, type Findings } from "./findings.ts";

function report(title: string, findings: Findings, explanations: Record<string, Explanation>) {
  const { unexplained, stale, counts } = explain(findings.differences, explanations);
  console.log(title);
  console.table(findings.agreement);
  console.table(counts);
  for (const line of unexplained) console.log(`unexplained: ${line}`);
  for (const line of stale) console.log(`stale: ${line}`);
  if (unexplained.length + stale.length > 0) process.exitCode = 1;
}

const pagesDir = process.argv[2];
report("discord-api-types", compareWithApiTypes(schemas), apiTypesExplained);
if (pagesDir)
  report("Userdoccers' examples", await checkExamples(schemas, pagesDir), examplesExplained);
