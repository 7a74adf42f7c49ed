import { quote } from "../../../src/route-index/input-error.ts";
import type { EnumMember, Field, Shape } from "../../../src/route-index/schemas.ts";
import { typeNameOf } from "../model/names.ts";
import type { Problem } from "../model/problem.ts";
import { resolve, unionOf, type Types } from "../model/shapes.ts";

/** The part of JSON Schema that Discord uses. openapi-types lacks several of these keywords. */
export interface JsonSchema {
  $ref?: string;
  type?: string | string[];
  title?: string;
  description?: unknown;
  format?: string;
  /** OpenAPI 3.0's way to admit null. */
  nullable?: boolean;
  contentEncoding?: string;
  const?: string | number | boolean;
  enum?: (string | number | null)[];
  oneOf?: JsonSchema[];
  anyOf?: JsonSchema[];
  allOf?: JsonSchema[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: JsonSchema | boolean;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
}

export interface SchemaContext {
  /** Names the file in messages. */
  file: string;
  components: Record<string, JsonSchema>;
  /**
   * Set for a user's file, which adds to these types and may refer to them. Only its descriptions
   * are kept: what we publish is in our own words.
   */
  packaged: Types | undefined;
  /** Each component that an `allOf` has taken fields from, so that it is read once. */
  parts: Map<JsonSchema, Shape>;
  problems: Problem[];
}

const isObject = (value: unknown): boolean =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isText = (value: unknown): boolean => typeof value === "string";
const isNumber = (value: unknown): boolean => typeof value === "number";
const isSchemaList = (value: unknown): boolean => Array.isArray(value) && value.every(isObject);
const changesNoType = (): boolean => true;

/** Each keyword that is understood, with the values that it is understood with. */
const KEYWORDS = new Map<string, (value: unknown) => boolean>(
  Object.entries({
    $ref: isText,
    type: (value: unknown) => [value].flat().every(isText),
    title: isText,
    format: isText,
    contentEncoding: (value: unknown) => value === "base64" || value === "binary",
    const: (value: unknown) => typeof value !== "object",
    enum: (value: unknown) =>
      Array.isArray(value) &&
      value.every((each) => each === null || isText(each) || isNumber(each)),
    oneOf: isSchemaList,
    anyOf: isSchemaList,
    allOf: isSchemaList,
    items: isObject,
    properties: isObject,
    required: Array.isArray,
    additionalProperties: (value: unknown) => typeof value === "boolean" || isObject(value),
    minimum: isNumber,
    maximum: isNumber,
    minLength: isNumber,
    maxLength: isNumber,
    minItems: isNumber,
    maxItems: isNumber,
    "x-discord-union": (value: unknown) => value === "oneOf",
    nullable: (value: unknown) => typeof value === "boolean",
    description: changesNoType,
    $comment: changesNoType,
    externalDocs: changesNoType,
    discriminator: changesNoType,
    readOnly: changesNoType,
    writeOnly: changesNoType,
    multipleOf: changesNoType,
    exclusiveMinimum: changesNoType,
    exclusiveMaximum: changesNoType,
    default: changesNoType,
    deprecated: changesNoType,
    example: changesNoType,
    examples: changesNoType,
    pattern: changesNoType,
    uniqueItems: changesNoType,
    minProperties: changesNoType,
    maxProperties: changesNoType,
  }),
);

/** Discord's names for plain values. They are in no `schemas.json`, since a use is written out. */
const SCALARS = new Map<string, Shape>([
  ["SnowflakeType", { kind: "id" }],
  ["Int53Type", { kind: "integer" }],
  ["UInt32Type", { kind: "integer" }],
]);

const COMPONENTS = "#/components/schemas/";
/** In pointer segments. Discord's deepest schema has about 15. */
const MAX_DEPTH = 200;

export function componentPointer(name: string): string {
  return COMPONENTS + name;
}

/** What is not understood is reported under its JSON `pointer`, and read as `unknown`. */
export function readSchema(schema: JsonSchema, pointer: string, context: SchemaContext): Shape {
  if (!isObject(schema)) return refuse("this is not a schema", pointer, context);
  if (pointer.split("/").length > MAX_DEPTH) {
    return refuse(`schemas nest more than ${MAX_DEPTH} deep`, pointer, context);
  }
  const strange = Object.entries(schema).filter(([key, value]) => {
    // Someone else's extension says nothing of a type. A new one of Discord's may.
    const isForeign = key.startsWith("x-") && !key.startsWith("x-discord");
    return !isForeign && !KEYWORDS.get(key)?.(value);
  });
  for (const [key] of strange) {
    const what = KEYWORDS.has(key) ? "this value of the keyword" : "the schema keyword";
    refuse(`${what} ${quote(key)} is not understood`, pointer, context);
  }
  if (strange.length > 0) return { kind: "unknown" };

  const shape = readNonNull(schema, pointer, context);
  const nullable =
    schema.nullable || [schema.type].flat().includes("null") || schema.enum?.includes(null);
  return nullable && shape.kind !== "null" ? { ...shape, nullable: true } : shape;
}

function refuse(cause: string, pointer: string, { file, problems }: SchemaContext): Shape {
  problems.push({
    kind: "untyped",
    place: `${file} ${pointer}`,
    cause,
    fix: "Add a reading of it to codegen/spec/openapi/json-schema.ts.",
  });
  return { kind: "unknown" };
}

export function reportDeadRef(ref: string, pointer: string, context: SchemaContext): void {
  const packaged = context.packaged ? ", and routecord has no schema of that name" : "";
  context.problems.push({
    kind: "invalid",
    place: `${context.file} ${pointer}`,
    cause: `the reference ${quote(ref)} leads nowhere in the file${ref.startsWith(COMPONENTS) ? packaged : ""}`,
    fix: "Correct the reference.",
  });
}

function readNonNull(schema: JsonSchema, pointer: string, context: SchemaContext): Shape {
  if (schema.$ref !== undefined) return readRef(schema.$ref, pointer, context);
  if (schema.const !== undefined) return { kind: "literal", value: schema.const };
  if (schema.enum?.length) return readNarrowing(schema, pointer, context);
  if (schema.allOf) {
    const { allOf, ...own } = schema;
    return readIntersection(own.properties ? [...allOf, own] : allOf, `${pointer}/allOf`, context);
  }
  const keyword = schema.oneOf ? "oneOf" : "anyOf";
  const choices = schema[keyword];
  if (choices?.length) return readChoice(choices, `${pointer}/${keyword}`, context);
  if (schema.type === "null") return { kind: "null" };
  const types = [schema.type ?? (schema.properties ? "object" : [])].flat();
  return unionOf(
    types.filter((type) => type !== "null").map((type) => readType(type, schema, pointer, context)),
  );
}

function componentName(ref: unknown): string {
  return typeof ref === "string" && ref.startsWith(COMPONENTS) ? ref.slice(COMPONENTS.length) : "";
}

function target(ref: string | undefined, { components }: SchemaContext): JsonSchema | undefined {
  const name = componentName(ref);
  return Object.hasOwn(components, name) ? components[name] : undefined;
}

function packagedTarget(ref: string | undefined, { packaged }: SchemaContext): Shape | undefined {
  const name = typeNameOf(componentName(ref));
  return packaged && Object.hasOwn(packaged, name) ? resolve(packaged[name], packaged) : undefined;
}

function readRef(ref: string, pointer: string, context: SchemaContext): Shape {
  const scalar = context.packaged && SCALARS.get(componentName(ref));
  if (scalar) return { ...scalar };
  const schema = target(ref, context);
  if (!schema && !packagedTarget(ref, context)) {
    reportDeadRef(ref, pointer, context);
    return { kind: "unknown" };
  }
  if (schema?.format === "snowflake") return { kind: "id" };
  // A named integer, such as Int53Type, says less in a hover than `number`.
  if (schema?.type === "integer" && !schema.oneOf?.length && !schema.enum?.length) {
    return { kind: "integer" };
  }
  return { kind: "ref", name: typeNameOf(componentName(ref)) };
}

/** `enum` beside `allOf` picks some values of a named enum, and takes their names from it. */
function readNarrowing(schema: JsonSchema, pointer: string, context: SchemaContext): Shape {
  const [base] = schema.allOf ?? [];
  const whole =
    base?.$ref === undefined ? undefined : readPart(base, `${pointer}/allOf/0`, context);
  const named = whole?.kind === "enum" ? whole.members : [];
  const values = (schema.enum ?? []).filter((value) => value !== null);
  const [first, second] = values;
  if (first === undefined) return { kind: "null" };
  if (second === undefined) return { kind: "literal", value: first };
  const names = new Map(named.map(({ value, name }) => [value, name]));
  return { kind: "enum", members: values.map((value) => enumMember(value, names.get(value))) };
}

/** What a part of an `allOf` holds, where `readSchema` would only give its name. */
function readPart(part: JsonSchema, pointer: string, context: SchemaContext): Shape {
  const schema = target(part.$ref, context);
  if (!schema) {
    return (
      structuredClone(packagedTarget(part.$ref, context)) ?? readSchema(part, pointer, context)
    );
  }
  // A component's faults are reported where it is defined, and not again at each use.
  const shape =
    context.parts.get(schema) ?? readSchema(schema, pointer, { ...context, problems: [] });
  context.parts.set(schema, shape);
  return structuredClone(shape);
}

function enumMember(value: string | number, name: string | undefined): EnumMember {
  return name === undefined ? { value } : { name, value };
}

function readIntersection(parts: JsonSchema[], pointer: string, context: SchemaContext): Shape {
  const [first, second] = parts;
  if (first && !second) return readSchema(first, `${pointer}/0`, context);
  const fields: Record<string, Field> = {};
  for (const [at, part] of parts.entries()) {
    const shape = readPart(part, `${pointer}/${at}`, context);
    if (shape.kind !== "object") return refuse("only objects can be merged", pointer, context);
    Object.assign(fields, shape.fields);
  }
  return { kind: "object", fields };
}

/** Discord writes enums, nullable values and unions all as `oneOf`. */
function readChoice(choices: JsonSchema[], pointer: string, context: SchemaContext): Shape {
  const shapes = choices.map((choice, at) => readSchema(choice, `${pointer}/${at}`, context));
  const present = shapes.filter(({ kind }) => kind !== "null");
  if (present.length === 0) return { kind: "null" };
  const members = choices.flatMap(({ const: value, title }) =>
    typeof value === "string" || typeof value === "number" ? [enumMember(value, title)] : [],
  );
  const shape: Shape =
    members.length === present.length ? { kind: "enum", members } : unionOf(present);
  return present.length < shapes.length ? { ...shape, nullable: true } : shape;
}

function readType(
  type: string,
  schema: JsonSchema,
  pointer: string,
  context: SchemaContext,
): Shape {
  switch (type) {
    case "boolean":
      return { kind: type };
    case "integer":
    case "number":
      return { kind: type, ...bounds(schema.minimum, schema.maximum) };
    case "string":
      return readString(schema);
    case "array": {
      const items = readSchema(schema.items ?? {}, `${pointer}/items`, context);
      return { kind: "array", items, ...bounds(schema.minItems, schema.maxItems) };
    }
    case "object":
      return readObject(schema, pointer, context);
    default:
      return refuse(`the type ${quote(type)} is not understood`, pointer, context);
  }
}

/** OpenAPI 3.0 says it with `format`. */
export function isFile(schema: JsonSchema | null): boolean {
  return schema?.contentEncoding === "binary" || schema?.format === "binary";
}

function readString(schema: JsonSchema): Shape {
  const { format, contentEncoding, minLength, maxLength } = schema;
  if (isFile(schema)) return { kind: "file" };
  // The spec says base64 where Discord wants a whole data URI.
  if (contentEncoding === "base64") return { kind: "string", format: "data-uri" };
  if (format === "snowflake") return { kind: "id" };
  const known = format === "date-time" || format === "uri" ? ({ format } as const) : {};
  return { kind: "string", ...known, ...bounds(minLength || undefined, maxLength) };
}

function readObject(schema: JsonSchema, pointer: string, context: SchemaContext): Shape {
  const properties = Object.entries(schema.properties ?? {});
  const rest = schema.additionalProperties;
  if (properties.length === 0 && rest) {
    const values = rest === true ? {} : rest;
    return { kind: "map", values: readSchema(values, `${pointer}/additionalProperties`, context) };
  }
  const required = new Set(schema.required);
  const fields = properties.map(([name, property]): [string, Field] => {
    const shape = readSchema(property, `${pointer}/properties/${name}`, context);
    return [name, fieldOf(shape, required.has(name), property?.description, context)];
  });
  return { kind: "object", fields: Object.fromEntries(fields) };
}

export function fieldOf(
  shape: Shape,
  isRequired: boolean,
  description: unknown,
  { packaged }: SchemaContext,
): Field {
  return {
    ...shape,
    ...(!isRequired && { optional: true }),
    ...(packaged && typeof description === "string" && { description }),
  };
}

/** JSON.parse has already rounded a bound at the edge of the safe range, so it is left out. */
function bounds(min: number | undefined, max: number | undefined): { min?: number; max?: number } {
  const exact = (bound: number | undefined): bound is number =>
    bound !== undefined && Math.abs(bound) < Number.MAX_SAFE_INTEGER;
  return { ...(exact(min) && { min }), ...(exact(max) && { max }) };
}
