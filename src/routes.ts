import { endpoints } from "../generated/endpoints.ts";
import { fingerprint } from "./limiter/fingerprint.ts";
import type { Route } from "./routing/endpoint.ts";
import { barePath, matchUrl, matchOrInfer } from "./routing/match.ts";

export type { Route };

/** Every route of the index, once. */
export const routes: readonly Route[] = endpoints
  .map(({ route }) => route)
  .filter((route) => !route.aliasOf);

/** The route of a request. The origin, `/api`, the version and the query may each be left out. */
export function match(method: string, url: string | URL): Route | undefined {
  return matchUrl(endpoints, method, String(url))?.route;
}

/** The value of a route's major parameter in a URL: `id/token` for a webhook's two, `""` for none. */
export function majorValue(route: Pick<Route, "path" | "major">, url: string | URL): string {
  if (!route.major) return "";
  const template = route.path.split("/");
  const segments = barePath(String(url)).split("/");
  if (segments.length !== template.length) return "";
  return route.major
    .split("+")
    .map((name) => segments[template.indexOf(`{${name}}`)] ?? "")
    .join("/");
}

/**
 * A key that groups requests, for any path, as in `GET /channels/123/messages/:id`. The major id
 * stays, a major token becomes its fingerprint, and every other parameter is masked.
 */
export function routeKey(method: string, url: string | URL): string {
  const { endpoint, params } = matchOrInfer(endpoints, method, barePath(String(url)));
  const { route } = endpoint;
  const majors = route.major?.split("+") ?? [];
  let at = 0;
  const path = route.path.replace(/\{([^}]*)\}/g, (_, name: string) => {
    const value = params[at++] as string;
    if (majors.includes(name)) return name.endsWith("token") ? fingerprint(value) : value;
    return name.endsWith("_id") ? ":id" : `:${name}`;
  });
  return `${route.method} ${path}`;
}
