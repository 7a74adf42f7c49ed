// What a client and `routecord proxy` say to each other, so that a wait in the proxy's queue is
// not mistaken for an attempt that Discord never answered.
import { NetworkError } from "../../errors/errors.ts";
import type { PreparedRequest } from "../calls/prepared-request.ts";
import type { Answered, AttemptResult } from "../responses/attempt-result.ts";

/** How long the proxy may queue a request before it hands it back. The proxy echoes it. */
export const MAX_QUEUE_HEADER = "routecord-max-queue-ms";
/** With the value `false`, the proxy merges the request with no other. */
export const MERGE_HEADER = "routecord-merge";
/** On each answer that the proxy made itself: the cause, in one word. */
export const PROXY_ERROR_HEADER = "routecord-proxy-error";

/** The proxy gives these only where no write that is unsafe to repeat has reached Discord. */
const NOT_APPLIED = /^(upstream_failed|upstream_timeout|shutting_down|store_failed)$/;

/** Short enough to leave time for an answer, before the client knows that there is a proxy. */
export function maxQueueMs(timeoutMs: number): number {
  return Math.ceil(timeoutMs / 3);
}

/** Any answer but the proxy's own is returned as it is. */
export function readProxyAnswer(request: PreparedRequest, attempt: Answered): AttemptResult {
  const why = attempt.response.headers.get(PROXY_ERROR_HEADER);
  if (!why) return attempt;
  if (why === "still_queued" || why === "rate_limited") {
    return { ...attempt, reach: "unsent", handedBack: "queue" };
  }
  if (why === "outage") {
    return {
      reach: "unsent",
      handedBack: "outage",
      sentAtMs: attempt.sentAtMs,
      durationMs: attempt.durationMs,
      // The proxy itself answers, so this speaks against the route, as a 5xx does.
      outcome: { type: "opaque", failed: true },
      why: "network",
      error: new NetworkError(request.compiled.key, "an outage behind the proxy has not ended"),
    };
  }
  const isUnsent = request.repeat !== "always" && NOT_APPLIED.test(why);
  return isUnsent ? { ...attempt, reach: "unsent" } : attempt;
}
