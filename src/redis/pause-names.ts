import { subjectOf } from "../limiter/core/pause-scopes.ts";
import type { LimitedRoute } from "../limiter/core/protocol.ts";
import type { PauseScope } from "../limiter/core/store-protocol.ts";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];

/** The word that starts each shared scope's name in the record. These are part of format v1. */
const PREFIXES: Partial<Record<PauseScope, string>> = {
  credential: "credential",
  credential_route: "unauthorized",
  host: "hold",
  path: "hold",
  identity: "freeze",
  bucket: "bucket",
  resource: "hold",
};

export const SHARED_SCOPES = Object.keys(PREFIXES) as PauseScope[];

/** The name under which a call on this route finds a pause. Undefined where it has no such scope. */
export function pauseName(
  scope: PauseScope,
  route: LimitedRoute,
  bucket: string,
): string | undefined {
  const subject =
    scope === "bucket" ? bucket : scope === "path" ? route.key : subjectOf(scope, route);
  return PREFIXES[scope] && subject !== undefined ? `${PREFIXES[scope]} ${subject}` : undefined;
}

/** The record holds a blocked path by route, so each method gets an entry. */
export function namesToWrite(scope: PauseScope, route: LimitedRoute, bucket: string): string[] {
  const keys =
    scope === "path" && route.path ? METHODS.map((method) => `${method} ${route.path}`) : [];
  return [...new Set([route.key, ...keys])].flatMap(
    (key) => pauseName(scope, { ...route, key }, bucket) ?? [],
  );
}
