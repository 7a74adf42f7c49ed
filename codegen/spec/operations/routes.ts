import type { Annotations, RouteAnnotation } from "../../../src/route-index/annotations.ts";
import { InputError } from "../../../src/route-index/input-error.ts";
import { parseRouteIndex } from "../../../src/route-index/route-index.ts";
import { operationKey } from "../../../src/route-index/schemas.ts";
import type { AuthKind, Method } from "../../../src/routing/endpoint.ts";
import { deriveNames } from "../../generate/derive.ts";
import type { Output } from "../model/output.ts";
import { stale, type Problem } from "../model/problem.ts";
import { routeLabel, type SourceRoute } from "../model/source-route.ts";
import type { UnofficialSource } from "../model/unofficial-source.ts";

export interface AnnotatedRoute extends SourceRoute {
  annotation: RouteAnnotation;
  functionName: string;
  major: string | undefined;
}

export function annotationPlace(route: { method: string; path: string }): string {
  return `annotations.json routes "${routeLabel(route)}"`;
}

/** Every route of the sources and the annotations, once, sorted by path and then method. */
export function gatherRoutes(
  official: SourceRoute[],
  unofficial: UnofficialSource["routes"],
  annotations: Annotations,
  previous: Output | undefined,
  problems: Problem[],
): AnnotatedRoute[] {
  const found = new Map<string, SourceRoute>();
  const candidates = [
    ...official,
    ...unofficial.map((route): SourceRoute => ({ ...route, source: "userdoccers" })),
  ];
  for (const route of candidates) {
    const auth: AuthKind[] = route.auth.length > 0 ? route.auth : ["bot"];
    found.getOrInsert(operationKey(route), { ...route, auth });
  }

  const known = new Map<string, AnnotatedRoute>();
  const taken = new Set([
    ...Object.values(annotations.routes).map((annotation) => annotation.function),
    ...Object.values(previous?.schemas.operations ?? {}).map(({ name }) => name),
  ]);
  const nameOf = (route: SourceRoute): string => {
    const earlier = previous?.schemas.operations[operationKey(route)];
    if (earlier) return earlier.name;
    const { short, long } = deriveNames(route);
    const name = taken.has(short) ? long : short;
    taken.add(name);
    return name;
  };
  for (const [label, annotation] of Object.entries(annotations.routes)) {
    const [method, path] = label.split(" ") as [Method, string];
    const key = operationKey({ method, path });
    const place = annotationPlace({ method, path });
    const sourced = found.get(key);
    const route =
      sourced ?? (annotation.add && { ...undescribed(method, path, place), ...annotation.add });
    if (known.has(key)) {
      problems.push({
        kind: "upkeep",
        place,
        cause: "this route is annotated twice",
        fix: "Merge the two entries.",
      });
    } else if (route) {
      if (sourced && annotation.add)
        problems.push(stale(`${place} add`, `${sourced.place} now has the route`));
      // Our spelling of the parameters wins, so that a source renaming one changes no signature.
      known.set(key, {
        ...route,
        path,
        annotation,
        major: majorOf(path),
        functionName: annotation.function ?? nameOf(route),
      });
    } else {
      problems.push(stale(place, "neither source has this route"));
    }
  }

  const indexed = new Map(previous?.index.map((entry) => [operationKey(entry), entry.path]));
  for (const [key, route] of found) {
    if (known.has(key)) continue;
    const path = indexed.get(key) ?? route.path;
    const functionName = nameOf(route);
    if (!indexed.has(key)) {
      problems.push({
        kind: "upkeep",
        place: route.place,
        cause: `${routeLabel(route)} is not in the index, and no annotation explains it`,
        fix: `Add to "routes" in annotations.json: "${routeLabel(route)}": { "function": "${functionName}" }`,
      });
    }
    known.set(key, { ...route, path, annotation: {}, major: majorOf(path), functionName });
  }
  return [...known.values()].filter((route) => fitsAnIndex(route, problems)).sort(byPathThenMethod);
}

/** Only the resource that a path starts with is major, and a webhook's token when one follows. */
function majorOf(path: string): string | undefined {
  const match =
    /^\/(?:(?:channels|guilds)\/\{([^}]+)\}|webhooks\/\{([^}]+)\}(?:\/\{([^}]+)\})?)/.exec(path);
  return match?.slice(1).filter(Boolean).join("+");
}

/** An added route takes and gives `unknown` until a correction says what its types are. */
function undescribed(
  method: Method,
  path: string,
  place: string,
): Pick<SourceRoute, "method" | "path" | "place" | "body" | "result"> {
  const hasBody = method !== "GET" && method !== "DELETE";
  return {
    method,
    path,
    place,
    ...(hasBody && { body: { kind: "unknown" } }),
    result: { kind: "unknown" },
  };
}

function fitsAnIndex({ method, path, place }: SourceRoute, problems: Problem[]): boolean {
  try {
    parseRouteIndex(JSON.stringify([{ method, path }]), "index.json");
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.push({
      kind: "invalid",
      place,
      cause: error.message.replace(/^.*?\): /, ""),
      fix: "Correct the path, or widen src/route-index/route-index.ts.",
    });
    return false;
  }
}

function byPathThenMethod(a: SourceRoute, b: SourceRoute): number {
  if (a.path !== b.path) return a.path < b.path ? -1 : 1;
  return a.method < b.method ? -1 : 1;
}
