import { operationKey, type Schemas, type Shape } from "../../../src/route-index/schemas.ts";
import { typeStemOf } from "../model/names.ts";
import type { Problem } from "../model/problem.ts";
import { reachable, resolve, type Types } from "../model/shapes.ts";
import type { SourceRoute } from "../model/source-route.ts";
import { mergeShape } from "./merge-shapes.ts";
import type { Spec } from "./openapi.ts";

/** Adds a file's types and routes to `known`, in place. */
export function mergeSpec(known: Spec, added: Spec, operations: Schemas["operations"]): void {
  const { types } = known;
  for (const [name, shape] of Object.entries(added.types)) {
    const old = types[name];
    if (old) mergeShape(old, shape, types);
    else types[name] = shape;
  }
  const routes = new Map(known.routes.map((route) => [operationKey(route), route]));
  for (const route of added.routes) {
    const key = operationKey(route);
    const old = routes.get(key);
    if (old) mergeRoute(old, route, typeStemOf(operations[key]?.name ?? ""), types);
    else known.routes.push(route);
  }
}

/** What the file leaves out of a route stays as it was. */
function mergeRoute(known: SourceRoute, next: SourceRoute, stem: string, types: Types): void {
  for (const part of ["body", "query", "result"] as const) {
    const [old, shape] = [known[part], next[part]];
    // What the spec writes out in a route was named after its function, and keeps that name.
    const isInline = shape?.kind !== "ref" && old?.kind === "ref" && old.name.startsWith(stem);
    const target = isInline && part === "body" ? types[old.name] : old;
    if (target && shape) mergeShape(target, shape, types);
    else known[part] ??= shape;
  }
  known.source = next.source;
  known.place = next.place;
  known.deprecated ||= next.deprecated;
  known.sometimesEmpty ||= next.sometimesEmpty === true;
  known.wire = { ...known.wire, ...next.wire };
  if (next.uploads) known.uploads = next.uploads;
  if (next.auth.length > 0) known.auth = next.auth;
}

/**
 * Finds each schema that a new route means as its own, but whose name a known type has. Merged,
 * it would promise fields that the route never sends. One that only leaves fields out is no clash.
 */
export function findTypeClashes(known: Spec, added: Spec, file: string): Problem[] {
  const keys = new Set(known.routes.map(operationKey));
  const usedBy = (isKnown: boolean): Set<string> =>
    reachable(
      added.routes
        .filter((route) => keys.has(operationKey(route)) === isKnown)
        .flatMap(({ body, query, result }) => [body, query, result]),
      added.types,
    );
  const usedByKnown = usedBy(true);
  return [...usedBy(false)]
    .filter((name) => !usedByKnown.has(name))
    .filter((name) => isAnother(resolve(known.types[name], known.types), added.types[name]))
    .map((name) => ({
      kind: "invalid",
      place: `${file} #/components/schemas/${name}`,
      cause: `its name clashes with routecord's type ${name}, which is something else. Rename it, or remove it to use routecord's`,
      fix: "Rename the schema.",
    }));
}

function isAnother(known: Shape | undefined, next: Shape | undefined): boolean {
  if (!known || !next || next.kind === "ref" || next.kind === "unknown") return false;
  if (known.kind !== "object" || next.kind !== "object") return known.kind !== next.kind;
  return (
    Object.entries(known.fields).some(
      ([name, { optional }]) => !optional && !(name in next.fields),
    ) && Object.keys(next.fields).some((name) => !(name in known.fields))
  );
}
