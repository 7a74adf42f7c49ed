/**
 * One identity's global limit, as slots. A call holds a slot from its send until a second after
 * its answer: it reached Discord somewhere in between, so no jitter, cold connection or blocked
 * event loop can crowd more than the limit into one second there.
 */
export interface GlobalWindow {
  inFlight: number;
  /** When each answered call had surely arrived, ascending from `first`. */
  arrivedByMs: number[];
  first: number;
}

export const GLOBAL_WINDOW_MS = 1_000;

export function createGlobalWindow(): GlobalWindow {
  return { inFlight: 0, arrivedByMs: [], first: 0 };
}

/** A limit below one a second is one slot, held for longer. */
export function holdMs(perSecond: number): number {
  return perSecond > 0 && perSecond < 1 ? GLOBAL_WINDOW_MS / perSecond : GLOBAL_WINDOW_MS;
}

export function recordArrival(window: GlobalWindow, byMs: number): void {
  const { arrivedByMs } = window;
  let index = arrivedByMs.length;
  for (; index > window.first && arrivedByMs[index - 1]! > byMs; index--) {
    arrivedByMs[index] = arrivedByMs[index - 1]!;
  }
  arrivedByMs[index] = byMs;
}

/** Slots in use, after forgetting those that have come free. */
export function occupied(window: GlobalWindow, nowMs: number, perSecond: number): number {
  const { arrivedByMs } = window;
  const freeUpToMs = nowMs - holdMs(perSecond);
  while (window.first < arrivedByMs.length && arrivedByMs[window.first]! <= freeUpToMs)
    window.first++;
  if (window.first * 2 > arrivedByMs.length) {
    window.arrivedByMs = arrivedByMs.slice(window.first);
    window.first = 0;
  }
  return window.inFlight + window.arrivedByMs.length - window.first;
}

/** How long until a slot is free: Infinity while that takes an answer first. */
export function slotWaitMs(window: GlobalWindow, nowMs: number, perSecond: number): number {
  const slots = perSecond > 0 ? Math.max(1, Math.floor(perSecond)) : 0;
  const excess = occupied(window, nowMs, perSecond) - slots;
  if (excess < 0) return 0;
  return (window.arrivedByMs[window.first + excess] ?? Infinity) + holdMs(perSecond) - nowMs;
}
