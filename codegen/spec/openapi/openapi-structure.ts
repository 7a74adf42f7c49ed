import * as v from "valibot";
import { FunctionName } from "../../../src/route-index/annotations.ts";
import { InputError, quote } from "../../../src/route-index/input-error.ts";

const text = v.optional(v.string("must be a string"));

function object<Entries extends v.ObjectEntries>(entries: Entries) {
  return v.pipe(
    v.custom<object>((value) => !Array.isArray(value), "must be an object"),
    v.looseObject(entries, ({ input }) =>
      input === undefined ? "is missing" : "must be an object",
    ),
  );
}

function record<Value extends v.GenericSchema>(value: Value) {
  return v.pipe(object({}), v.record(v.string(), value));
}

/**
 * An object of OpenAPI's own, which may have the keys in `others` too. A misspelt or misplaced key
 * would otherwise leave a function without its body or result, and nothing would say so.
 */
function closed<Entries extends v.ObjectEntries>(entries: Entries, others: string) {
  const keys = new Set([...Object.keys(entries), ...others.split(" ")]);
  const strayOf = (value: object): string | undefined =>
    Object.keys(value).find((key) => !keys.has(key) && !key.startsWith("x-"));
  return v.pipe(
    object(entries),
    v.check(
      (value) => strayOf(value) === undefined,
      ({ input }) => `${quote(strayOf(input))} is not one of ${[...keys].join(", ")}`,
    ),
  );
}

function list<Item extends v.GenericSchema>(item: Item) {
  return v.optional(v.array(item, "must be a list"));
}

const Security = list(object({}));
const Parameter = closed(
  { $ref: text, name: text, in: text },
  "schema content required summary description deprecated allowEmptyValue style explode allowReserved example examples",
);
const MediaType = closed(
  {},
  "schema itemSchema encoding prefixEncoding itemEncoding description example examples",
);
const WithContent = closed(
  { $ref: text, content: v.optional(record(MediaType)) },
  "required summary description headers links",
);
const Operation = v.optional(
  closed(
    {
      operationId: text,
      summary: text,
      "x-routecord-function": v.optional(FunctionName),
      security: Security,
      parameters: list(Parameter),
      requestBody: v.optional(WithContent),
      responses: v.optional(record(WithContent)),
    },
    "description deprecated tags externalDocs callbacks servers",
  ),
);

/** The parts of an OpenAPI document that are walked. Schemas are checked as they are read. */
const Structure = closed(
  {
    security: Security,
    paths: v.optional(
      record(
        object({
          parameters: list(Parameter),
          get: Operation,
          post: Operation,
          put: Operation,
          patch: Operation,
          delete: Operation,
        }),
      ),
    ),
    components: v.optional(
      closed(
        {
          schemas: v.optional(object({})),
          parameters: v.optional(record(Parameter)),
          requestBodies: v.optional(record(WithContent)),
          responses: v.optional(record(WithContent)),
        },
        "securitySchemes headers examples links callbacks pathItems mediaTypes",
      ),
    ),
  },
  "openapi info servers webhooks tags externalDocs jsonSchemaDialect $schema $self",
);

/** A JSON pointer to these keys. */
export function pointerTo(...keys: unknown[]): string {
  return ["#", ...keys.map((key) => String(key).replaceAll("/", "~1"))].join("/");
}

/** Throws at the first place where the file is not laid out as OpenAPI 3. */
export function checkStructure(json: unknown, file: string): void {
  const { openapi, paths, components } = Object(json) as Record<string, unknown>;
  if (!String(openapi).startsWith("3") || !(paths ?? components)) {
    throw new InputError(
      `${file}: not an OpenAPI document. Expected "openapi": "3.1.0", with "paths" or "components".`,
    );
  }
  const [issue] = v.safeParse(Structure, json, { abortEarly: true }).issues ?? [];
  if (!issue) return;
  const pointer = pointerTo(...(issue.path ?? []).map(({ key }) => key));
  const found = issue.type === "check" ? "" : `, found ${quote(issue.input)}`;
  throw new InputError(`${file} ${pointer}: ${issue.message}${found}`);
}
