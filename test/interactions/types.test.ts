import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import payloads from "../../routes/interactions.json" with { type: "json" };
import schemas from "../../routes/schemas.json" with { type: "json" };
import { Comparison } from "../conformance/compare.ts";
import { explain } from "../conformance/findings.ts";
import { ofShape, openModule } from "../conformance/variants.ts";
import { compile } from "../types/compile.ts";
import explained from "./api-types-differences.json" with { type: "json" };

const SLOW = { timeout: 120_000 };

/** The comparison pairs a union's members by `type`, which a component's data lacks. */
const COUNTERPARTS = {
  Interaction: "APIInteraction",
  ButtonData: "APIMessageButtonInteractionData",
  StringSelectData: "APIMessageStringSelectInteractionData",
  UserSelectData: "APIMessageUserSelectInteractionData",
  RoleSelectData: "APIMessageRoleSelectInteractionData",
  MentionableSelectData: "APIMessageMentionableSelectInteractionData",
  ChannelSelectData: "APIMessageChannelSelectInteractionData",
};

// The program is only compiled. A line under `@ts-expect-error` fails when it does compile.
test("an interaction narrows by its types, and its ids keep their kinds", SLOW, async () => {
  expect(await compile(join(import.meta.dirname, "programs"))).toBe("");
});

test("every difference of the payloads from discord-api-types is explained", SLOW, () => {
  const entry = createRequire(import.meta.url).resolve("discord-api-types/v10");
  const lookUp = openModule(entry.replace(/\.js$/, ".d.ts"));
  const comparison = new Comparison();
  for (const [name, theirs] of Object.entries(COUNTERPARTS)) {
    comparison.compare("read", name, ofShape({ kind: "ref", name }, schemas.types), lookUp(theirs));
  }
  const own = comparison.findings.differences.filter(
    (line) => line.split(/[ .:]/)[1] in { ...payloads.objects, ...payloads.unions },
  );
  expect(explain(own, explained)).toMatchObject({ unexplained: [], stale: [] });
});

test("every input that a modal can hold has a submitted form", () => {
  const typesOf = (shape) =>
    ofShape(shape, schemas.types)
      .map((object) => object.fields().get("type").variants[0].value)
      .toSorted((a, b) => a - b);
  expect(typesOf(schemas.types.SubmittedInput)).toEqual(
    typesOf(schemas.types.LabelComponentForModalRequest.fields.component),
  );
});
