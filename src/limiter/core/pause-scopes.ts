import type { LimitedRoute } from "./protocol.ts";
import type { PauseScope } from "./store-protocol.ts";

/**
 * The scopes whose calls are moved into the pause. A paused bucket or identity keeps its calls
 * where they are, since nothing else waits there and moving a backlog takes time.
 */
export const QUEUEING_SCOPES: readonly PauseScope[] = [
  "resource",
  "credential_route",
  "credential",
  "path",
  "callbacks",
  "host",
  "route_outage",
  "host_outage",
];

export function isOutage(scope: PauseScope | undefined): boolean {
  return scope === "route_outage" || scope === "host_outage";
}

/** Calls with the same key are paused together. Undefined where the scope cannot cover this call. */
export function pauseKey(scope: PauseScope, route: LimitedRoute): string | undefined {
  const subject = subjectOf(scope, route);
  return subject === undefined ? undefined : `${scope} ${subject}`;
}

export function subjectOf(scope: PauseScope, route: LimitedRoute): string | undefined {
  const { key, identity, major, credential, callback } = route;
  switch (scope) {
    case "resource": {
      const resource = route.sublimit ?? route.resource;
      return resource === undefined ? undefined : `${key}\n${resource}\n${identity}\n${major}`;
    }
    case "bucket":
      return `${identity ?? ""}:${route.family ?? key}:${major}`;
    case "identity":
      return identity ?? "";
    case "credential_route":
      return credential && `${credential} ${key}`;
    case "credential":
      return credential;
    case "path":
      return callback ? undefined : (route.path ?? key);
    case "callbacks":
      return callback ? "" : undefined;
    case "host":
      return "";
    case "route_outage":
      return callback ? undefined : key;
    case "host_outage":
      return callback ? undefined : "";
  }
}
