import type { Call, Limiter, Pool } from "../state/state.ts";
import { isWaiting, poolOf, reject, waitingCalls } from "./calls.ts";

/** Finding the longest line visits every call, so one search serves this share of them. */
const REJECTIONS_PER_CALL = 1 / 64;

const queueOf = ({ route }: Call): string => `${route.identity} ${route.key} ${route.major}`;
const routeOf = ({ route }: Call): string => route.key;

/**
 * If the newcomer has filled its pool, rejects the newest call of the longest queue, so that one
 * stuck queue pays for itself. Where no queue holds two, the busiest route pays.
 */
export function enforceMaxPending(limiter: Limiter, newcomer: Call): boolean {
  const pool = poolOf(limiter, newcomer);
  if (pool.waiting <= pool.maxPending) return false;
  if (!pool.longest || --pool.longest.usesLeft < 0) {
    const calls = waitingCalls(limiter).filter((call) => poolOf(limiter, call) === pool);
    pool.longest = longestLine(calls, queueOf);
    if (pool.longest.calls.length < 2) pool.longest = longestLine(calls, routeOf);
  }
  const { calls, keyOf } = pool.longest;
  while (calls.length > 0 && !isWaiting(limiter, calls.at(-1)!)) calls.pop();
  const last = calls.at(-1);
  reject(limiter, last && keyOf(last) !== keyOf(newcomer) ? last : newcomer, "backlogged");
  return true;
}

/** Of lines that are as long, the one with the newest call. */
function longestLine(all: Call[], keyOf: (call: Call) => string): NonNullable<Pool["longest"]> {
  const lines = Map.groupBy(all.toReversed(), keyOf).values();
  const calls = lines.reduce((a, b) => (b.length > a.length ? b : a)).reverse();
  return { calls, keyOf, usesLeft: all.length * REJECTIONS_PER_CALL };
}
