import type { OpenAPIV3_1 as OpenApi } from "openapi-types";
import { quote } from "../../../src/route-index/input-error.ts";
import { placeholdersOf } from "../../../src/route-index/route-index.ts";
import { operationKey, type Field, type Shape } from "../../../src/route-index/schemas.ts";
import { capitalize, snakeCase } from "../../../src/route-index/words.ts";
import type { AuthKind, Method } from "../../../src/routing/endpoint.ts";
import { typeNameOf } from "../model/names.ts";
import type { Problem } from "../model/problem.ts";
import type { Types } from "../model/shapes.ts";
import type { SourceRoute } from "../model/source-route.ts";
import { componentPointer, fieldOf, isFile, readSchema, reportDeadRef } from "./json-schema.ts";
import type { JsonSchema, SchemaContext } from "./json-schema.ts";
import { checkStructure, pointerTo } from "./openapi-structure.ts";

export interface Spec {
  routes: SourceRoute[];
  types: Types;
}

type Content = Record<string, { schema?: unknown }>;

const METHODS = ["get", "post", "put", "patch", "delete"] as const;
const PATH_KEYS = new Set<string>([...METHODS, "parameters", "summary", "description", "servers"]);
/** Some tools that write OpenAPI add a charset, or put any media type where they mean JSON. */
const JSON_TYPE = /^(application\/json\s*(;|$)|\*\/\*$)/i;
const MULTIPART = "multipart/form-data";

interface Context extends SchemaContext {
  document: OpenApi.Document;
}

/** `file` names it in messages. With `packaged`, the file may refer to those types by name. */
export function readSpec(
  json: unknown,
  problems: Problem[],
  file = "spec",
  packaged?: Types,
): Spec {
  checkStructure(json, file);
  const document = json as OpenApi.Document;
  const components = (document.components?.schemas ?? {}) as Record<string, JsonSchema>;
  const context: Context = { file, document, components, packaged, parts: new Map(), problems };

  const types = new Map<string, Shape>();
  for (const [key, schema] of Object.entries(components)) {
    const [name, pointer] = [typeNameOf(key), componentPointer(key)];
    if (types.has(name)) invalid(`another schema's type is also called ${name}`, pointer, context);
    types.set(name, readSchema(schema, pointer, context));
  }
  const routes = new Map<string, SourceRoute>();
  for (const [path, item = {}] of Object.entries(document.paths ?? {})) {
    for (const route of readPath(path, item, context)) {
      const first = routes.get(operationKey(route));
      if (first)
        invalid(`it is the same route as ${first.path}`, pointerTo("paths", path), context);
      else routes.set(operationKey(route), route);
    }
  }
  return { routes: [...routes.values()], types: Object.fromEntries(types) };
}

function invalid(cause: string, pointer: string, { file, problems }: Context): void {
  problems.push({ kind: "invalid", place: `${file} ${pointer}`, cause, fix: "Correct the file." });
}

function unsupported(what: string, pointer: string, { file, problems }: Context): void {
  problems.push({
    kind: "untyped",
    place: `${file} ${pointer}`,
    cause: `${what} is not understood`,
    fix: "Add a reading of it to codegen/spec/openapi/openapi.ts.",
  });
}

/** A parameter, body or answer itself, where a `$ref` stands in its place. */
function follow<Value extends object>(
  value: Value | OpenApi.ReferenceObject,
  section: "parameters" | "requestBodies" | "responses",
  pointer: string,
  context: Context,
): Value | undefined {
  if (!("$ref" in value)) return value;
  const name = value.$ref.replace(`#/components/${section}/`, "");
  const defined = context.document.components?.[section] ?? {};
  const found = Object.hasOwn(defined, name) ? defined[name] : undefined;
  if (found && !("$ref" in found)) return found as Value;
  if (value.$ref.startsWith(componentPointer(""))) {
    const where = section === "parameters" ? "schema" : "content > application/json > schema";
    invalid(`a reference to a schema goes under ${where}`, pointer, context);
  } else reportDeadRef(value.$ref, pointer, context);
  return undefined;
}

function readPath(written: string, item: OpenApi.PathItemObject, context: Context): SourceRoute[] {
  for (const key of Object.keys(item)) {
    if (PATH_KEYS.has(key) || key.startsWith("x-")) continue;
    const pointer = pointerTo("paths", written);
    if (PATH_KEYS.has(key.toLowerCase()))
      invalid(`${quote(key)} must be in lower case`, pointer, context);
    else unsupported(quote(key), pointer, context);
  }
  // Discord's docs write `{guild.id}`, and an index has one spelling.
  const path = written.replaceAll(/(?<=\{)[^}]+/g, snakeCase);
  return METHODS.flatMap((method) => {
    const operation = item[method] as
      OpenApi.OperationObject<{ "x-routecord-function"?: string }> | undefined;
    if (!operation) return [];
    const pointer = pointerTo("paths", written, method);
    if (method === "get" && operation.requestBody) {
      invalid("a GET cannot have a body", `${pointer}/requestBody`, context);
    }
    const parameters = [...(item.parameters ?? []), ...(operation.parameters ?? [])];
    const words = (operation.operationId ?? `${method} ${path}`).replaceAll("_", " ");
    return {
      method: method.toUpperCase() as Method,
      path,
      name: capitalize(words),
      source: "discord",
      auth: readAuth(operation.security ?? context.document.security, pointer, context),
      place: `${context.file} ${pointer}`,
      stated: { summary: operation.summary, function: operation["x-routecord-function"] },
      deprecated: operation.deprecated === true,
      ...readParameters(path, parameters, pointer, context),
      ...readBody(operation.requestBody, `${pointer}/requestBody`, context),
      ...readAnswers(operation.responses ?? {}, `${pointer}/responses`, context),
    } satisfies SourceRoute;
  });
}

