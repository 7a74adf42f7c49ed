import * as v from "valibot";
import type { LaneRule, RequestSpec } from "../routing/endpoint.ts";
import type { Field } from "./schemas.ts";

const flag = v.exactOptional(v.literal(true));
const text = v.exactOptional(v.string());
const count = v.pipe(v.number(), v.integer(), v.minValue(1));
const inner = v.lazy(() => ShapeSchema);

function shapeOf<const Kind extends string, Entries extends v.ObjectEntries>(
  kind: Kind,
  entries: Entries,
) {
  const bound = v.exactOptional(v.number());
  return v.strictObject({
    kind: v.literal(kind),
    nullable: flag,
    optional: flag,
    description: text,
    min: bound,
    max: bound,
    ...entries,
  });
}

const names = v.exactOptional(v.array(v.string()));

export const TypeName = v.pipe(
  v.string(),
  v.regex(/^[A-Z]\w*$/, "must be an identifier that starts with a capital letter"),
);

export const VariantsSchema = v.strictObject({
  by: v.string(),
  cases: v.record(
    TypeName,
    v.strictObject({
      values: v.exactOptional(v.array(v.union([v.string(), v.number()]))),
      required: names,
      omitted: names,
    }),
  ),
});

export const ResultHasSchema = v.strictObject({
  fields: v.pipe(v.array(v.string()), v.nonEmpty()),
  when: text,
});

export const ShapeSchema: v.GenericSchema<Field> = v.variant("kind", [
  ...(["unknown", "boolean", "null", "integer", "number", "bigint", "file", "bytes"] as const).map(
    (kind) => shapeOf(kind, {}),
  ),
  shapeOf("string", {
    format: v.exactOptional(v.picklist(["date-time", "uri", "data-uri", "permissions"])),
  }),
  shapeOf("id", { of: text }),
  shapeOf("literal", { value: v.union([v.string(), v.number(), v.boolean()]) }),
  shapeOf("enum", {
    members: v.array(v.strictObject({ name: text, value: v.union([v.string(), v.number()]) })),
    open: flag,
  }),
  shapeOf("flags", { of: v.string() }),
  shapeOf("array", { items: inner }),
  shapeOf("map", { values: inner }),
  shapeOf("object", {
    fields: v.record(v.string(), inner),
    variants: v.exactOptional(VariantsSchema),
  }),
  shapeOf("union", { members: v.array(inner) }),
  shapeOf("ref", { name: v.string(), open: flag }),
]);

export const LaneRuleSchema: v.GenericSchema<LaneRule> = v.strictObject({
  lane: v.string(),
  shared: flag,
  everyIdentity: flag,
  holds: v.exactOptional(v.picklist(["briefly", "unless_paused"])),
  each: text,
  when: v.exactOptional(v.array(v.string())),
  unless: v.exactOptional(v.array(v.string())),
});

export const WireSchema: v.GenericSchema<RequestSpec> = v.strictObject({
  params: v.exactOptional(v.record(v.string(), v.picklist(["snowflake", "text"]))),
  body: v.exactOptional(v.picklist(["form", "object"])),
  fields: v.exactOptional(v.record(v.string(), v.string())),
  message: v.exactOptional(v.union([v.literal(true), v.picklist(["data", "message"])])),
  upload: v.exactOptional(
    v.union([v.literal("attachments"), v.strictObject({ part: v.string(), plain: flag })]),
  ),
  commas: v.exactOptional(v.array(v.string())),
  result: v.exactOptional(v.picklist(["list", "bytes", "text"])),
  nonce: flag,
  idempotent: v.exactOptional(v.boolean()),
  alreadyDone: v.exactOptional(count),
  merge: v.exactOptional(v.picklist(["edit", "typing", "post"])),
  mergeFields: v.exactOptional(v.array(v.string())),
  lane: v.exactOptional(v.union([v.string(), v.literal(false)])),
  order: v.exactOptional(v.array(LaneRuleSchema)),
  hidden: v.exactOptional(v.picklist(["rename", "message_age"])),
  paging: v.exactOptional(
    v.strictObject({
      by: v.pipe(v.array(v.picklist(["before", "after", "offset"])), v.nonEmpty()),
      size: count,
      items: text,
      cursor: text,
      more: text,
      total: text,
      byTime: v.exactOptional(
        v.strictObject({ option: v.string(), values: v.array(v.string()), cursor: v.string() }),
      ),
      lookups: v.exactOptional(
        v.record(v.string(), v.strictObject({ list: v.string(), by: v.string() })),
      ),
      maxOffset: v.exactOptional(count),
    }),
  ),
});

export const AuthSchema = v.pipe(v.array(v.picklist(["bot", "oauth2", "none"])), v.nonEmpty());

/** It is written into comments and Markdown links as it is, so it holds nothing that ends either. */
export const DocsUrl = v.pipe(
  v.string(),
  v.regex(/^https:\/\/[\w.~:/?#@&=+,%-]+$/, "must be an https URL, without spaces or brackets"),
);
