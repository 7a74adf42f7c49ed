import type { Proof } from "./pause-scopes.ts";
import type { LimitedRoute, Outcome } from "./protocol.ts";

/** What was wrong with an attempt. */
export type Fault =
  /** No connection could be made. */
  | "unreachable"
  /** A reset, a timeout or a 5xx. */
  | "failed"
  /** A 429 from Cloudflare, which named a wait or did not. */
  | "blocked"
  | "blocked_untimed"
  | "global_limit"
  /** A 429 that the bucket's headers do not explain. */
  | "hidden_limit"
  /** A 429 from an empty bucket. */
  | "bucket_limit"
  | "unauthorized"
  | "dead_webhook";

export function faultOf(route: LimitedRoute, outcome: Outcome): Fault | undefined {
  if (outcome.type === "throttled") {
    const { cloudflare, scope, counters } = outcome;
    if (cloudflare) return cloudflare === "timed" ? "blocked" : "blocked_untimed";
    if (scope === "global") return "global_limit";
    const isHidden = scope === "shared" || counters?.remaining || route.sublimit !== undefined;
    return isHidden ? "hidden_limit" : "bucket_limit";
  }
  if (outcome.type !== "rejected" && outcome.failed) return "failed";
  if (route.credential === undefined) return undefined;
  const isRefused =
    outcome.type === "rejected" ? outcome.status === 401 : route.webhook && outcome.gone;
  if (!isRefused) return undefined;
  return route.webhook ? "dead_webhook" : "unauthorized";
}

/** The wait that an answer names, for its fault's rule. */
export function namedWaitMs(outcome: Outcome): number {
  return outcome.type === "throttled" ? outcome.retryAfterMs : 0;
}

/** What an attempt shows in spite of its fault. Even a refusal shows that Discord can be reached. */
export function proofOf(fault: Fault | undefined): Proof | undefined {
  if (fault === "unreachable" || fault === "failed") return undefined;
  if (fault === "blocked" || fault === "blocked_untimed") return "reachable";
  return fault ? "not_blocked" : "success";
}
