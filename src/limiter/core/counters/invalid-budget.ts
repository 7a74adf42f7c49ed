import type { LimitedRoute } from "../protocol/protocol.ts";

/** Invalid requests of the last ten minutes, oldest first. Slices keep it small enough to share. */
export type InvalidLog = readonly InvalidSlice[];
export type InvalidSlice = readonly [lastAtMs: number, count: number];

export const INVALID_WINDOW_MS = 600_000;
const SLICE_MS = 5_000;

/** A slice expires with its newest request, so the count errs on the high side. */
export function recordInvalid(log: InvalidLog, nowMs: number, count = 1): InvalidLog {
  const live = log.filter(([atMs]) => atMs + INVALID_WINDOW_MS > nowMs);
  const last = live.at(-1);
  const sameSlice = last && Math.floor(last[0] / SLICE_MS) === Math.floor(nowMs / SLICE_MS);
  if (sameSlice) live.pop();
  return [...live, [nowMs, count + (sameSlice ? last[1] : 0)]];
}

export function countInvalid(log: InvalidLog, nowMs: number): number {
  let total = 0;
  for (const slice of log) if (slice[0] + INVALID_WINDOW_MS > nowMs) total += slice[1];
  return total;
}

export interface Spending {
  readonly nowMs: number;
  readonly invalid: InvalidLog;
  readonly invalidByKind: Map<string, InvalidLog>;
}

/** Users' tokens die one by one, and on every route, so all their calls are one kind. */
export function kindOf({ bearer, identity, key }: LimitedRoute): string {
  return bearer ? "bearer" : `${identity} ${key}`;
}

/** Each kind of call may spend nine tenths of what the others have left. The rest is their reserve. */
export function isOverBudget(spending: Spending, route: LimitedRoute, budget: number): boolean {
  const { nowMs, invalid, invalidByKind } = spending;
  const most = (budget * 9) / 10;
  const spent = countInvalid(invalid, nowMs);
  if (spent < most) return false;
  const own = countInvalid(invalidByKind.get(kindOf(route)) ?? [], nowMs);
  // Calls that were out when their kind was stopped do not use up the reserve.
  const largest = Math.max(most, ...invalidByKind.values().map((log) => countInvalid(log, nowMs)));
  return own >= most || own >= 9 * (budget - spent + largest - most);
}
