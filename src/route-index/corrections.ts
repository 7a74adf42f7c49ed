import * as v from "valibot";
import { readEdited } from "./annotations.ts";
import { AuthSchema, ResultHasSchema, ShapeSchema, VariantsSchema } from "./shape-schema.ts";

export const CORRECTIONS_VERSION = 1;

function correction<const Fix extends string, Entries extends v.ObjectEntries>(
  fix: Fix,
  entries: Entries,
) {
  return v.strictObject({
    reason: v.pipe(v.string(), v.nonEmpty("must say why")),
    /** Types, `Type.field` paths or `METHOD /path` routes, where `*` stands for anything. */
    at: v.pipe(v.array(v.string()), v.nonEmpty()),
    fix: v.literal(fix),
    ...entries,
  });
}

const Correction = v.variant("fix", [
  // On fields, and where it makes sense on types.
  correction("replace", { was: v.string(), with: ShapeSchema }),
  correction("optional", {}),
  correction("required", {}),
  correction("remove", {}),
  correction("nullable", {}),
  correction("nullableValues", {}),
  correction("noNullItems", {}),
  correction("open", {}),
  correction("closed", {}),
  correction("noBound", { value: v.number() }),
  correction("addFields", { fields: v.record(v.string(), ShapeSchema) }),
  correction("addValues", { values: v.record(v.string(), v.union([v.string(), v.number()])) }),
  correction("addMember", { member: ShapeSchema }),
  correction("dropMember", { member: v.string() }),
  // On types.
  correction("variants", VariantsSchema.entries),
  // On the name of a new type.
  correction("define", { as: ShapeSchema }),
  // On routes.
  correction("auth", { auth: AuthSchema }),
  correction("major", { major: v.string() }),
  correction("nullIsEmpty", {}),
  correction("resultHas", ResultHasSchema.entries),
  correction("noResult", {}),
  correction("narrowResult", { member: v.string() }),
  correction("types", { body: v.exactOptional(ShapeSchema), result: v.exactOptional(ShapeSchema) }),
]);

/** `routes/corrections.json`: where the spec is wrong or silent. They apply in order. */
const CorrectionsSchema = v.strictObject({
  version: v.literal(CORRECTIONS_VERSION),
  corrections: v.array(Correction),
});

export type Correction = v.InferOutput<typeof Correction>;

export function readCorrections(file: string): Correction[] {
  return readEdited(file, CorrectionsSchema).corrections;
}
