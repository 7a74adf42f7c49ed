import { endpoints } from "../generated/endpoints.ts";
import { encodeText } from "./helpers/url-text.ts";
import { compile } from "./routing/compile.ts";
import { barePath, matchOrInfer } from "./routing/match.ts";
import { fillPath, type ResolvedPath } from "./routing/path.ts";

/** A request's route, for the limiter. */
export interface Located extends ResolvedPath {
  readonly indexed: boolean;
}

const INDEXED = new Set(endpoints);

/** Refuses no value, as a client would: that is for Discord to judge. */
export function locate(method: string, url: string): Located {
  const path = barePath(url);
  const { endpoint, params } = matchOrInfer(endpoints, method === "HEAD" ? "GET" : method, path);
  const compiled = compile(endpoint);
  // Spelt anew, so that clients which encode differently still share counters and lanes.
  const values = params.map((value, at) =>
    compiled.kinds[at] === "snowflake" && INDEXED.has(endpoint) ? value : encodeText(value),
  );
  return {
    compiled,
    values,
    path: fillPath(compiled, values, values.length) + compiled.literals.at(-1),
    indexed: INDEXED.has(endpoint),
  };
}
