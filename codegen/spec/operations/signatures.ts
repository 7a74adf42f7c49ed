import type { AliasAnnotation } from "../../../src/route-index/annotations.ts";
import type { Alias, Parameter, Shape, Signature } from "../../../src/route-index/schemas.ts";
import type { RequestSpec } from "../../../src/routing/endpoint.ts";
import { typeStemOf } from "../model/names.ts";
import { stale, type Problem } from "../model/problem.ts";
import { layers, resolve, variants, type Types } from "../model/shapes.ts";
import { define, type Draft } from "./operations.ts";
import { annotationPlace } from "./routes.ts";
import { dropStaleWire, itemOf } from "./wire.ts";

/** Settles what follows from the corrected types: optional bodies, `wire`, items and aliases. */
export function finishSignatures(
  { route, operation }: Draft,
  types: Types,
  problems: Problem[],
): void {
  const report = (setting: string, cause: string): void => {
    problems.push(stale(`${annotationPlace(route)} ${setting}`, cause));
  };
  dropStaleWire(operation, types, report);
  const aliases = route.annotation.aliases?.map((alias) =>
    aliasOf(operation, alias, types, report),
  );
  for (const signature of [operation, ...(aliases ?? [])]) finish(signature, types);
  if (aliases) operation.aliases = aliases;
}

function finish(signature: Signature, types: Types): void {
  const wire: RequestSpec = {
    ...wireParams(signature),
    ...settleBody(signature, types),
    ...signature.wire,
  };
  const item = wire.paging && itemOf(signature, wire.paging, types);
  if (item) signature.item = item;
  delete signature.wire;
  if (Object.keys(wire).length > 0) signature.wire = wire;
}

/** A body with no fields is no argument, and one with no required field may be left out. */
function settleBody(signature: Signature, types: Types): RequestSpec {
  if (signature.body?.kind === "unknown") signature.bodyOptional = true;
  const objects = variants(signature.body, types).map(({ fields }) => Object.values(fields));
  if (!objects.some((fields) => fields.every(({ optional }) => optional))) return {};
  if (objects.flat().length === 0) delete signature.body;
  else signature.bodyOptional = true;
  return { body: "object" };
}

/** The parameters whose types differ from what the runtime would take their names to mean. */
function wireParams({ params }: Signature): RequestSpec {
  const isId = (shape: Shape): boolean => layers(shape).some(({ kind }) => kind === "id");
  const odd = params
    .filter(({ name, shape }) => name.endsWith("_id") !== isId(shape))
    .map(({ name, shape }) => [name, isId(shape) ? "snowflake" : "text"] as const);
  return odd.length > 0 ? { params: Object.fromEntries(odd) } : {};
}

function aliasOf(
  first: Signature,
  annotation: AliasAnnotation,
  types: Types,
  report: (setting: string, cause: string) => void,
): Alias {
  const { function: name, summary, global, rename = {} } = annotation;
  const { params, body, query, result, resultOptional, wire } = structuredClone(first);
  const reportAlias = (cause: string): void => report(`alias ${name}`, cause);
  for (const from of Object.keys(rename)) {
    if (!params.some((param) => param.name === from)) reportAlias(`the path has no {${from}}`);
  }
  const ownBody = aliasBody(body, annotation, types, reportAlias);
  const ownResult = aliasResult(result, annotation, types, reportAlias);
  return {
    name,
    summary,
    ...(global !== undefined && { global }),
    params: params.map((param) => renamed(param, rename[param.name])),
    ...(ownBody && { body: ownBody }),
    ...(query && annotation.query !== false && { query }),
    ...(ownResult && { result: ownResult }),
    ...(resultOptional && !annotation.alwaysAnswers && { resultOptional }),
    wire: { ...wire, ...annotation.wire },
  };
}

/** An id's kind follows from its name, so under a new name it is decided again. */
function renamed(param: Parameter, name: string | undefined): Parameter {
  if (name === undefined) return param;
  return { name, shape: param.shape.kind === "id" ? { kind: "id" } : param.shape };
}

function aliasBody(
  body: Shape | undefined,
  annotation: AliasAnnotation,
  types: Types,
  reportAlias: (cause: string) => void,
): Shape | undefined {
  if (!annotation.omit) return body;
  const whole = resolve(annotation.body ? { kind: "ref", name: annotation.body } : body, types);
  if (whole?.kind !== "object") {
    reportAlias("the body is not one object, so nothing can be omitted");
    return body;
  }
  const fields = { ...whole.fields };
  for (const name of annotation.omit) {
    if (!(name in fields)) reportAlias(`the body has no field ${name}`);
    delete fields[name];
  }
  return define(`${typeStemOf(annotation.function)}Request`, { kind: "object", fields }, types);
}

function aliasResult(
  result: Shape | undefined,
  annotation: AliasAnnotation,
  types: Types,
  reportAlias: (cause: string) => void,
): Shape | undefined {
  if (!annotation.alwaysGets) return result;
  const own = structuredClone(resolve(result, types));
  for (const name of annotation.alwaysGets) {
    const field = own?.kind === "object" ? own.fields[name] : undefined;
    if (field?.optional) delete field.optional;
    else reportAlias(`the result has no optional field ${name}`);
  }
  return own && define(`${typeStemOf(annotation.function)}Response`, own, types);
}
