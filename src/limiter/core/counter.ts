import type { Counters, Outcome, Throttled } from "./protocol.ts";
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

export const NO_ANSWER: Outcome = { type: "opaque" };

/** Headers can overstate the allowance; this bounds the 429s that it costs. */
export const MAX_IN_FLIGHT = 20;
/** How long a request that got no answer may still be on its way. */
const TRANSIT_MS = 500;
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

/** A bucket that has not been called yet, on a route whose limit is the same for every major. */
export function fullCounter(limit: number, refill: Refill): Counter {
  return { ...createCounter(), limit, remaining: limit, refill: { ...refill, exact: false } };
}

type Draft = { -readonly [Field in keyof Counter]: Counter[Field] };

/** Counts calls that leave, or with a negative number, calls that are no longer out. */
export function claim(counter: Counter, calls = 1): Counter {
  return { ...counter, inFlight: counter.inFlight + calls };
}

export function pause(counter: Counter, untilMs: number): Counter {
  return { ...counter, pausedUntilMs: Math.max(counter.pausedUntilMs, untilMs) };
}

/**
 * Applies one answer, and frees the slot that its call claimed. Leave out `sentAtMs` when calls go
 * one at a time; leave out `nowMs` too, and `waitMs` takes the time since this answer.
 */
export function update(counter: Counter, outcome: Outcome, nowMs = 0, sentAtMs?: number): Counter {
  const next: Draft = { ...counter };
  if (next.inFlight > 0) next.inFlight--;
  if (outcome.type === "throttled") {
    if (outcome.scope !== "global") throttle(next, outcome, nowMs);
  } else if (sentAtMs !== undefined && sentAtMs < next.refusedAtMs) {
    // A success that a 429 overtook describes a bucket that no longer is.
  } else if (outcome.type !== "opaque" && outcome.counters) {
    learn(next, outcome.counters, nowMs, sentAtMs);
  } else if (outcome.type === "opaque" && outcome.unmetered && isUncounted(next)) {
    next.unmetered = true;
    next.remaining = undefined;
    next.lost = 0;
  } else {
    lose(next, nowMs, arrivedByMs(outcome, nowMs, sentAtMs ?? -Infinity));
  }
  return next;
}

/** There is no count, or a whole allowance has gone by since an answer last gave one. */
function isUncounted({ limit, remaining, lost }: Counter): boolean {
  return remaining === undefined || lost >= Math.max(1, limit ?? remaining);
}

/** When a call had reached Discord, if it ever did. One with no answer may still be on its way. */
export function arrivedByMs(outcome: Outcome, nowMs: number, sentAtMs: number): number {
  const unanswered = outcome.type === "opaque" && !outcome.unmetered;
  return unanswered ? Math.max(nowMs, sentAtMs + TRANSIT_MS) : nowMs;
}

function throttle(counter: Draft, outcome: Throttled, nowMs: number): void {
  counter.pausedUntilMs = Math.max(counter.pausedUntilMs, nowMs + outcome.retryAfterMs);
  if (outcome.scope === "shared" || outcome.counters?.remaining) return lose(counter, nowMs, nowMs);
  // Our count was wrong, and the wait only promises room for one call.
  counter.remaining = undefined;
  counter.unmetered = false;
  counter.lost = 0;
  counter.refusedAtMs = nowMs;
}

function lose(counter: Draft, nowMs: number, byMs: number): void {
  if (counter.remaining === undefined) return;
  counter.lost = stillLost(counter, nowMs) + 1;
  counter.lostByMs = Math.max(counter.lostByMs, byMs);
}

function learn(counter: Draft, said: Counters, nowMs: number, sentAtMs: number | undefined): void {
  const { resetAfterMs, limit = counter.limit } = said;
  const sameLimit = limit === counter.limit;
  const count = limit === 0 ? 0 : said.remaining;
  counter.limit = limit;
  if (count === undefined) {
    if (resetAfterMs !== undefined) counter.resetAtMs = nowMs + resetAfterMs;
    if (sentAtMs !== undefined) lose(counter, nowMs, nowMs);
    return;
  }

  // Discord read its clock somewhere between our send and its answer.
  const running = nowMs < counter.resetAtMs;
  const leftMs = resetAfterMs ?? (running ? counter.resetAtMs - nowMs : counter.refill.stepMs);
  const remaining = Math.min(count, limit ?? count);
  const resetAtMs = nowMs + leftMs;
  const earliestResetAtMs = (sentAtMs ?? nowMs) + leftMs;
  const resetMoved = sameLimit && earliestResetAtMs > counter.resetAtMs + ROUNDING_MS;

  if (!sameLimit) counter.refill = UNKNOWN_REFILL;
  if (limit !== undefined && resetAfterMs !== undefined) {
    const moved = resetMoved && nowMs < counter.earliestResetAtMs - ROUNDING_MS;
    counter.refill = classify(counter.refill, limit, remaining, resetAfterMs, moved);
  }

  const sentLast = sentAtMs === undefined || sentAtMs > counter.heardAtMs;
  if (counter.remaining === undefined || sentLast || resetMoved || !running) {
    counter.remaining = remaining;
    counter.resetAtMs = resetAtMs;
    counter.earliestResetAtMs = earliestResetAtMs;
  } else if (!sameLimit || resetAtMs >= counter.earliestResetAtMs - ROUNDING_MS) {
    // Answers can overtake each other. Of two that might be the newer, believe the worse.
    counter.remaining = Math.min(remaining, counter.remaining);
    counter.resetAtMs = Math.max(resetAtMs, counter.resetAtMs);
    counter.earliestResetAtMs = Math.max(earliestResetAtMs, counter.earliestResetAtMs);
  }
  counter.heardAtMs = nowMs;
  counter.unmetered = false;
  // A count taken after the lost calls arrived includes them.
  if ((sentAtMs ?? nowMs) >= counter.lostByMs) counter.lost = 0;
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
 * answer can tell. `speculative` counts on tokens that return before the bucket is full.
 */
export function roomAtMs(counter: Counter, calls: number, speculative: boolean): number {
  const { remaining, lost, refill } = counter;
  if (remaining === undefined) return counter.unmetered || calls <= 1 ? -Infinity : Infinity;
  if (calls + lost <= remaining) return -Infinity;
  const spare = Math.max(1, counter.limit ?? remaining) - calls;
  if (spare < 0) return Infinity;
  if (lost > spare) return fullAtMs(counter) - spare * refill.stepMs;
  if (!speculative || refill.model !== "token_bucket") return counter.resetAtMs;
  // Reset-After is rounded up, so the true step can be a millisecond shorter.
  return counter.resetAtMs - (spare - lost) * Math.max(0, refill.stepMs - 1);
}

/**
 * How long the next call must hold off: Infinity while it must wait for an answer. `creditMs` is
 * time that the call is sure to spend on the network; a 429's wait gets none.
 */
export function waitMs(counter: Counter, nowMs: number, speculative = true, creditMs = 0): number {
  const calls = counter.inFlight + 1;
  const atMs = calls > MAX_IN_FLIGHT ? Infinity : roomAtMs(counter, calls, speculative);
  return Math.max(0, counter.pausedUntilMs - nowMs, atMs - creditMs - nowMs);
}

/** The part of `waitMs` that no answer still to come could shorten. */
export function sureWaitMs(counter: Counter, nowMs: number, speculative: boolean): number {
  return Math.max(0, counter.pausedUntilMs - nowMs, roomAtMs(counter, 1, speculative) - nowMs);
}
