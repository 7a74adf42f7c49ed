import { routeStateOf } from "./buckets.ts";
import { note, setInvalid, tellStore } from "./calls.ts";
import { arrivedByMs, claim, NO_ANSWER, update } from "./counter.ts";
import { recordArrival } from "./global-window.ts";
import { recordInvalid } from "./invalid-budget.ts";
import { recordTrip } from "./jobs.ts";
import { learnFromFirstAnswer } from "./majors.ts";
import { faultOf, namedWaitMs } from "./faults.ts";
import { applyPauseRules } from "./pause-rules.ts";
import type { LimitedRoute, Outcome, Throttled } from "./protocol.ts";
import { markDirty } from "./queues.ts";
import { isFromRoomierBucket, mergeMajors, rekey } from "./rekey.ts";
import { markIdentityDirty } from "./route-queues.ts";
import type { Bucket, Call, Limiter, RouteState } from "./state.ts";

/** Learns all that an answer teaches, and takes its call off the bucket. */
export function settle(limiter: Limiter, call: Call, outcome: Outcome): void {
  const { nowMs } = limiter;
  const { route, identity } = call;
  const state = routeStateOf(limiter, route);
  const teaches = !isFromRoomierBucket(call, state, outcome);
  if (teaches) rekey(limiter, call, state, outcome);

  const { heardAtMs, inFlight } = (call.queue as Bucket).counter;
  const counted = teaches ? forBucket(route, outcome) : undefined;
  const bucket = leaveBucket(limiter, call, { outcome, counted });
  recordTrip(identity, nowMs - call.attempt!.sentAtMs);
  if (outcome.type === "throttled") {
    loseTrust(limiter, call, state, outcome);
  } else if (teaches && (outcome.type !== "opaque" || outcome.unmetered)) {
    rememberLimit(state, bucket);
    const isFirst = heardAtMs < 0 && inFlight === 1;
    if (isFirst && learnFromFirstAnswer(bucket)) mergeMajors(limiter, state, bucket);
  }

  applyPauseRules({ limiter, call, bucket }, faultOf(route, outcome), namedWaitMs(outcome));
  // Discord does not count a shared 429 towards a ban.
  if (outcome.type === "rejected" || (outcome.type === "throttled" && outcome.scope !== "shared")) {
    tellStore(limiter, { type: "invalid_request" });
    setInvalid(limiter, recordInvalid(limiter.invalid, nowMs), identity.limits.invalidBudget);
  }
}

/** Takes a call that got no answer off its bucket. One that never left gives back what it claimed. */
export function abandon(limiter: Limiter, call: Call, unsent: boolean, failed: boolean): Bucket {
  const outcome = unsent ? undefined : NO_ANSWER;
  const bucket = leaveBucket(limiter, call, { outcome, counted: outcome });
  if (failed) applyPauseRules({ limiter, call, bucket }, unsent ? "unreachable" : "failed");
  return bucket;
}

/** Counts a second copy of a call that is out, as a request whose answer never comes. */
export function countCopy(limiter: Limiter, call: Call | undefined): void {
  if (!call?.attempt) return;
  const { nowMs } = limiter;
  const { window } = call.identity;
  const bucket = call.queue as Bucket;
  markDirty(limiter, bucket);
  bucket.counter = update(claim(bucket.counter), NO_ANSWER, nowMs, nowMs);
  if (!call.route.global) return;
  window.inFlight++;
  recordArrival(window, { holdsSlot: true }, arrivedByMs(NO_ANSWER, nowMs, nowMs));
}

interface Ending {
  /** None if the request never left. */
  readonly outcome: Outcome | undefined;
  /** What the bucket learns. None if the call did not draw on it. */
  readonly counted: Outcome | undefined;
}

function leaveBucket(limiter: Limiter, call: Call, { outcome, counted }: Ending): Bucket {
  const { nowMs } = limiter;
  const { ticket, route, identity } = call;
  const attempt = call.attempt!;
  const { sentAtMs } = attempt;
  const bucket = call.queue as Bucket;
  markDirty(limiter, bucket);
  call.queue = undefined;
  identity.inFlight--;
  bucket.counter = counted
    ? update(bucket.counter, counted, nowMs, sentAtMs)
    : claim(bucket.counter, -1);
  if (route.global) {
    recordArrival(identity.window, attempt, outcome && arrivedByMs(outcome, nowMs, sentAtMs));
    markIdentityDirty(limiter, identity);
  }
  for (const pause of attempt.probes) {
    pause.probe = undefined;
    pause.nextCandidateAtMs = 0;
    markDirty(limiter, pause);
  }
  const { major } = bucket;
  tellStore(limiter, { type: "release", ticket, route, major, outcome: counted, sentAtMs });
  return bucket;
}

/** What an outcome means for the call's bucket: one resource's wait is not the bucket's. */
function forBucket(route: LimitedRoute, outcome: Outcome): Outcome {
  if (outcome.type !== "throttled" || faultOf(route, outcome) !== "hidden_limit") return outcome;
  if ((route.sublimit ?? route.resource) === undefined) return outcome;
  const { counters, retryAfterMs, scope } = outcome;
  // A counter takes a shared 429 for one call spent, and for no sign that its count was wrong.
  if (scope === "shared" || counters?.remaining !== 0)
    return { ...outcome, scope: "shared", retryAfterMs: 0 };
  return { ...outcome, retryAfterMs: Math.min(retryAfterMs, counters.resetAfterMs ?? Infinity) };
}

function rememberLimit(state: RouteState, { counter, group }: Bucket): void {
  const { model } = counter.refill;
  state.unmetered = counter.unmetered || model === "global_only";
  if (model !== "unknown" || state.limit !== counter.limit) state.model = model;
  state.limit = counter.limit;
  group.limit = counter.limit;
}

/** Whatever the limiter guessed at may have caused a 429, so it stops guessing. */
function loseTrust(limiter: Limiter, call: Call, state: RouteState, outcome: Throttled): void {
  const { route } = call;
  const { retryAfterMs: forMs, scope } = outcome;
  if (scope === "shared")
    note(limiter, { type: "shared_throttle", bucket: state.group.hash ?? route.key, forMs });
  else limiter.roundTrips.distrust(limiter.nowMs);
  if (scope === "global") return;
  state.group.trustsNewMajors = false;
  if (scope === "shared") return;
  if (!outcome.counters?.remaining) state.unmetered = false;
  if (call.attempt!.speculative) {
    state.speculative = false;
    tellStore(limiter, { type: "speculation_failed", route });
  }
}
