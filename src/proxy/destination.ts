import { DEFAULT_BASE_URL } from "../client/create-client.ts";

export const BASE_PATH = new URL(DEFAULT_BASE_URL).pathname;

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
