import { endpoints } from "../generated/endpoints.ts";
import type { Route } from "./routing/endpoint.ts";
import { majorOf, majorPositions, maskTokens } from "./routing/major.ts";
import { barePath, matchOrInfer, matchUrl, paramsIn } from "./routing/match.ts";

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
  const segments = barePath(String(url)).split("/");
  if (segments.length !== route.path.split("/").length) return "";
  return majorOf(majorPositions(route), paramsIn(route.path, segments));
}

/**
 * A key that groups requests, for any path, as in `GET /channels/123/messages/:id`. The major id
 * stays, a major token becomes its fingerprint, and every other parameter is masked.
 */
export function routeKey(method: string, url: string | URL): string {
  const { endpoint, params } = matchOrInfer(endpoints, method, barePath(String(url)));
  const { route, kinds } = endpoint;
  const majors = majorPositions(route);
  const values = maskTokens(kinds, params);
  let at = -1;
  const path = route.path.replace(/\{([^}]*)\}/g, (_, name: string) =>
    majors.includes(++at) ? (values[at] as string) : `:${name.replace(/.*_id$/, "id")}`,
  );
  return `${route.method} ${path}`;
}
