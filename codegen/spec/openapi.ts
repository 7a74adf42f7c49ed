import type { OpenAPIV3_1 as OpenApi } from "openapi-types";
import type { AuthKind, Method } from "../../src/routing/endpoint.ts";
import { InputError } from "../../src/route-index/input-error.ts";
import { placeholdersOf } from "../../src/route-index/route-index.ts";
import type { Field, Shape } from "../../src/route-index/schemas.ts";
import { capitalize } from "../../src/route-index/words.ts";
import { componentPointer, readSchema } from "./json-schema.ts";
import type { JsonSchema, SchemaContext } from "./json-schema.ts";
import { typeNameOf } from "./names.ts";
import type { Problem } from "./problem.ts";
import type { Types } from "./shapes.ts";
import type { SourceRoute } from "./source-route.ts";

export interface Spec {
  routes: SourceRoute[];
  types: Types;
}

type Content = Record<string, { schema?: unknown }>;

const METHODS = ["get", "post", "put", "patch", "delete"] as const;
const OTHER_METHODS = ["head", "options", "trace"] as const;
const JSON_TYPE = "application/json";
const MULTIPART = "multipart/form-data";

export function readSpec(json: unknown, problems: Problem[]): Spec {
  const document = json as OpenApi.Document | null;
  if (typeof document?.openapi !== "string" || !document.paths) {
    throw new InputError('The spec is not an OpenAPI document: it lacks "openapi" or "paths".');
  }
  const components = (document.components?.schemas ?? {}) as Record<string, JsonSchema>;
  const context = { components, problems };
  const types = Object.entries(components).map(([name, schema]) => [
    typeNameOf(name),
    readSchema(schema, componentPointer(name), context),
  ]);
  const routes = Object.entries(document.paths).flatMap(([path, item]) =>
    item ? readPath(path, item, context) : [],
  );
  return { routes, types: Object.fromEntries(types) };
}

function unsupported(what: string, pointer: string, { problems }: SchemaContext): void {
  problems.push({
    place: `spec ${pointer}`,
    cause: `${what} is not understood`,
    fix: "Add a reading of it to codegen/spec/openapi.ts.",
  });
}

function readPath(
  path: string,
  item: OpenApi.PathItemObject,
  context: SchemaContext,
): SourceRoute[] {
  const pathPointer = `#/paths/${path.replaceAll("/", "~1")}`;
  for (const method of OTHER_METHODS) {
    if (item[method]) unsupported(`the method ${method}`, pathPointer, context);
  }
  return METHODS.flatMap((method) => {
    const operation = item[method] as OpenApi.OperationObject | undefined;
    if (!operation) return [];
    const pointer = `${pathPointer}/${method}`;
    const parameters = [...(item.parameters ?? []), ...(operation.parameters ?? [])];
    const words = (operation.operationId ?? `${method} ${path}`).replaceAll("_", " ");
    return {
      method: method.toUpperCase() as Method,
      path,
      name: capitalize(words),
      source: "discord",
      auth: readAuth(operation.security),
      place: `spec ${pointer}`,
      deprecated: operation.deprecated,
      ...readParameters(path, parameters, pointer, context),
      ...readBody(operation.requestBody, `${pointer}/requestBody`, context),
      ...readAnswers(operation.responses ?? {}, `${pointer}/responses`, context),
    } satisfies SourceRoute;
  });
}

function readAuth(security: OpenApi.SecurityRequirementObject[] = []): AuthKind[] {
  const kinds = security.map((scheme): AuthKind => {
    if ("BotToken" in scheme) return "bot";
    return "OAuth2" in scheme ? "oauth2" : "none";
  });
  return kinds.length > 0 ? [...new Set(kinds)] : ["none"];
}

function readParameters(
  path: string,
  parameters: (OpenApi.ParameterObject | OpenApi.ReferenceObject)[],
  pointer: string,
  context: SchemaContext,
): Pick<SourceRoute, "params" | "query"> {
  const inPath = new Map<string, Shape>();
  const query: [string, Field][] = [];
  for (const parameter of parameters) {
    if ("$ref" in parameter) {
      unsupported("a parameter given by $ref", `${pointer}/parameters`, context);
      continue;
    }
    const { name, required, style, explode } = parameter;
    const place = `${pointer}/parameters/${name}`;
    const shape = readSchema((parameter.schema ?? {}) as JsonSchema, place, context);
    if (style !== undefined || explode !== undefined) unsupported("a stated style", place, context);
    if (parameter.in === "path") inPath.set(name, shape);
    else if (parameter.in !== "query")
      unsupported(`a parameter in ${parameter.in}`, place, context);
    else query.push([name, required ? shape : { ...shape, optional: true }]);
  }
  // A URL cannot carry null.
  for (const [, field] of query) delete field.nullable;
  return {
    params: placeholdersOf(path).map((name) => inPath.get(name)),
    query: query.length > 0 ? { kind: "object", fields: Object.fromEntries(query) } : undefined,
  };
}

function readContent(
  content: Content,
  type: string,
  pointer: string,
  context: SchemaContext,
): Shape {
  const place = `${pointer}/content/${type.replace("/", "~1")}/schema`;
  return readSchema((content[type]?.schema ?? {}) as JsonSchema, place, context);
}

function readBody(
  requestBody: OpenApi.OperationObject["requestBody"],
  pointer: string,
  context: SchemaContext,
): Pick<SourceRoute, "body" | "uploads"> {
  if (!requestBody) return {};
  const content: Content = "content" in requestBody ? requestBody.content : {};
  const type = [JSON_TYPE, MULTIPART].find((each) => each in content);
  if (!type) {
    unsupported("a body that is neither JSON nor multipart", pointer, context);
    return { body: { kind: "unknown" } };
  }
  const body = readContent(content, type, pointer, context);
  // A null body, where the spec allows one, means no more than an empty one.
  delete body.nullable;
  const multipart = content[MULTIPART]?.schema as JsonSchema | undefined;
  const uploads = (multipart?.allOf ?? [])
    .flatMap((part) => Object.entries(part.properties ?? {}))
    .filter(([, property]) => property.contentEncoding === "binary")
    .map(([name]) => name.replace(/^files\[\d+\]$/, "files"));
  return { body, uploads: [...new Set(uploads)] };
}

function readAnswers(
  responses: OpenApi.ResponsesObject,
  pointer: string,
  context: SchemaContext,
): Pick<SourceRoute, "result" | "raw" | "sometimesEmpty"> {
  const successes = Object.entries(responses)
    .filter(([status]) => status.startsWith("2"))
    .map(([status, answer]) => ({
      status,
      content: "content" in answer ? answer.content : undefined,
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
  if (JSON_TYPE in first.content) {
    const result = readContent(first.content, JSON_TYPE, `${pointer}/${first.status}`, context);
    return { result, sometimesEmpty };
  }
  return Object.keys(first.content).every((type) => type.startsWith("text/"))
    ? { result: { kind: "string" }, raw: "text", sometimesEmpty }
    : { result: { kind: "bytes" }, raw: "bytes", sometimesEmpty };
}
