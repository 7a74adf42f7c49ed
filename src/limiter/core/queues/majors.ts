import { type Counter, fullCounter } from "../counters/counter.ts";
import type { Bucket, Group, Identity } from "../state/state.ts";

/** So many new majors must show the same limit before the next one goes without a probe. */
const AGREEING_MAJORS = 3;

/** What a new major's bucket holds, where earlier ones have all held the same. */
export function assumedCounter(group: Group, identity: Identity): Counter | undefined {
  const { agreed, trustsNewMajors } = group;
  const isAgreed = agreed?.identity === identity.name && agreed.majors >= AGREEING_MAJORS;
  return isAgreed && trustsNewMajors ? agreed.counter : undefined;
}

/** Learns from the first answer of a bucket that had sent one call. */
export function learnFromFirstAnswer({ group, identity, counter }: Bucket): void {
  const { limit, remaining, refill } = counter;
  if (!limit || remaining === undefined) return;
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
}
