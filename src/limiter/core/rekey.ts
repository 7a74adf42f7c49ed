import { bucketOf, bucketsOf, groupNamed } from "./buckets.ts";
import { note } from "./calls.ts";
import { claim, hashOf, pause } from "./counter.ts";
import { dequeue, enqueue, touch } from "./gates.ts";
import type { Outcome } from "./protocol.ts";
import { Bucket, type Call, type Group, type KnownRoute, type Limiter } from "./state.ts";

/** Keeps hashes apart from families and route keys in `groups`. */
const groupName = (hash: string): string => `#${hash}`;

/** A move visits every call, so a hash that flaps is followed less often the more there are. */
const STAY_MS_PER_CALL = 0.05;

/** Files a route under the bucket that an answer names. */
export function rekey(limiter: Limiter, call: Call, known: KnownRoute, outcome: Outcome): void {
  const { key } = call.route;
  const { group } = known;
  const hash = hashOf(outcome);
  const before = limiter.hashes.get(key);
  if (hash === undefined || (hash === before && hash === group.hash)) return;
  if (hash !== group.hash && group.hash !== undefined) {
    // A 429 can name a hidden bucket, and a slow answer a hash that has since been replaced.
    if (outcome.type === "throttled" || call.sentAtMs! < group.renamedAtMs) return;
    if (limiter.nowMs < known.staysUntilMs) return;
  }
  limiter.hashes.set(key, hash);
  if (hash !== before) note(limiter, { type: "bucket_learned", routeKey: key, bucket: hash });
  if (hash === group.hash) return;

  if (before === group.hash && !limiter.groups.has(groupName(hash))) {
    // Only the name is new: the queues, counters and cooldowns stay.
    if (before !== undefined) {
      limiter.groups.delete(groupName(before));
      group.renamedAtMs = limiter.nowMs;
    }
    group.hash = hash;
    limiter.groups.set(groupName(hash), group);
  } else {
    move(limiter, key, known, groupNamed(limiter, groupName(hash), hash));
  }
}

/** The route shares a counter that the index did not know of, or does not share one that it named. */
function move(limiter: Limiter, key: string, known: KnownRoute, to: Group): void {
  const from = known.group;
  known.group = to;
  known.staysUntilMs = limiter.nowMs + limiter.calls.size * STAY_MS_PER_CALL;
  for (const { identity, major, counter } of bucketsOf(from)) {
    if (counter.pausedUntilMs <= limiter.nowMs) continue;
    const bucket = bucketOf(limiter, known, identity, major);
    touch(limiter, bucket);
    bucket.counter = pause(bucket.counter, counter.pausedUntilMs);
  }
  for (const call of limiter.calls.values()) {
    const old = call.gate;
    if (call.route.key !== key || !(old instanceof Bucket)) continue;
    if (call.sentAtMs === undefined) {
      dequeue(limiter, call);
      enqueue(limiter, call);
      continue;
    }
    const bucket = bucketOf(limiter, known, call.identity, call.route.major);
    touch(limiter, old);
    touch(limiter, bucket);
    old.counter = claim(old.counter, -1);
    bucket.counter = claim(bucket.counter);
    call.gate = bucket;
  }
}
