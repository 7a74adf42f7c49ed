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
  // Changes a type, or a union's member, whose kind is `was`.
  correction("replace", { was: v.string(), with: ShapeSchema }),
  correction("optional", {}),
  // Neither absent nor null.
  correction("required", {}),
  correction("remove", {}),
  correction("nullable", {}),
  // Of a map.
  correction("nullableValues", {}),
  correction("noNullItems", {}),
  // Whether an enum admits values that are not listed.
  correction("open", {}),
  correction("closed", {}),
  // Drops the maximum that is given as `value`.
  correction("noBound", { value: v.number() }),
  correction("addFields", { fields: v.record(v.string(), ShapeSchema) }),
  correction("addValues", { values: v.record(v.string(), v.union([v.string(), v.number()])) }),
  correction("addMember", { member: ShapeSchema }),
  correction("dropMember", { member: v.string() }),

  // On types. Splits an object into named `cases` `by` an enum field, each with its `values` and its
  // `required` and `omitted` fields.
  correction("variants", VariantsSchema.entries),
  // On the name of a new type.
  correction("define", { as: ShapeSchema }),

  // On routes.
  // Replaces the function's `auth`. The index keeps the spec's.
  correction("auth", { auth: AuthSchema }),
  // For a path that does not start with its major parameter.
  correction("major", { major: v.string() }),
  // Reads a null list as `[]`.
  correction("nullIsEmpty", {}),
  // Makes optional `fields` of the result certain, always or `when` a query flag is true.
  correction("resultHas", ResultHasSchema.entries),
  correction("noResult", {}),
  // Keeps one member of a result that is a union.
  correction("narrowResult", { member: v.string() }),
  // For a route that the annotations add.
  correction("types", { body: v.exactOptional(ShapeSchema), result: v.exactOptional(ShapeSchema) }),
]);

/**
 * `routes/corrections.json`: where the spec is wrong or silent. They apply in order. None is needed
 * for what refresh does by itself: opening enums, `files[n]` parts, base64 fields, bodies with no
 * required field, a 202 or 204 beside another success, and type names that would hide a global.
 * Nor for what the client adds: the `Bot` prefix, `payload_json`, the reason and its error types.
 */
const CorrectionsSchema = v.strictObject({
  version: v.literal(CORRECTIONS_VERSION),
  corrections: v.array(Correction),
});

export type Correction = v.InferOutput<typeof Correction>;

export function readCorrections(file: string): Correction[] {
  return readEdited(file, CorrectionsSchema).corrections;
}
