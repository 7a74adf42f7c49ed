import type { Counters, Outcome } from "./protocol.ts";
import { classify, type Refill, UNKNOWN_REFILL } from "./refill.ts";

/** One bucket's arithmetic. Plain JSON, so that a store can share it between processes. */
export interface Counter {
  readonly limit: number | undefined;
  /** Discord's last word. Unknown at first and after a 429; then one probe goes at a time. */
  readonly remaining: number | undefined;
  /** The bucket is full by this instant at the latest, and by `earliestResetAtMs` at the earliest. */
  readonly resetAtMs: number;
  readonly earliestResetAtMs: number;
  readonly heardAtMs: number;
  readonly refill: Refill;
  /** No probe is needed: the route has no limit of its own. */
  readonly unmetered: boolean;
  readonly inFlight: number;
  /** Calls that may have been counted, but whose answer did not say so. */
  readonly lost: number;
  /** They had all reached Discord by this instant, if they ever did. */
  readonly lostByMs: number;
  /** Only a 429 sets these two. */
  readonly pausedUntilMs: number;
  readonly refusedAtMs: number;
}

/** Headers can overstate the allowance; this bounds the 429s that it costs. */
export const MAX_IN_FLIGHT = 20;
/** How long a request that got no answer may still be on its way. */
export const TRANSIT_MS = 500;
const ROUNDING_MS = 2;

export function createCounter(unmetered = false): Counter {
  return {
    limit: undefined,
    remaining: undefined,
    resetAtMs: 0,
    earliestResetAtMs: 0,
    heardAtMs: -1,
    refill: UNKNOWN_REFILL,
    unmetered,
    inFlight: 0,
    lost: 0,
    lostByMs: 0,
    pausedUntilMs: 0,
    refusedAtMs: -1,
  };
}

/** Counts calls that leave, or with a negative number, calls that are no longer out. */
export function claim(counter: Counter, calls = 1): Counter {
  return { ...counter, inFlight: counter.inFlight + calls };
}

export function pause(counter: Counter, untilMs: number): Counter {
  return untilMs > counter.pausedUntilMs ? { ...counter, pausedUntilMs: untilMs } : counter;
}

/**
 * Applies one answer, and frees the slot that its call claimed. Leave out `sentAtMs` when calls go
 * one at a time; leave out `nowMs` too, and `waitMs` takes the time since this answer.
 */
export function update(counter: Counter, outcome: Outcome, nowMs = 0, sentAtMs?: number): Counter {
  const freed = counter.inFlight > 0 ? claim(counter, -1) : counter;
  if (outcome.type === "throttled") {
    if (outcome.scope === "global") return freed;
    const paused = pause(freed, nowMs + outcome.retryAfterMs);
    if (outcome.scope === "shared" || outcome.counters?.remaining)
      return lose(paused, nowMs, nowMs);
    // Our count was wrong, and the wait only promises room for one call.
    return { ...paused, remaining: undefined, unmetered: false, lost: 0, refusedAtMs: nowMs };
  }
  // A success that was overtaken by a 429 describes a bucket that no longer is.
  if (sentAtMs !== undefined && sentAtMs < freed.refusedAtMs) return freed;
  if (outcome.type !== "opaque" && outcome.counters) {
    return learn(freed, outcome.counters, nowMs, sentAtMs);
  }
  if (outcome.type === "opaque" && outcome.unmetered) {
    return freed.remaining === undefined
      ? { ...freed, unmetered: true }
      : lose(freed, nowMs, nowMs);
  }
  return lose(
    freed,
    nowMs,
    sentAtMs === undefined ? nowMs : Math.max(nowMs, sentAtMs + TRANSIT_MS),
  );
}

function lose(counter: Counter, nowMs: number, byMs: number): Counter {
  if (counter.remaining === undefined) return counter;
  const lostByMs = Math.max(counter.lostByMs, byMs);
  return { ...counter, lost: stillLost(counter, nowMs) + 1, lostByMs };
}

