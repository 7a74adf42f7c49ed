import { isReservedResource } from "../../src/route-index/reserved-names.ts";
import { placeholdersOf, segmentsOf, type IndexEntry } from "../../src/route-index/route-index.ts";
import type { Schemas, Shape, Signature } from "../../src/route-index/schemas.ts";
import { camelCase, pascalCase } from "../../src/route-index/words.ts";

const VERBS = { GET: "get", POST: "create", PUT: "set", PATCH: "update", DELETE: "delete" };

/**
 * Two names for a route that `schemas.json` lacks. `GET /guilds/{guild_id}/gizmos/{gizmo_id}` is
 * `guilds.getGizmo`, or where that is ambiguous, `guilds.getByGuildIdGizmosByGizmoId`.
 */
export function deriveNames({ method, path }: Pick<IndexEntry, "method" | "path">): {
  short: string;
  long: string;
} {
  const segments = segmentsOf(path);
  const isParameter = (index: number): boolean => segments[index]?.startsWith("{") ?? false;
  const head = segments.findIndex((_, index) => !isParameter(index));

  let resource = camelCase(segments[head] ?? "");
  if (!/^[a-z]/.test(resource)) resource = `api${resource}`;
  if (isReservedResource(resource)) resource += "Api";

  let short = "";
  let long = "";
  for (const [index, segment] of segments.entries()) {
    if (index === head) continue;
    const word = pascalCase(segment);
    long += isParameter(index) ? `By${word}` : word;
    if (!isParameter(index)) short += isParameter(index + 1) ? singular(word) : word;
  }
  const verb = method === "GET" && segments.length === 1 && head === 0 ? "list" : VERBS[method];
  return { short: `${resource}.${verb}${short}`, long: `${resource}.${verb}${long}` };
}

function singular(word: string): string {
  return word.replace(/ies$/, "y").replace(/(?<![su])s$/, "");
}

/** The shape of each parameter name that known routes agree on, such as `rule_id`. */
export function usualParameters(schemas: Schemas): Map<string, Shape> {
  const usual = new Map<string, Shape>();
  const disputed = new Set<string>();
  for (const { name, shape } of Object.values(schemas.operations).flatMap((each) => each.params)) {
    const earlier = usual.get(name) ?? shape;
    if (shape.kind !== "id" || earlier.kind !== "id" || earlier.of !== shape.of) disputed.add(name);
    usual.set(name, shape);
  }
  for (const name of disputed) usual.delete(name);
  return usual;
}

/** Typed path parameters, and `unknown` for what an index cannot say. */
export function deriveSignature(
  entry: IndexEntry,
  name: string,
  usual: ReadonlyMap<string, Shape>,
): Signature {
  const hasBody = entry.method !== "GET" && entry.method !== "DELETE";
  return {
    name,
    params: placeholdersOf(entry.path).map((param) => ({
      name: param,
      shape:
        usual.get(param) ??
        (param.endsWith("_id") ? { kind: "id", of: param.slice(0, -3) } : { kind: "string" }),
    })),
    ...(hasBody && { body: { kind: "unknown" }, bodyOptional: true }),
    result: { kind: "unknown" },
  };
}
