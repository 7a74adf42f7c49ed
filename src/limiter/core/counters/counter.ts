import type { Counters, Outcome, Throttled } from "../protocol/protocol.ts";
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
  /** Only a 429 sets these two. */
  readonly pausedUntilMs: number;
  readonly refusedAtMs: number;
  /** A 429 showed this limit, though successes show more. After a second, it is the `limit`. */
  readonly tightLimit?: number | undefined;
}

/** Headers can overstate the allowance; this bounds the 429s that it costs. */
export const MAX_IN_FLIGHT = 20;
/** With no limit of its own, a bucket may take a whole second's global slots at once. */
export const MAX_IN_FLIGHT_GLOBAL_ONLY = 50;

export const maxInFlightOf = ({ refill }: Counter): number =>
  refill.model === "global_only" ? MAX_IN_FLIGHT_GLOBAL_ONLY : MAX_IN_FLIGHT;
const ROUNDING_MS = 2;
/** Discord's windows are multiples of this, and a 429 shows only what is left of one. */
const WINDOW_UNIT_MS = 250;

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
    pausedUntilMs: 0,
    refusedAtMs: -1,
    tightLimit: undefined,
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
 *
 * A failure with no count spends nothing: that may cost a 429, where the other guess costs a window.
 */
export function update(counter: Counter, outcome: Outcome, nowMs = 0, sentAtMs?: number): Counter {
  const next: Draft = { ...counter };
  if (next.inFlight > 0) next.inFlight--;
  if (outcome.type === "throttled") {
    if (outcome.scope !== "global") throttle(next, outcome, nowMs);
  } else if (sentAtMs !== undefined && sentAtMs < next.refusedAtMs) {
    // A success that a 429 overtook describes a bucket that no longer is.
  } else if (isTight(next) && overstates(outcome, next.limit!)) {
    countOne(next, nowMs);
  } else if (outcome.type !== "opaque" && outcome.counters) {
    learn(next, outcome.counters, nowMs, sentAtMs);
  } else if (outcome.type === "opaque" && outcome.unmetered) {
    // A count runs down before the route is taken to have none.
    if (next.remaining) countOne(next, nowMs);
    else [next.unmetered, next.remaining] = [true, undefined];
  }
  return next;
}

/** Counts a request that Discord has surely counted, where no answer gives the new count. */
export function spend(counter: Counter, nowMs: number): Counter {
  const next: Draft = { ...counter };
  countOne(next, nowMs);
  return next;
}

function countOne(counter: Draft, nowMs: number): void {
  const { remaining, limit = remaining, resetAtMs, refill } = counter;
  if (remaining === undefined) return;
  const isFull = nowMs >= resetAtMs;
  counter.remaining = Math.max(0, (isFull ? limit! : remaining) - 1);
  if (isFull || refill.model === "token_bucket")
    counter.resetAtMs = Math.max(nowMs, resetAtMs) + refill.stepMs;
}

function throttle(counter: Draft, outcome: Throttled, nowMs: number): void {
  const { scope, narrow, retryAfterMs } = outcome;
  const { limit, remaining, resetAfterMs } = outcome.counters ?? {};
  const isEmpty = scope === "user" && (narrow ? remaining === 0 : !remaining);
  const forMs = narrow ? Math.min(retryAfterMs, resetAfterMs ?? Infinity) : retryAfterMs;
  if (isEmpty || !narrow) counter.pausedUntilMs = Math.max(counter.pausedUntilMs, nowMs + forMs);
  if (!isEmpty) return countOne(counter, nowMs);
  // Our count was wrong, and the wait only promises room for one call.
  counter.remaining = undefined;
  counter.unmetered = false;
  counter.refusedAtMs = nowMs;
  if (limit && resetAfterMs && !narrow) learnTightLimit(counter, limit, resetAfterMs, nowMs);
}

function learnTightLimit(counter: Draft, limit: number, resetAfterMs: number, nowMs: number): void {
  if (limit === counter.tightLimit) {
    const windowMs = Math.ceil(resetAfterMs / WINDOW_UNIT_MS) * WINDOW_UNIT_MS;
    const stepMs = Math.max(windowMs, isTight(counter) ? counter.refill.stepMs : 0);
    counter.refill = { model: "fixed_window", stepMs, exact: false };
    counter.limit = limit;
    counter.remaining = 0;
    counter.resetAtMs = counter.earliestResetAtMs = nowMs + resetAfterMs;
  } else if (limit < (counter.limit ?? Infinity)) {
    counter.tightLimit = limit;
  }
}

function isTight({ limit, tightLimit }: Counter): boolean {
  return tightLimit !== undefined && limit === tightLimit;
}

function overstates(outcome: Exclude<Outcome, Throttled>, limit: number): boolean {
  return outcome.type === "opaque" ? !!outcome.unmetered : (outcome.counters?.limit ?? 0) > limit;
}

function learn(counter: Draft, said: Counters, nowMs: number, sentAtMs: number | undefined): void {
  const { resetAfterMs, limit = counter.limit } = said;
  const sameLimit = limit === counter.limit;
  const count = limit === 0 ? 0 : said.remaining;
  counter.limit = limit;
  if (limit! <= counter.tightLimit!) counter.tightLimit = undefined;
  if (count === undefined) {
    if (resetAfterMs !== undefined) counter.resetAtMs = nowMs + resetAfterMs;
    if (sentAtMs !== undefined) countOne(counter, nowMs);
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
}

/**
 * When the bucket has room for `calls` at once, whatever is in flight. Infinity when only an
 * answer can tell. `speculative` counts on tokens that return before the bucket is full.
 */
export function roomAtMs(counter: Counter, calls: number, speculative: boolean): number {
  const { remaining, refill } = counter;
  if (remaining === undefined) return counter.unmetered || calls <= 1 ? -Infinity : Infinity;
  if (calls <= remaining) return -Infinity;
  const spare = Math.max(1, counter.limit ?? remaining) - calls;
  // The length of a window that only 429s show is a guess, so one call tries each new window.
  if (spare < 0 || (calls > 1 && isTight(counter))) return Infinity;
  if (!speculative || refill.model !== "token_bucket") return counter.resetAtMs;
  // Reset-After is rounded up, so the true step can be a millisecond shorter.
  return counter.resetAtMs - spare * Math.max(0, refill.stepMs - 1);
}

/**
 * How long the next call must hold off: Infinity while it must wait for an answer. `creditMs` is
 * time that the call is sure to spend on the network; a 429's wait gets none.
 */
export function waitMs(
  counter: Counter,
  nowMs: number,
  speculative = true,
  creditMs = 0,
  maxInFlight = maxInFlightOf(counter),
): number {
  const calls = counter.inFlight + 1;
  const atMs = calls > maxInFlight ? Infinity : roomAtMs(counter, calls, speculative);
  return Math.max(0, counter.pausedUntilMs - nowMs, atMs - creditMs - nowMs);
}

/** The part of `waitMs` that no answer still to come could shorten. */
export function sureWaitMs(counter: Counter, nowMs: number, speculative: boolean): number {
  return Math.max(0, counter.pausedUntilMs - nowMs, roomAtMs(counter, 1, speculative) - nowMs);
}
