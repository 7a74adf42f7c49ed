import type { EnumMember, Field, Shape } from "../../src/route-index/schemas.ts";
import type { Problem } from "./problem.ts";
import { unionOf } from "./shapes.ts";
import { typeNameOf } from "./names.ts";

/** The part of JSON Schema that Discord uses. openapi-types lacks several of these keywords. */
export interface JsonSchema {
  $ref?: string;
  type?: string | string[];
  title?: string;
  format?: string;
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
  components: Record<string, JsonSchema>;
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
    description: changesNoType,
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
  const strange = Object.entries(schema).filter(([key, value]) => !KEYWORDS.get(key)?.(value));
  for (const [key] of strange) {
    const what = KEYWORDS.has(key) ? "this value of the keyword" : "the schema keyword";
    refuse(`${what} "${key}" is not understood`, pointer, context);
  }
  if (strange.length > 0) return { kind: "unknown" };

  const shape = readNonNull(schema, pointer, context);
  const nullable = [schema.type].flat().includes("null") || schema.enum?.includes(null);
  return nullable && shape.kind !== "null" ? { ...shape, nullable: true } : shape;
}

function refuse(cause: string, pointer: string, { problems }: SchemaContext): Shape {
  problems.push({
    place: `spec ${pointer}`,
    cause,
    fix: "Add a reading of it to codegen/spec/json-schema.ts.",
  });
  return { kind: "unknown" };
}

function readNonNull(schema: JsonSchema, pointer: string, context: SchemaContext): Shape {
  if (schema.$ref !== undefined) return readRef(schema.$ref, pointer, context);
  if (schema.const !== undefined) return { kind: "literal", value: schema.const };
  if (schema.enum?.length) return readNarrowing(schema, context);
  if (schema.allOf) return readIntersection(schema.allOf, `${pointer}/allOf`, context);
  const keyword = schema.oneOf ? "oneOf" : "anyOf";
  const choices = schema[keyword];
  if (choices?.length) return readChoice(choices, `${pointer}/${keyword}`, context);
  if (schema.type === "null") return { kind: "null" };
  const types = [schema.type ?? (schema.properties ? "object" : [])].flat();
  return unionOf(
    types.filter((type) => type !== "null").map((type) => readType(type, schema, pointer, context)),
  );
}

function target(ref: string | undefined, { components }: SchemaContext): JsonSchema | undefined {
  const name = ref?.startsWith(COMPONENTS) ? ref.slice(COMPONENTS.length) : "";
  return Object.hasOwn(components, name) ? components[name] : undefined;
}

function readRef(ref: string, pointer: string, context: SchemaContext): Shape {
  const schema = target(ref, context);
  if (!schema) return refuse(`the reference "${ref}" leads nowhere`, pointer, context);
  if (schema.format === "snowflake") return { kind: "id" };
  // A named integer, such as Int53Type, says less in a hover than `number`.
  if (schema.type === "integer" && !schema.oneOf?.length && !schema.enum?.length) {
    return { kind: "integer" };
  }
  return { kind: "ref", name: typeNameOf(ref.slice(COMPONENTS.length)) };
}

/** `enum` beside `allOf` picks some values of a named enum, and takes their names from it. */
function readNarrowing(schema: JsonSchema, context: SchemaContext): Shape {
  const named = target(schema.allOf?.[0]?.$ref, context)?.oneOf ?? [];
  const values = (schema.enum ?? []).filter((value) => value !== null);
  const [first, second] = values;
  if (first === undefined) return { kind: "null" };
  if (second === undefined) return { kind: "literal", value: first };
  const members = values.map((value) =>
    enumMember(value, named.find((member) => member.const === value)?.title),
  );
  return { kind: "enum", members };
}

function enumMember(value: string | number, name: string | undefined): EnumMember {
  return name === undefined ? { value } : { name, value };
}

function readIntersection(parts: JsonSchema[], pointer: string, context: SchemaContext): Shape {
  const [first, second] = parts;
  if (first && !second) return readSchema(first, `${pointer}/0`, context);
  const fields: Record<string, Field> = {};
  for (const [at, part] of parts.entries()) {
    const shape = readSchema(target(part.$ref, context) ?? part, `${pointer}/${at}`, context);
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
      return refuse(`the type "${type}" is not understood`, pointer, context);
  }
}

function readString({ format, contentEncoding, minLength, maxLength }: JsonSchema): Shape {
  if (contentEncoding === "binary") return { kind: "file" };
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
  const fields = properties.map(([name, property]): [string, Field] => {
    const shape = readSchema(property, `${pointer}/properties/${name}`, context);
    return [name, schema.required?.includes(name) ? shape : { ...shape, optional: true }];
  });
  return { kind: "object", fields: Object.fromEntries(fields) };
}

/** JSON.parse has already rounded a bound at the edge of the safe range, so it is left out. */
function bounds(min: number | undefined, max: number | undefined): { min?: number; max?: number } {
  const exact = (bound: number | undefined): bound is number =>
    bound !== undefined && Math.abs(bound) < Number.MAX_SAFE_INTEGER;
  return { ...(exact(min) && { min }), ...(exact(max) && { max }) };
}
