import * as v from "valibot";
import { CALL_OPTION_NAMES } from "../errors/option-checks.ts";
import { InputError, quote } from "./input-error.ts";
import { parseJson } from "./json-file.ts";
import { RoutePermissionsSchema } from "./permissions-schema.ts";
import { SCHEMAS_VERSION, type Schemas, type Shape, type Signature } from "./schemas.ts";
import {
  AuthSchema,
  DocsUrl,
  ResultHasSchema,
  ShapeSchema,
  TypeName,
  WireSchema,
} from "./shape-schema.ts";
import { resultFlagsOf, shapesIn, shapesOf, signaturesOf } from "./shapes.ts";

const MAX_DEPTH = 100;

/** Valibot skips these keys, so what they hold would go unchecked. */
const UNSAFE_KEYS = new Set(["__proto__", "prototype", "constructor"]);

const Flag = v.exactOptional(v.literal(true));
const SNAKE_CASE = /^[a-z][a-z\d_]*$/;
const SnakeName = v.pipe(v.string(), v.regex(SNAKE_CASE, "must be in snake case"));

const signature = {
  name: v.pipe(
    v.string(),
    v.regex(/^[a-z][a-zA-Z\d]*\.[a-z][a-zA-Z\d]*$/, "must be resource.verb, both in camel case"),
  ),
  summary: v.exactOptional(v.string()),
  docs: v.exactOptional(DocsUrl),
  params: v.array(v.object({ name: SnakeName, shape: ShapeSchema })),
  body: v.exactOptional(ShapeSchema),
  bodyOptional: Flag,
  query: v.exactOptional(ShapeSchema),
  result: v.exactOptional(ShapeSchema),
  resultOptional: v.exactOptional(v.union([v.literal(true), v.object({ unless: v.string() })])),
  resultHas: v.exactOptional(ResultHasSchema),
  item: v.exactOptional(ShapeSchema),
  wire: v.exactOptional(WireSchema),
};

const Bit = v.pipe(v.number(), v.integer(), v.minValue(0));
const SchemasFile: v.GenericSchema<Schemas> = v.object({
  version: v.literal(SCHEMAS_VERSION, `must be ${SCHEMAS_VERSION}`),
  operations: v.record(
    v.pipe(
      v.string(),
      v.regex(/^[A-Z]+ (\/(\{\}|[^/{}]+))+$/, 'must be blanked, as in "GET /channels/{}"'),
    ),
    v.object({
      ...signature,
      status: v.exactOptional(
        v.object({ kind: v.picklist(["deprecated", "gone"]), note: v.string() }),
      ),
      auth: v.exactOptional(AuthSchema),
      permissions: v.exactOptional(RoutePermissionsSchema),
      aliases: v.exactOptional(
        v.array(v.object({ ...signature, global: v.exactOptional(v.boolean()) })),
      ),
    }),
  ),
  types: v.record(TypeName, ShapeSchema),
  constants: v.record(
    TypeName,
    v.variant("kind", [
      v.object({
        kind: v.literal("flags"),
        values: v.record(v.string(), v.pipe(Bit, v.maxValue(52))),
      }),
      v.object({
        kind: v.literal("bigflags"),
        values: v.record(v.string(), v.pipe(Bit, v.maxValue(255))),
      }),
      v.object({
        kind: v.literal("codes"),
        values: v.record(v.string(), v.pipe(v.number(), v.finite())),
      }),
    ]),
  ),
});

/** Reads a `schemas.json`, refusing whatever would not give an SDK that compiles. */
export function parseSchemas(text: string, file: string): Schemas {
  const json = parseJson(text, file);
  const unsafe = unsafeStructure(json, 0);
  if (unsafe) throw new InputError(`${file}: ${unsafe}`);

  const result = v.safeParse(SchemasFile, json, { abortEarly: true });
  if (!result.success) {
    const [issue] = result.issues;
    const cause = issue.expected === "never" ? "is not a known field" : issue.message;
    throw new InputError(`${file}: ${quote(v.getDotPath(issue) ?? "")}: ${cause}`);
  }
  const [fault] = faultsOf(result.output);
  if (fault) throw new InputError(`${file}: ${fault}`);
  return result.output;
}

function unsafeStructure(value: unknown, depth: number): string | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (depth > MAX_DEPTH) return `nested deeper than the limit of ${MAX_DEPTH} levels`;
  for (const [key, child] of Object.entries(value)) {
    if (UNSAFE_KEYS.has(key)) return `${quote(key)} cannot be used as a key`;
    const fault = unsafeStructure(child, depth + 1);
    if (fault) return fault;
  }
  return undefined;
}

function* faultsOf(schemas: Schemas): Generator<string> {
  const finite = new Set<string>();
  for (const [name, shape] of Object.entries(schemas.types)) {
    for (const fault of shapeFaults([shape], schemas)) yield `type ${name} ${fault}`;
    if (!isFinite(shape, 0)) yield `type ${name} is defined as itself`;
  }
  for (const [key, operation] of Object.entries(schemas.operations)) {
    for (const each of signaturesOf(operation)) {
      for (const fault of signatureFaults(key, each, schemas)) {
        yield `${each.name} (${key}) ${fault}`;
      }
    }
  }

  /** A type may contain itself inside an object or an array, but not be one of its own cases. */
  function isFinite(shape: Shape | undefined, depth: number): boolean {
    if (depth > MAX_DEPTH) return false;
    if (shape?.kind === "union") return shape.members.every((one) => isFinite(one, depth + 1));
    if (shape?.kind !== "ref" || finite.has(shape.name)) return true;
    if (!isFinite(schemas.types[shape.name], depth + 1)) return false;
    finite.add(shape.name);
    return true;
  }
}

function* shapeFaults(shapes: Shape[], { types, constants }: Schemas): Generator<string> {
  for (const shape of shapes.flatMap(shapesIn)) {
    if (shape.kind === "ref" && !Object.hasOwn(types, shape.name)) {
      yield `refers to ${quote(shape.name)}, which is not in types`;
    }
    if (shape.kind === "flags" && !Object.hasOwn(constants, shape.of)) {
      yield `refers to ${quote(shape.of)}, which is not in constants`;
    }
    if (shape.kind === "id" && shape.of !== undefined && !SNAKE_CASE.test(shape.of)) {
      yield `has an id of kind ${quote(shape.of)}, which is not in snake case`;
    }
    if ("members" in shape && shape.members.length === 0) yield `has an empty ${shape.kind}`;
  }
}

function* signatureFaults(key: string, each: Signature, schemas: Schemas): Generator<string> {
  const { sent, received } = shapesOf(each);
  yield* shapeFaults([...sent, ...received], schemas);

  const expected = key.split("{}").length - 1;
  if (each.params.length !== expected) {
    yield `has ${each.params.length} params, but its path has ${expected}`;
  }

  const query = each.query?.kind === "ref" ? schemas.types[each.query.name] : undefined;
  if (each.query && query?.kind !== "object") yield "has a query that is not a ref to an object";
  const names = query?.kind === "object" ? Object.keys(query.fields) : [];
  for (const name of names.filter((one) => CALL_OPTION_NAMES.includes(one))) {
    yield `has a query parameter ${quote(name)}, which collides with the call option of that name`;
  }
  for (const flag of resultFlagsOf(each).filter((one) => !names.includes(one))) {
    yield `has a result that depends on ${quote(flag)}, which is not in its query`;
  }
}
