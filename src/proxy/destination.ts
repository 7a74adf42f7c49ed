import { endpoints } from "../../generated/endpoints.ts";
import { DEFAULT_BASE_URL } from "../client/create-client.ts";
import { barePath, matchOrInfer } from "../routing/match.ts";
import { compile } from "../routing/compile.ts";
import { encodeText } from "../helpers/url-text.ts";
import { fillPath, type ResolvedPath } from "../routing/path.ts";

/** A request's route, for the limiter. */
export interface Located extends ResolvedPath {
  readonly indexed: boolean;
}

export const BASE_PATH = new URL(DEFAULT_BASE_URL).pathname;

const INDEXED = new Set(endpoints);
/** Servers tidy these away, some after decoding, so the route served is not the one counted. */
const MISLEADING = /\/\/|[\\#]|(?:\/|%2f|%5c)(?:\.|%2e){1,2}(?:$|\/|%2f|%5c)/i;

/**
 * The path and query to send upstream, or `undefined` for a request target that must not go there.
 * A whole URL passes only if it names the upstream: a request meant for another host may hold that
 * host's secrets.
 */
export function upstreamPath(requestTarget: string, upstreamHost: string): string | undefined {
  let url = requestTarget;
  if (url[0] !== "/") {
    const [, host, rest = ""] = /^https?:\/\/([^/]+)(\/.*)$/i.exec(url) ?? [];
    if (host?.toLowerCase() !== upstreamHost) return undefined;
    url = rest;
  }
  const queryAt = url.indexOf("?");
  if (MISLEADING.test(queryAt < 0 ? url : url.slice(0, queryAt))) return undefined;
  if (url.startsWith("/api/")) return url;
  return (/^\/v\d+\//.test(url) ? "/api" : BASE_PATH) + url;
}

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
