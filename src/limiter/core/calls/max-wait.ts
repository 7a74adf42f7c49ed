// A call's `maxWaitMs` is checked when it starts to wait, and again whenever a longer wait is met.
import { maxOutageOf } from "../failures/rescue.ts";
import { leadersOf, watchLanes } from "../order/lanes.ts";
import { pauseAhead } from "../queues/pause-ahead.ts";
import { leaveFamily, sharesByGuess } from "../queues/rekey.ts";
import { leastWaitOf, MaxWaitIndex } from "../state/max-wait-index.ts";
import type { Call, Limiter } from "../state/state.ts";
import { isWaiting, reject, waitingCalls } from "./calls.ts";

/** The longest wait for a bucket that only the index says the route shares. */
const LONGEST_GUESSED_MS = 60_000;
/** A search that looks at many calls in vain earns a rest, which bounds its share of the CPU. */
const REST_MS = { checked: 0.02, seen: 0.001, free: 2 };

/** Returns the pause that a call must sit through, or undefined if it was too long for it. */
export function enforceMaxWait(limiter: Limiter, call: Call): number | undefined {
  if (call.merged?.leader.attempt) return 0;
  const leaders = leadersOf(call);
  const { maxWaitMs = Infinity } = call.route;
  const { ms, kind } = pauseAhead(limiter, call.identity, call.route, leaders);
  if (kind === "bucket" && ms > Math.min(maxWaitMs, LONGEST_GUESSED_MS)) {
    const guessed = [call, ...leaders].find(sharesByGuess);
    if (guessed) {
      leaveFamily(limiter, guessed);
      return enforceMaxWait(limiter, call);
    }
  }
  call.wasHeld ||= ms > 0;
  if (ms <= maxWaitMs) return ms;
  reject(limiter, call, "wait_too_long", ms);
  return undefined;
}

/** For the first call of a queue that must wait. False if the queue has changed instead. */
export function waitsFirst(limiter: Limiter, call: Call): boolean {
  const { queue } = call;
  const waitMs = enforceMaxWait(limiter, call);
  if (waitMs === undefined || queue!.first !== call) return false;
  meetWait(limiter, waitMs);
  if (waitMs > 0) watchLanes(limiter, call);
  return true;
}

/** Has this step check the waiting calls that a wait of this length may be too long for. */
export function meetWait(limiter: Limiter, waitMs: number): void {
  if (waitMs <= 0 || limiter.waiting === 0) return;
  const index = (limiter.byMaxWait ??= new MaxWaitIndex(waitingCalls(limiter)));
  index.waitMs = Math.max(index.waitMs, waitMs);
}

/** Returns whether it changed anything. */
export function checkHastyCalls(limiter: Limiter): boolean {
  const { byMaxWait: index, nowMs } = limiter;
  if (!index?.waitMs) return false;
  if (nowMs < index.restsUntilMs) {
    limiter.deadlines.add(index, index.restsUntilMs);
    return false;
  }
  const candidates = index.candidates();
  const calls = candidates.filter(({ route }) => leastWaitOf(route) <= index.waitMs);
  calls.sort((a, b) => a.sequence - b.sequence);
  index.waitMs = 0;
  const before = limiter.waiting;
  // Found first, since the calls behind a kept one are given up with it.
  for (const call of calls.filter((it) => isOverdue(nowMs, it))) reject(limiter, call, "outage");
  for (const call of calls) if (isWaiting(limiter, call)) enforceMaxWait(limiter, call);
  const spared = calls.length - (before - limiter.waiting);
  const unchecked = candidates.length - calls.length;
  index.restsUntilMs = nowMs + spared * REST_MS.checked + unchecked * REST_MS.seen - REST_MS.free;
  return limiter.dirtyQueues.length > 0 || before > limiter.waiting;
}

/** The call is kept, or waits behind one that is, on a route that has been failing for too long. */
function isOverdue(nowMs: number, call: Call): boolean {
  return [call.merged?.leader ?? call, ...leadersOf(call)].some(
    ({ keptAt, state: { rescue } }) =>
      keptAt > 0 && !!rescue && rescue.sinceMs + maxOutageOf(call) <= nowMs,
  );
}