function readAuth(
  security: OpenApi.SecurityRequirementObject[] | undefined,
  pointer: string,
  context: Context,
): AuthKind[] {
  if (security?.length === 0) return ["none"];
  const kinds = (security ?? []).flatMap((requirement): AuthKind[] => {
    const [scheme] = Object.keys(requirement);
    if (scheme === undefined) return ["none"];
    if ("BotToken" in requirement) return ["bot"];
    if ("OAuth2" in requirement) return ["oauth2"];
    unsupported(
      `the scheme ${quote(scheme)}, which is neither BotToken nor OAuth2,`,
      pointer,
      context,
    );
    return [];
  });
  return [...new Set(kinds)];
}

function readParameters(
  path: string,
  parameters: (OpenApi.ParameterObject | OpenApi.ReferenceObject)[],
  pointer: string,
  context: Context,
): Pick<SourceRoute, "params" | "query"> {
  const inPath = new Map<string, Shape>();
  const query: [string, Field][] = [];
  for (const given of parameters) {
    const parameter = follow(given, "parameters", `${pointer}/parameters`, context);
    if (!parameter) continue;
    if (!parameter.name || !parameter.in) {
      invalid('a parameter needs "name" and "in"', `${pointer}/parameters`, context);
      continue;
    }
    const { name, required, style, explode } = parameter;
    const place = `${pointer}/parameters/${name}`;
    const shape = readSchema((parameter.schema ?? {}) as JsonSchema, place, context);
    if (style !== undefined || explode !== undefined) unsupported("a stated style", place, context);
    if (parameter.in === "path") inPath.set(snakeCase(name), shape);
    else if (parameter.in !== "query")
      unsupported(`a parameter in ${parameter.in}`, place, context);
    else query.push([name, fieldOf(shape, required === true, parameter.description, context)]);
  }
  // A URL cannot carry null.
  for (const [, field] of query) delete field.nullable;
  return {
    params: placeholdersOf(path).map((name) => inPath.get(name)),
    query: query.length > 0 ? { kind: "object", fields: Object.fromEntries(query) } : undefined,
  };
}

function jsonTypeIn(content: Content): string | undefined {
  return Object.keys(content).find(
    (type) => JSON_TYPE.test(type) && !isFile((content[type]?.schema ?? {}) as JsonSchema),
  );
}

function readContent(content: Content, type: string, pointer: string, context: Context): Shape {
  const place = `${pointer}/content/${type.replace("/", "~1")}/schema`;
  return readSchema((content[type]?.schema ?? {}) as JsonSchema, place, context);
}

function readBody(
  requestBody: OpenApi.OperationObject["requestBody"],
  pointer: string,
  context: Context,
): Pick<SourceRoute, "body" | "uploads"> {
  if (!requestBody) return {};
  const content: Content = follow(requestBody, "requestBodies", pointer, context)?.content ?? {};
  const type = jsonTypeIn(content) ?? (MULTIPART in content && MULTIPART);
  if (!type) {
    unsupported("a body that is neither JSON nor multipart", pointer, context);
    return { body: { kind: "unknown" } };
  }
  const body = readContent(content, type, pointer, context);
  // A null body, where the spec allows one, means no more than an empty one.
  delete body.nullable;
  if (type === MULTIPART || !(MULTIPART in content)) return { body };
  // The multipart form repeats the JSON one, and adds the files.
  const parts = (content[MULTIPART]?.schema as JsonSchema | undefined)?.allOf;
  const uploads = [parts, content[MULTIPART]?.schema]
    .flat()
    .flatMap((part) => Object.entries((part as JsonSchema | undefined)?.properties ?? {}))
    .filter(([, property]) => isFile(property))
    .map(([name]) => name.replace(/^files\[\d+\]$/, "files"));
  return { body, uploads: [...new Set(uploads)] };
}

function readAnswers(
  responses: OpenApi.ResponsesObject,
  pointer: string,
  context: Context,
): Pick<SourceRoute, "result" | "wire" | "sometimesEmpty"> {
  const successes = Object.entries(responses)
    .filter(([status]) => status.startsWith("2"))
    .map(([status, answer]) => ({
      status,
      content: follow(answer, "responses", `${pointer}/${status}`, context)?.content,
    }));
  // Beside another success, a 202 means "not ready": the runtime waits it out.
  const answers = successes.filter(({ status }) => status !== "202" || successes.length === 1);
  const [first, ...others] = answers.filter(({ content }) => content);
  if (!first?.content) return {};
  if (others.some(({ content }) => JSON.stringify(content) !== JSON.stringify(first.content))) {
    unsupported("a second kind of successful answer", pointer, context);
    return { result: { kind: "unknown" } };
  }
  const sometimesEmpty = answers.some(({ content }) => !content);
  const json = jsonTypeIn(first.content);
  if (json) {
    const result = readContent(first.content, json, `${pointer}/${first.status}`, context);
    return { result, sometimesEmpty };
  }
  return Object.keys(first.content).every((type) => type.startsWith("text/"))
    ? { result: { kind: "string" }, wire: { result: "text" }, sometimesEmpty }
    : { result: { kind: "bytes" }, wire: { result: "bytes" }, sometimesEmpty };
}
