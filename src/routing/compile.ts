import type { Endpoint, ParamKind, RequestSpec, Route } from "./endpoint.ts";
import { majorPositions } from "./major.ts";
import { splitTemplate, type Template } from "./template.ts";

/** An endpoint's facts in the form that a call reads, worked out at its first call. */
export interface CompiledEndpoint extends Template {
  readonly route: Route;
  readonly wire: RequestSpec;
  readonly needs: string | undefined;
  /** The method and template. */
  readonly key: string;
  readonly kinds: readonly ParamKind[];
  /** The positions of the parameters whose values pick the limiter's counter. */
  readonly majors: readonly number[];
  /** Its position among the parameters, -1 for none. */
  readonly tokenAt: number;
  readonly isCallback: boolean;
  /** The path's token is sure to be an interaction's. A webhook's function can be given one too. */
  readonly isInteraction: boolean;
  readonly idempotent: boolean;
  readonly owesResult: boolean;
  readonly resultWith: string | undefined;
  readonly optionNamesInBody: readonly string[] | "any";
}

const cache = new WeakMap<Endpoint, CompiledEndpoint>();

export function compile(endpoint: Endpoint): CompiledEndpoint {
  return cache.getOrInsertComputed(endpoint, compileOnce);
}

function compileOnce(endpoint: Endpoint): CompiledEndpoint {
  const { route, wire = {}, kinds, interaction } = endpoint;
  const isCallback = interaction === "callback";
  // With one counter for all callbacks, each would wait for the answer to another.
  const majors = isCallback ? [0] : majorPositions(route);
  return {
    route,
    wire,
    needs: endpoint.needs,
    key: `${route.method} ${route.path}`,
    ...splitTemplate(route.path),
    kinds,
    majors,
    tokenAt: kinds.indexOf("token"),
    isCallback,
    isInteraction: !!interaction,
    idempotent: endpoint.idempotent,
    owesResult: endpoint.owesResult,
    resultWith: endpoint.resultWith,
    optionNamesInBody: endpoint.optionNamesInBody ?? [],
  };
}
