import { placeholdersOf } from "../../../src/route-index/route-index.ts";
import type { Operation, Parameter, Shape } from "../../../src/route-index/schemas.ts";
import { typeStemOf } from "../model/names.ts";
import { stale, type Problem } from "../model/problem.ts";
import { replaceShape, layers, resolve, variants, type Types } from "../model/shapes.ts";
import type { UnofficialSource } from "../model/unofficial-source.ts";
import { annotationPlace, type AnnotatedRoute } from "./routes.ts";

/** A route and its function, while the function's types are still being worked on. */
export interface Draft {
  route: AnnotatedRoute;
  operation: Operation;
  /** The last refresh did not have the route. */
  isNew: boolean;
}

const FILES: Shape = { kind: "array", items: { kind: "file" } };

/** Adds the route's inline body, query and result to `types`, named after its function. */
export function draftOperation(
  route: AnnotatedRoute,
  types: Types,
  unofficial: UnofficialSource,
  previous: Operation | undefined,
  problems: Problem[],
): Draft {
  const { annotation, functionName } = route;
  const stem = typeStemOf(functionName);
  const isDescribed = route.source === "userdoccers" && !route.result;
  const described = isDescribed
    ? unofficial.describe(route, { typeName: stem, specTypes: types })
    : undefined;
  Object.assign(types, described?.types);

  // A page with no table may still take a body, so one that the function had is kept.
  const keptBody: Shape | undefined = described && previous?.body && { kind: "unknown" };
  const body = described?.body ?? named(route.body, `${stem}Request`, types) ?? keptBody;
  const query = described?.query ?? named(route.query, `${stem}Query`, types);
  const result = described?.result ?? route.result;
  const inline = result && layers(result).find(({ kind }) => kind === "object" || kind === "union");
  if (inline) replaceShape(inline, define(`${stem}Response`, inline, types));
  for (const { fields } of variants(body, types)) {
    for (const name of route.uploads ?? []) {
      fields[name] = {
        ...structuredClone(name === "files" ? FILES : { kind: "file" }),
        optional: true,
      };
    }
  }

  const status =
    annotation.status ??
    (route.deprecated && {
      kind: "deprecated" as const,
      note: "Its source marks it as deprecated.",
    });
  const resultOptional = annotation.resultOptional ?? route.sometimesEmpty;
  const operation: Operation = {
    name: functionName,
    ...(annotation.summary && { summary: annotation.summary }),
    ...(status && { status }),
    params: parametersOf(route, types, problems),
    ...(body && { body }),
    ...(query && { query }),
    ...(result && { result }),
    ...(resultOptional && { resultOptional }),
    wire: { ...described?.wire, ...route.wire, ...annotation.wire },
  };
  return { route, operation, isNew: !previous };
}

function named(shape: Shape | undefined, name: string, types: Types): Shape | undefined {
  const isPlain = !shape || shape.kind === "ref" || shape.kind === "unknown";
  return isPlain ? shape : define(name, shape, types);
}

/** Adds a type under the wanted name, or a numbered one when that is taken. */
export function define(wanted: string, shape: Shape, types: Types): Shape {
  let name = wanted;
  for (let number = 2; Object.hasOwn(types, name); number++) name = `${wanted}${number}`;
  const { nullable: _belongsToTheUse, ...definition } = structuredClone(shape);
  types[name] = definition;
  return { kind: "ref", name };
}

const PATH_KINDS = new Set<Shape["kind"] | undefined>([
  "id",
  "string",
  "integer",
  "enum",
  "literal",
]);

/** Where no stated type can go in a path, the parameter's name decides. */
function parametersOf(route: AnnotatedRoute, types: Types, problems: Problem[]): Parameter[] {
  const names = placeholdersOf(route.path);
  const stated = route.annotation.params ?? {};
  const fitsPath = (shape: Shape | undefined): boolean =>
    !shape?.nullable && PATH_KINDS.has(resolve(shape, types)?.kind);
  for (const [name, shape] of Object.entries(stated)) {
    const place = `${annotationPlace(route)} params`;
    if (!names.includes(name)) problems.push(stale(place, `the path has no {${name}}`));
    else if (!fitsPath(shape))
      problems.push(stale(place, `${name} has no type that fits in a path`));
  }
  return names.map((name, at) => {
    const shape = [stated[name], route.params?.[at]].find(fitsPath);
    return {
      name,
      shape: structuredClone(shape) ?? { kind: name.endsWith("_id") ? "id" : "string" },
    };
  });
}
