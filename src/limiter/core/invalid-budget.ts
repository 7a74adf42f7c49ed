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
