import type { Model } from "../protocol/protocol.ts";

/** What answers have shown of how one bucket refills. */
export interface Refill {
  readonly model: Model;
  /** A fixed window's length, or the time to regain one token. Never an overestimate. */
  readonly stepMs: number;
  /** `stepMs` was read off a full bucket, and is more than a lower bound. */
  readonly exact: boolean;
}

export const UNKNOWN_REFILL: Refill = { model: "unknown", stepMs: 0, exact: false };

/** No bucket that refills this fast, with this much room, can be drained over a network. */
const BOUNDLESS = { limit: 100, resetAfterMs: 10 };

export function isBoundless(limit: number, remaining: number, resetAfterMs: number): boolean {
  return (
    limit >= BOUNDLESS.limit && resetAfterMs <= BOUNDLESS.resetAfterMs && remaining >= limit - 10
  );
}

/**
 * Tells the models apart from one more answer. With `used` requests counted, a token bucket's
 * Reset-After lies between `used - 1` and `used` steps, and a window's never exceeds one. That
 * needs no clock, so jitter cannot fool it.
 *
 * `moved` is the only evidence when no full bucket was seen: the reset instant provably moved
 * while the window it belonged to must still have been open.
 */
export function classify(
  known: Refill,
  limit: number,
  remaining: number,
  resetAfterMs: number,
  moved: boolean,
): Refill {
  if (isBoundless(limit, remaining, resetAfterMs)) {
    // The last instant of a window looks the same.
    if (known.stepMs > BOUNDLESS.resetAfterMs && remaining < limit - 1) return known;
    return { model: "global_only", stepMs: resetAfterMs, exact: false };
  }
  const used = limit - remaining;
  const model = known.model === "global_only" ? "unknown" : known.model;
  if (limit === 1) return { model: "single", stepMs: resetAfterMs, exact: true };
  if (used === 1) return { model, stepMs: resetAfterMs, exact: true };
  if (used < 1) return known;

  const { stepMs, exact } = known;
  const roundingMs = used + 1;
  if (resetAfterMs < (used - 1) * stepMs - roundingMs)
    return { model: "fixed_window", stepMs, exact };
  if (resetAfterMs > used * stepMs + roundingMs) {
    return { model: moved ? "token_bucket" : "unknown", stepMs: resetAfterMs / used, exact: false };
  }
  const isToken = moved || (exact && resetAfterMs > stepMs + roundingMs);
  return isToken ? { model: "token_bucket", stepMs, exact } : known;
}
