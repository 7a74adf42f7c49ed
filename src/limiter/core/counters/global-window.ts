/**
 * One identity's global limit, as slots. A call holds a slot from its send until a second after
 * it has surely reached Discord, so no jitter, cold connection or blocked event loop can crowd more
 * than the limit into one second there.
 */
export class GlobalWindow {
  /** Calls that may not have arrived yet. */
  inFlight = 0;
  /** For those of them that are wholly written: when each will have arrived, in that order. */
  readonly written = new Map<SlotHolder, number>();
  /** When each other call had surely arrived, ascending from `first`. */
  arrivedByMs: number[] = [];
  first = 0;
}

export const GLOBAL_WINDOW_MS = 1_000;
/** A request that is wholly written has arrived this much later, however slow its answer is. */
const DELIVERY_MS = 1_000;
/** How long a request that got no answer may still be on its way. */
export const TRANSIT_MS = 500;

/** A limit below one a second is one slot, held for longer. A share of zero frees none. */
export function holdMs(perSecond: number): number {
  return GLOBAL_WINDOW_MS / Math.min(1, perSecond);
}

export function slotCount(perSecond: number): number {
  return perSecond > 0 ? Math.max(1, Math.floor(perSecond)) : 0;
}

/** One attempt's hold on a slot. */
export interface SlotHolder {
  /** It is counted in `inFlight`. */
  holdsSlot: boolean;
}

export function recordWritten(window: GlobalWindow, holder: SlotHolder, nowMs: number): void {
  if (holder.holdsSlot && !window.written.has(holder))
    window.written.set(holder, nowMs + DELIVERY_MS);
}

/** With no instant, the request never left and its slot is free at once. */
export function recordArrival(window: GlobalWindow, holder: SlotHolder, byMs?: number): void {
  if (!holder.holdsSlot) return;
  const { arrivedByMs, written } = window;
  const deliveredByMs = written.get(holder) ?? Infinity;
  holder.holdsSlot = false;
  written.delete(holder);
  window.inFlight--;
  if (byMs === undefined) return;
  const atMs = Math.min(byMs, deliveredByMs);
  let index = arrivedByMs.length;
  while (index > window.first && arrivedByMs[index - 1]! > atMs) index--;
  arrivedByMs.splice(index, 0, atMs);
}

/** Slots in use, after forgetting those that have come free. */
export function occupied(window: GlobalWindow, nowMs: number, perSecond: number): number {
  for (const [holder, byMs] of window.written) {
    if (byMs > nowMs) break;
    recordArrival(window, holder, byMs);
  }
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

/** How long until a slot is sure to be free: Infinity while that is not known yet. */
export function slotWaitMs(window: GlobalWindow, nowMs: number, perSecond: number): number {
  const excess = occupied(window, nowMs, perSecond) - slotCount(perSecond);
  if (excess < 0) return 0;
  return (window.arrivedByMs[window.first + excess] ?? Infinity) + holdMs(perSecond) - nowMs;
}

/** How long until the oldest unanswered request counts as arrived, which `slotWaitMs` then sees. */
export function nextDeliveryMs(window: GlobalWindow, nowMs: number): number {
  return (window.written.values().next().value ?? Infinity) - nowMs;
}
