import type { Endpoint, ParamKind, RequestSpec, Route } from "./endpoint.ts";
import { splitTemplate } from "./template.ts";

/**
 * The facts that a route's method, path and parameter names imply. Only a path that the index lacks
 * is sent on these alone: the generator starts from them, and adds what the schemas say.
 * `known` gives the kinds of parameters whose names mislead.
 */
export function inferEndpoint(
  route: Route,
  wire?: RequestSpec,
  known: Readonly<Record<string, ParamKind>> = {},
): Endpoint {
  const { method, path } = route;
  const stated = new Map(Object.entries({ ...known, ...wire?.params }));
  return {
    route,
    kinds: splitTemplate(path).names.map((name) => stated.get(name) ?? kindOf(name)),
    idempotent: wire?.idempotent ?? (method !== "POST" && method !== "PATCH"),
    // With no schema, neither can be ruled out.
    owesResult: true,
    optionNamesInBody: "any",
    ...(path.startsWith("/interactions/") && { interaction: "callback" }),
    ...(wire && { wire }),
  };
}

/** The kind that a parameter's name implies. */
export function kindOf(name: string): ParamKind {
  if (name.endsWith("_id")) return "snowflake";
  if (name.endsWith("token")) return "token";
  if (name.endsWith("filename")) return "filename";
  return name.startsWith("emoji") ? "emoji" : "text";
}
