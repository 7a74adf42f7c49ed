import type { LimitedRoute } from "./protocol.ts";

/**
 * Everything that a pause can cover. Calls with the same subject are paused together, and a call
 * with none cannot be covered.
 */
const SUBJECTS = {
  /** One message, member or invite on one route, or a channel's renames. */
  resource({ key, identity, major, sublimit, resource }) {
    const name = sublimit ?? resource;
    return name === undefined ? undefined : `${key}\n${name}\n${identity}\n${major}`;
  },
  bucket: ({ key, identity = "", family, major }) => `${identity}:${family ?? key}:${major}`,
  identity: ({ identity = "" }) => identity,
  credential_route: ({ key, credential }) => credential && `${credential} ${key}`,
  credential: ({ credential }) => credential,
  /** A path template, for all methods and identities. */
  path: ({ key, path, callback }) => (callback ? undefined : (path ?? key)),
  callbacks: ({ callback }) => (callback ? "" : undefined),
  host: () => "",
} satisfies Record<string, (route: LimitedRoute) => string | undefined>;

export type PauseScope = keyof typeof SUBJECTS;

/** Cloudflare's pauses, which any answer from Discord itself speaks against. */
export const BLOCKED_SCOPES = ["path", "callbacks", "host"] as const;
/** Their calls are moved into the pause. A bucket's or an identity's stay where they are. */
export const QUEUEING_SCOPES = [
  "resource",
  "credential_route",
  "credential",
  ...BLOCKED_SCOPES,
] as const;
/** Only time ends an identity's pause. */
export const ENDED_BY_SUCCESS = ["bucket", ...QUEUEING_SCOPES] as const;

export function subjectOf(scope: PauseScope, route: LimitedRoute): string | undefined {
  return SUBJECTS[scope](route);
}

export function pauseKey(scope: PauseScope, route: LimitedRoute): string | undefined {
  const subject = subjectOf(scope, route);
  return subject === undefined ? undefined : `${scope} ${subject}`;
}
