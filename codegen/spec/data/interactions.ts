import * as v from "valibot";
import { readEdited } from "../../../src/route-index/annotations.ts";
import type { Field, Schemas, Shape } from "../../../src/route-index/schemas.ts";
import { ShapeSchema } from "../../../src/route-index/shape-schema.ts";
import { stale, type Problem } from "../model/problem.ts";
import type { Types } from "../model/shapes.ts";

const CALLBACK = "POST /interactions/{}/{}/callback";

const TypeNames = v.array(v.string());

/** `routes/interactions.json`: the payloads that Discord sends to a bot, which its spec lacks. */
const PayloadsSchema = v.strictObject({
  version: v.literal(1),
  unions: v.record(v.string(), TypeNames),
  objects: v.record(
    v.string(),
    v.strictObject({
      /** Objects whose fields this one has too: the spec's, or those above it in the file. */
      extends: v.optional(TypeNames, []),
      /** The same, but any of their fields may be absent. */
      partOf: v.optional(TypeNames, []),
      fields: v.record(v.string(), ShapeSchema),
    }),
  ),
});

export type InteractionPayloads = v.InferOutput<typeof PayloadsSchema>;

export function readInteractionPayloads(file: string): InteractionPayloads {
  return readEdited(file, PayloadsSchema);
}

/**
 * Adds the payloads to `types`, and returns the roots to keep, since no route reaches them.
 * Sources that have no route for answering an interaction get none.
 */
export function addInteractionPayloads(
  payloads: InteractionPayloads,
  { operations, types }: Pick<Schemas, "operations" | "types">,
  problems: Problem[],
): Shape[] {
  if (!operations[CALLBACK]) return [];
  const define = (name: string, shape: Shape): void => {
    if (Object.hasOwn(types, name)) problems.push(stale(placeOf(name), "this name is taken"));
    types[name] = structuredClone(shape);
  };

  for (const [name, object] of Object.entries(payloads.objects)) {
    const inherit = (base: string): [string, Field][] => fieldsOf(base, name, types, problems);
    const fields = Object.fromEntries([
      ...object.partOf.flatMap(inherit).map(([key, field]) => [key, { ...field, optional: true }]),
      ...object.extends.flatMap(inherit),
    ]);
    define(name, { kind: "object", fields: { ...fields, ...object.fields } });
  }
  for (const [name, members] of Object.entries(payloads.unions)) {
    define(name, { kind: "union", members: members.map(refTo) });
  }
  return Object.keys(payloads.unions).map(refTo);
}

function fieldsOf(
  base: string,
  heir: string,
  types: Types,
  problems: Problem[],
): [string, Field][] {
  const shape = types[base];
  if (shape?.kind === "object") return Object.entries(shape.fields);
  problems.push(stale(placeOf(heir), `there is no object ${base} to take fields from`));
  return [];
}

function refTo(name: string): Shape {
  return { kind: "ref", name };
}

function placeOf(name: string): string {
  return `interactions.json "${name}"`;
}
