import type { Outcome } from "../../limiter/core/protocol/protocol.ts";

/** With no version, Discord serves version 6. */
const BEFORE_VERSION_8 = /^\/api\/(?!v(?:[89]|\d{2,})\/)/;

/** Before version 8, a 429's `retry_after` was in milliseconds. `path` is the whole of the URL's. */
export function countsInMs(path: string): boolean {
  return BEFORE_VERSION_8.test(path);
}

/**
 * Corrects the wait of an old version's 429. Discord has used both units there, so the body is
 * taken for seconds if it has a fraction, or agrees with the bucket's reset, which is in seconds.
 */
export function withOldVersionWait(outcome: Outcome, path: string, body: unknown): Outcome {
  if (outcome.type !== "throttled" || !countsInMs(path)) return outcome;
  const { retry_after: wait } = Object(body) as { retry_after?: unknown };
  if (typeof wait !== "number" || wait < 0) return outcome;
  const resetAfterMs = outcome.counters?.resetAfterMs ?? Infinity;
  const isSeconds = !Number.isInteger(wait) || Math.abs(wait * 1000 - resetAfterMs) < 1000;
  const waitMs = isSeconds ? Math.ceil(wait * 1000) : wait;
  // `Retry-After` may be in either unit too, so it counts for nothing here.
  return { ...outcome, retryAfterMs: Math.min(waitMs, outcome.retryAfterMs) };
}
