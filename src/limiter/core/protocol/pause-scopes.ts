import type { LimitedRoute } from "./protocol.ts";

/** What shows that a pause may end: any answer from Discord itself, or only a success. */
type Proof = "not_blocked" | "success";

interface Scope {
  /** Calls with the same subject are paused together. Undefined where it cannot cover this call. */
  subject(route: LimitedRoute): string | undefined;
  /** With none, only time ends it. */
  readonly endsAt: Proof | undefined;
  /** Its calls stay where they are, since nothing else waits there and moving a backlog takes time. */
  readonly inPlace?: true;
}

/** Everything that a pause can cover. */
const SCOPES = {
  /** One message, member or invite on one route, or a channel's renames. */
  resource: {
    subject({ key, identity, major, sublimit, resource }) {
      const name = sublimit ?? resource;
      return name === undefined ? undefined : `${key}\n${name}\n${identity}\n${major}`;
    },
    endsAt: "success",
  },
  bucket: {
    subject: ({ key, identity = "", family, major }) => `${identity}:${family ?? key}:${major}`,
    endsAt: "success",
    inPlace: true,
  },
  identity: { subject: ({ identity = "" }) => identity, endsAt: undefined, inPlace: true },
  credential_route: {
    subject: ({ key, credential }) => credential && `${credential} ${key}`,
    endsAt: "success",
  },
  credential: { subject: ({ credential }) => credential, endsAt: "success" },
  /** A path template, for all methods and identities. */
  path: {
    subject: ({ key, path, callback }) => (callback ? undefined : (path ?? key)),
    endsAt: "not_blocked",
  },
  callbacks: { subject: ({ callback }) => (callback ? "" : undefined), endsAt: "not_blocked" },
  host: { subject: () => "", endsAt: "not_blocked" },
} satisfies Record<string, Scope>;

export type PauseScope = keyof typeof SCOPES;

function scopesWhere(matches: (scope: Scope) => boolean): readonly PauseScope[] {
  return (Object.keys(SCOPES) as PauseScope[]).filter((name) => matches(SCOPES[name]));
}

/** The scopes whose calls are moved into the pause. */
export const QUEUEING_SCOPES = scopesWhere(({ inPlace }) => !inPlace);

export const SCOPES_ENDED_BY: Record<Proof, readonly PauseScope[]> = {
  not_blocked: scopesWhere(({ endsAt }) => endsAt === "not_blocked"),
  success: scopesWhere(({ endsAt }) => endsAt !== undefined),
};

export function subjectOf(scope: PauseScope, route: LimitedRoute): string | undefined {
  return SCOPES[scope].subject(route);
}

export function pauseKey(scope: PauseScope, route: LimitedRoute): string | undefined {
  const subject = subjectOf(scope, route);
  return subject === undefined ? undefined : `${scope} ${subject}`;
}
