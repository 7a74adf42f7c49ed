import { type Counter, fullCounter } from "./counter.ts";
import type { Bucket, Group, Identity } from "./state.ts";

/** So many new majors must show the same limit before the next one goes without a probe. */
const AGREEING_MAJORS = 3;
/** So many must count down together before they are taken for one counter. */
const COUNTDOWN_MAJORS = 6;
/** Network delay moves a window's apparent end by less than this. */
const SAME_RESET_MS = 500;
const MERGED = "*";

/** The major under which a call is counted. */
export function majorOf(group: Group, identity: Identity, major: string): string {
  return group.mergedFor === identity ? MERGED : major;
}

/** What a new major's bucket holds, where earlier ones have all held the same. */
export function assumedCounter(group: Group, identity: Identity): Counter | undefined {
  const { agreed } = group;
  if (!agreed || !group.trustsNewMajors || group.mergedFor === identity) return undefined;
  return agreed.majors >= AGREEING_MAJORS && agreed.identity === identity.name
    ? agreed.counter
    : undefined;
}

/**
 * Learns from the first answer of a bucket that had sent one call. Returns true if it completes
 * the proof that the group's majors share one counter, as the channels of a guild do for threads.
 */
export function learnFromFirstAnswer({ group, identity, counter, major }: Bucket): boolean {
  const { limit, remaining, refill, resetAtMs } = counter;
  if (!limit || remaining === undefined || major === MERGED) return false;
  const { agreed } = group;
  if (remaining < limit - 1) {
    group.agreed = undefined;
  } else if (
    agreed?.identity === identity.name &&
    agreed.counter.limit === limit &&
    agreed.counter.refill.stepMs === refill.stepMs
  ) {
    agreed.majors++;
  } else {
    group.agreed = { identity: identity.name, counter: fullCounter(limit, refill), majors: 1 };
  }

  // Counters of their own would mostly start at one count, and their windows end at any time.
  let { countdown } = group;
  if (
    !countdown ||
    countdown.counts.has(remaining) ||
    Math.abs(countdown.resetAtMs - resetAtMs) > SAME_RESET_MS
  ) {
    countdown = group.countdown = { resetAtMs, counts: new Set() };
  }
  return countdown.counts.add(remaining).size >= COUNTDOWN_MAJORS && refill.model !== "global_only";
}

/** The path does not say which majors belong together, so a merge lasts only while it counts. */
export function forgetMerge({ group, identity, major }: Bucket): void {
  if (major === MERGED && group.mergedFor === identity) group.mergedFor = undefined;
}
