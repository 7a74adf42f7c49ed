import { claim, pause } from "../counters/counter.ts";
import { hashToLearn, regrouping } from "../counters/hashes.ts";
import { isBoundless } from "../counters/refill.ts";
import type { Outcome } from "../protocol/protocol.ts";
import { note, tellStore } from "../state/outputs.ts";
import { Bucket, type Call, Group, type Limiter } from "../state/state.ts";
import { bucketOf, bucketsOf } from "./buckets.ts";
import { markDirty, requeue } from "./queues.ts";

/** A move visits every call, so a hash that flaps is followed less often the more there are. */
const STAY_MS_PER_CALL = 0.05;
/** So many resources in a row must be allowed more before a known limit is lifted. */
const GENEROUS_RESOURCES = 3;

/**
 * One route can have two buckets: a bot reading its own member has no limit, and reading any other
 * has five a second. True for an answer from such a roomier bucket, which must teach nothing.
 */
export function isFromRoomierBucket(call: Call, outcome: Outcome): boolean {
  if (outcome.type === "throttled" || outcome.type === "opaque" || !outcome.counters) return false;
  const { bucket, limit = 0, remaining = 0, resetAfterMs = Infinity } = outcome.counters;
  const { route, state } = call;
  const { group } = state;
  const indexHasLimit = route.model && route.model !== "unknown" && route.model !== "global_only";
  const isRoomier =
    group.limit === undefined
      ? indexHasLimit && isBoundless(limit, remaining, resetAfterMs)
      : bucket !== group.hash && remaining >= group.limit;
  if (isRoomier) {
    // It is still all that answers have shown of the route.
    if (group.limit === undefined) Object.assign(state, { model: "global_only", limit });
    state.generous ??= new Set();
    if (state.generous.add(route.resource ?? call.sequence).size < GENEROUS_RESOURCES) return true;
  }
  state.generous = undefined;
  return false;
}

/** Files a route under the bucket that an answer names. */
export function rekey(limiter: Limiter, call: Call, outcome: Outcome): void {
  const { route, state } = call;
  // Its successes come with no counters, so they must not run down its family's.
  if (outcome.type === "opaque" && outcome.unmetered && sharesByGuess(call))
    return leaveFamily(limiter, call);
  const { group, hash: before } = state;
  const hash = hashToLearn(outcome, before);
  if (hash === undefined) return;
  if (hash !== group.hash && group.hash !== undefined) {
    // A slow answer can name a hash that has since been replaced.
    if (call.attempt!.sentAtMs < group.renamedAtMs || limiter.nowMs < state.staysUntilMs) return;
  }
  state.hash = hash;
  tellStore(limiter, { type: "hash", route, hash });
  if (hash !== before) note(limiter, { type: "bucket_learned", routeKey: route.key, bucket: hash });
  if (hash === group.hash) return;

  const other = limiter.groupsByHash.get(hash);
  const change = regrouping(before, group.hash, !!other);
  const to = change === "rename" ? group : (other ?? new Group(hash));
  if (change === "rename" && group.hash !== undefined) {
    limiter.groupsByHash.delete(group.hash);
    group.renamedAtMs = limiter.nowMs;
  }
  to.hash = hash;
  limiter.groupsByHash.set(hash, to);
  if (to !== group) moveRoute(limiter, call, to, before !== undefined || group.name === route.key);
}

/** Only the index says that this call's route shares the counters that other routes have shown. */
export function sharesByGuess({ state: { hash, group }, route }: Call): boolean {
  return hash === undefined && group.hash !== undefined && group.name !== route.key;
}

/** Counts a route apart until its first answer. If the index was right, that costs one 429. */
export function leaveFamily(limiter: Limiter, call: Call): void {
  moveRoute(limiter, call, new Group(call.route.key), false);
}

function moveRoute(limiter: Limiter, call: Call, to: Group, keepsPauses: boolean): void {
  const { state } = call;
  const from = state.group;
  state.group = to;
  state.staysUntilMs = limiter.nowMs + limiter.calls.size * STAY_MS_PER_CALL;
  to.servedPlace = Math.max(to.servedPlace, from.servedPlace);
  for (const { identity, major, counter } of keepsPauses ? bucketsOf(from) : []) {
    if (counter.pausedUntilMs <= limiter.nowMs) continue;
    const bucket = bucketOf(limiter, state, identity, major);
    markDirty(limiter, bucket);
    bucket.counter = pause(bucket.counter, counter.pausedUntilMs);
  }
  let left = state.calls;
  for (const other of left === 1 ? [call] : limiter.calls.values()) {
    if (other.route.key !== call.route.key) continue;
    moveCall(limiter, other);
    if (--left === 0) break;
  }
}

/** Moves a call, waiting or out, to the bucket that it now belongs to. */
function moveCall(limiter: Limiter, call: Call): void {
  const { queue: old, route, identity } = call;
  if (!(old instanceof Bucket)) return;
  if (!call.attempt) return requeue(limiter, call);
  const bucket = bucketOf(limiter, call.state, identity, route.major);
  markDirty(limiter, old);
  markDirty(limiter, bucket);
  old.counter = claim(old.counter, -1);
  bucket.counter = claim(bucket.counter);
  call.queue = bucket;
}
