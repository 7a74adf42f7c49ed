import type { Endpoint, Route, RequestSpec } from "./endpoint.ts";

export type ParamKind = "snowflake" | "token" | "emoji" | "text";

/** What follows from an endpoint's facts, worked out at its first call. */
export interface CompiledEndpoint {
  readonly route: Route;
  readonly wire: RequestSpec;
  /** The method and template. */
  readonly key: string;
  /** The template's text around its parameters: one more than there are of those. */
  readonly literals: readonly string[];
  readonly names: readonly string[];
  readonly kinds: readonly ParamKind[];
  /** Indexes into the parameters, -1 for none. */
  readonly tokenAt: number;
  readonly majorAt: number;
  readonly isCallback: boolean;
  readonly idempotent: boolean;
}

const cache = new WeakMap<Endpoint, CompiledEndpoint>();

export function compile(endpoint: Endpoint): CompiledEndpoint {
  let compiled = cache.get(endpoint);
  if (!compiled) cache.set(endpoint, (compiled = compileOnce(endpoint)));
  return compiled;
}

function compileOnce({ route, wire = {} }: Endpoint): CompiledEndpoint {
  const { method, path } = route;
  const pieces = path.split(/[{}]/);
  const names = pieces.filter((_, at) => at % 2);
  const kinds = names.map((name) => wire.params?.[name] ?? kindOf(name));
  const isCallback = path.startsWith("/interactions/");
  return {
    route,
    wire,
    key: `${method} ${path}`,
    literals: pieces.filter((_, at) => at % 2 === 0),
    names,
    kinds,
    tokenAt: kinds.indexOf("token"),
    // With one counter for all callbacks, each would wait for the answer to another.
    majorAt: isCallback ? 0 : names.indexOf(route.major?.split("+")[0] ?? ""),
    isCallback,
    idempotent: wire.idempotent ?? (method !== "POST" && method !== "PATCH"),
  };
}

function kindOf(name: string): ParamKind {
  if (name.endsWith("_id")) return "snowflake";
  if (name.endsWith("token")) return "token";
  return name.startsWith("emoji") ? "emoji" : "text";
}
