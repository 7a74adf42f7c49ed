import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { typedSchemas } from "../../codegen/generate/typed-schemas.ts";
import schemas from "../../routes/schemas.json" with { type: "json" };
import apiTypesExplained from "./api-types-differences.json" with { type: "json" };
import { compareWithApiTypes } from "./api-types.ts";
import { Comparison } from "./compare.ts";
import examplesExplained from "./example-differences.json" with { type: "json" };
import { checkExamples } from "./examples.ts";
import { explain } from "./findings.ts";
import { ofShape, openModule } from "./variants.ts";

const fromHere = (path) => fileURLToPath(new URL(path, import.meta.url));
const PAGES = fromHere("../../../shared/data/userdoccers/pages");
const ALL_EXPLAINED = { unexplained: [], stale: [] };
// These two load the TypeScript checker.
const SLOW = { timeout: 120_000 };

test(
  "every difference from discord-api-types is explained, and no explanation is stale",
  SLOW,
  () => {
    const { differences } = compareWithApiTypes(schemas);
    expect(explain(differences, apiTypesExplained)).toMatchObject(ALL_EXPLAINED);
  },
);

test("every difference from Userdoccers' examples is explained, and no explanation is stale", async ({
  skip,
}) => {
  if (!existsSync(PAGES)) {
    console.warn(`Userdoccers' examples were not checked: there are no pages at ${PAGES}`);
    skip();
  }
  const { differences } = await checkExamples(schemas, PAGES);
  expect(explain(differences, examplesExplained)).toMatchObject(ALL_EXPLAINED);
});

test("the generated types say what schemas.json says, so both checks hold for them", SLOW, () => {
  const lookUp = openModule(fromHere("../../generated/index.ts"));
  const comparison = new Comparison();
  const { types } = typedSchemas(schemas);
  for (const name of Object.keys(types)) {
    const ours = ofShape({ kind: "ref", name }, types);
    comparison.compare("generated", name, ours, lookUp(name) ?? []);
  }
  // An upload has no shape to compare, and an unknown component reads as a map. Permissions that
  // are only sent may also be a bigint, and a time an object.
  const intended = [
    /file(s|s\[\])?: ours is unknown, theirs is object$/,
    /(permissions|allow|deny): ours is string, theirs is bigint or string$/,
    /(time|timestamp|_until|_at|\.start|\.end|\.before): ours is string, theirs is object or string$/,
    /\.type: only ours has 15, 16, 20, (\d+, )+63$/,
  ];
  const { differences } = comparison.findings;
  expect(differences.filter((line) => !intended.some((each) => each.test(line)))).toEqual([]);
});

test("no integer field of flags is left without named bits", () => {
  const unnamed = Object.entries(schemas.types).flatMap(([name, shape]) =>
    Object.entries((shape.items ?? shape).fields ?? {})
      .filter(([key, field]) => key.endsWith("flags") && field.kind === "integer")
      .map(([key]) => `${name}.${key}`),
  );
  expect(unnamed).toEqual([]);
});
