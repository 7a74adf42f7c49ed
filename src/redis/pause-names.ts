// The names of pauses in the shared record. They are part of format v1, so never change one.
import { type PauseScope, subjectOf } from "../limiter/core/protocol/pause-scopes.ts";
import type { LimitedRoute } from "../limiter/core/protocol/protocol.ts";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];

const PREFIXES: Partial<Record<PauseScope, string>> = {
  credential: "credential",
  credential_route: "unauthorized",
  host: "hold",
  callbacks: "callbacks",
  path: "hold",
  identity: "freeze",
  bucket: "bucket",
  resource: "hold",
};

/** A webhook's credential is its id and its token's fingerprint. */
const WEBHOOK_CREDENTIAL = /^credential .*\//;

const SHARED_SCOPES = Object.keys(PREFIXES) as PauseScope[];
const CALLBACK_SCOPES: readonly PauseScope[] = ["host", "callbacks"];

/** Answers in different processes add up to these pauses, and a success in any outdates them. */
export const WIDENED_SCOPES: readonly PauseScope[] = [
  "credential",
  "credential_route",
  "host",
  "callbacks",
];

/** Any success proves a token good. Other pauses run their time, and then each process probes. */
export function endsAtSuccess(name: string): boolean {
  return /^(?:credential |unauthorized )/.test(name) && !WEBHOOK_CREDENTIAL.test(name);
}

/** The scopes in which other processes can pause calls on this route. */
export function sharedScopesOf(route: LimitedRoute): readonly PauseScope[] {
  return route.callback ? CALLBACK_SCOPES : SHARED_SCOPES;
}

/** Every name of the pause that would cover this route. None where it has no such scope. */
export function pauseNames(scope: PauseScope, route: LimitedRoute, bucket = ""): string[] {
  const subject = scope === "bucket" ? bucket : subjectOf(scope, route);
  if (subject === undefined || !sharedScopesOf(route).includes(scope)) return [];
  // The record holds a blocked path by route, so each method has an entry.
  const subjects = scope === "path" ? routeKeysOnPath(route) : [subject];
  return subjects.map((each) => `${PREFIXES[scope]} ${each}`);
}

function routeKeysOnPath({ key, path }: LimitedRoute): string[] {
  return [...new Set([key, ...(path ? METHODS.map((method) => `${method} ${path}`) : [])])];
}

/** Says that some resources of this route are paused, each under a key of its own. */
export const resourcesName = (route: LimitedRoute): string => `resources ${route.key}`;

/** Says that a success has ended this pause, for the processes that are sitting through it. */
export const endedName = (name: string): string => `ended ${name}`;

/** A bot can have thousands of these: one for each bucket, channel, webhook or user's token. */
export function isNarrow(name: string): boolean {
  const narrow = /^(?:bucket |hold .*\n|unauthorized |freeze bearer:|ended )/;
  return narrow.test(name) || WEBHOOK_CREDENTIAL.test(name);
}