function learn(
  known: Counter,
  said: Counters,
  nowMs: number,
  sentAtMs: number | undefined,
): Counter {
  const limit = said.limit ?? known.limit;
  const { resetAfterMs } = said;
  const count = limit === 0 ? 0 : said.remaining;
  if (count === undefined) {
    const resetAtMs = resetAfterMs === undefined ? known.resetAtMs : nowMs + resetAfterMs;
    const counter = { ...known, limit, resetAtMs };
    return sentAtMs === undefined ? counter : lose(counter, nowMs, nowMs);
  }

  // Discord read its clock somewhere between our send and its answer.
  const leftMs =
    resetAfterMs ?? (known.resetAtMs > nowMs ? known.resetAtMs - nowMs : known.refill.stepMs);
  let remaining = Math.min(count, limit ?? count);
  let resetAtMs = nowMs + leftMs;
  let earliestResetAtMs = (sentAtMs ?? nowMs) + leftMs;
  const resetMoved = earliestResetAtMs > known.resetAtMs + ROUNDING_MS;
  const sameLimit = limit === known.limit;

  let refill = sameLimit ? known.refill : UNKNOWN_REFILL;
  if (limit !== undefined && resetAfterMs !== undefined) {
    const moved = sameLimit && resetMoved && nowMs < known.earliestResetAtMs - ROUNDING_MS;
    refill = classify(refill, limit, remaining, resetAfterMs, moved);
  }

  const sentLast = sentAtMs === undefined || sentAtMs > known.heardAtMs;
  if (
    known.remaining !== undefined &&
    !sentLast &&
    nowMs < known.resetAtMs &&
    !(sameLimit && resetMoved)
  ) {
    // Answers can overtake each other. Unless one is provably stale, believe the worse of the two.
    const stale = sameLimit && resetAtMs < known.earliestResetAtMs - ROUNDING_MS;
    remaining = stale ? known.remaining : Math.min(remaining, known.remaining);
    resetAtMs = Math.max(resetAtMs, known.resetAtMs);
    earliestResetAtMs = Math.max(earliestResetAtMs, known.earliestResetAtMs);
  }
  return {
    limit,
    remaining,
    resetAtMs,
    earliestResetAtMs,
    heardAtMs: nowMs,
    refill,
    unmetered: false,
    inFlight: known.inFlight,
    // A count taken after the lost calls arrived includes them.
    lost: (sentAtMs ?? nowMs) >= known.lostByMs ? 0 : known.lost,
    lostByMs: known.lostByMs,
    pausedUntilMs: known.pausedUntilMs,
    refusedAtMs: known.refusedAtMs,
  };
}

/** When the bucket is full again even if every lost call was counted. */
export function fullAtMs(counter: Counter): number {
  const { lost, resetAtMs } = counter;
  return lost ? Math.max(resetAtMs, counter.lostByMs) + lost * counter.refill.stepMs : resetAtMs;
}

function stillLost(counter: Counter, nowMs: number): number {
  const leftMs = fullAtMs(counter) - nowMs;
  return leftMs > 0 ? Math.min(counter.lost, Math.ceil(leftMs / counter.refill.stepMs)) : 0;
}

/**
 * When the bucket has room for `calls` at once, whatever is in flight. Infinity when only an
 * answer can tell. `early` counts on tokens that return before the bucket is full.
 */
export function roomAtMs(counter: Counter, calls: number, early: boolean): number {
  const { remaining, lost, refill } = counter;
  if (remaining === undefined) return counter.unmetered || calls <= 1 ? -Infinity : Infinity;
  if (calls + lost <= remaining) return -Infinity;
  const spare = Math.max(1, counter.limit ?? remaining) - calls;
  if (spare < 0) return Infinity;
  if (lost > spare) return fullAtMs(counter) - spare * refill.stepMs;
  if (!early || refill.model !== "token_bucket") return counter.resetAtMs;
  // Reset-After is rounded up, so the true step can be a millisecond shorter.
  return counter.resetAtMs - (spare - lost) * Math.max(0, refill.stepMs - 1);
}

/**
 * How long the next call must hold off: Infinity while it must wait for an answer. `creditMs` is
 * time that the call is sure to spend on the network; a 429's wait gets none.
 */
export function waitMs(counter: Counter, nowMs: number, early = true, creditMs = 0): number {
  const calls = counter.inFlight + 1;
  const atMs = calls > MAX_IN_FLIGHT ? Infinity : roomAtMs(counter, calls, early);
  return Math.max(0, counter.pausedUntilMs - nowMs, atMs - creditMs - nowMs);
}

/** The part of `waitMs` that no answer still to come could shorten. */
export function sureWaitMs(counter: Counter, nowMs: number, early: boolean): number {
  return Math.max(0, counter.pausedUntilMs - nowMs, roomAtMs(counter, 1, early) - nowMs);
}

/** The bucket that an outcome names. */
export function hashOf(outcome: Outcome): string | undefined {
  if (outcome.type === "opaque") return undefined;
  return outcome.type === "throttled" ? outcome.bucket : outcome.counters?.bucket;
}

/** Binds a route key to the bucket that an answer names. The same map comes back when nothing is new. */
export function associate(
  hashes: ReadonlyMap<string, string>,
  key: string,
  outcome: Outcome,
): ReadonlyMap<string, string> {
  const hash = hashOf(outcome);
  return hash === undefined || hashes.get(key) === hash ? hashes : new Map(hashes).set(key, hash);
}
