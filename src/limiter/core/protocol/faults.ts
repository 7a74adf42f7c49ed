import type { LimitedRoute, Outcome } from "./protocol.ts";

/** A 429 of Discord's that the bucket's headers do not explain. */
export function isHiddenLimit({ sublimit }: LimitedRoute, outcome: Outcome): boolean {
  if (outcome.type !== "throttled" || outcome.scope === "global") return false;
  return outcome.scope === "shared" || !!outcome.counters?.remaining || sublimit !== undefined;
}

/** The token is not accepted, or its webhook is gone. */
export function refusesCredential(route: LimitedRoute, outcome: Outcome): boolean {
  if (route.credential === undefined || outcome.type === "throttled") return false;
  return outcome.type === "rejected" ? outcome.status === 401 : !!(route.webhook && outcome.gone);
}
