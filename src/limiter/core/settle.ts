import { claim, spend, update } from "./counters/counter.ts";
import { recordArrival, TRANSIT_MS } from "./counters/global-window.ts";
import { countInvalid, type InvalidLog, kindOf, recordInvalid } from "./counters/invalid-budget.ts";
import { recordForBrake } from "./failures/brake.ts";
import { recordForRescue } from "./failures/rescue.ts";
import { leaveLanes } from "./order/lanes.ts";
import { applyPauseRules } from "./pauses/pause-rules.ts";
import { isHiddenLimit } from "./protocol/faults.ts";
import type { Outcome, Throttled } from "./protocol/protocol.ts";
import { recordTrip } from "./queues/jobs.ts";
import { learnFromFirstAnswer } from "./queues/majors.ts";
import { markDirty } from "./queues/queues.ts";
import { isFromRoomierBucket, rekey } from "./queues/rekey.ts";
import { markIdentityDirty } from "./queues/route-queues.ts";
import { note, tellStore } from "./state/outputs.ts";
import type { Bucket, Call, Limiter, RouteState } from "./state/state.ts";

const LOW_BUDGET = 0.1;
const NO_ANSWER: Outcome = { type: "opaque" };

/** Learns all that an answer teaches, and takes its call off the bucket. */
export function settle(limiter: Limiter, call: Call, outcome: Outcome): void {
  const { route, state, identity } = call;
  const teaches = !isFromRoomierBucket(call, outcome);
  if (teaches) rekey(limiter, call, outcome);
  const isNarrow =
    isHiddenLimit(route, outcome) && (route.sublimit ?? route.resource) !== undefined;
  if (isNarrow && outcome.type === "throttled") outcome = { ...outcome, narrow: true };

  const { heardAtMs, inFlight } = (call.queue as Bucket).counter;
  const bucket = leaveBucket(limiter, call, outcome, teaches);
  recordTrip(identity, limiter.nowMs - call.attempt!.sentAtMs);
  const failed = "failed" in outcome && !!outcome.failed;
  if (outcome.type === "throttled") {
    loseTrust(limiter, call, outcome);
  } else {
    recordForRescue(limiter, call, failed);
    recordForBrake(limiter, call, failed);
    if (teaches && (outcome.type !== "opaque" || outcome.unmetered)) {
      rememberLimit(state, bucket);
      if (heardAtMs < 0 && inFlight === 1) learnFromFirstAnswer(bucket);
    }
  }
  if (!failed) applyPauseRules({ limiter, call, bucket }, outcome);
  // Discord does not count a shared 429 towards a ban.
  if (outcome.type === "rejected" || (outcome.type === "throttled" && outcome.scope !== "shared"))
    spendBudget(limiter, call);
}

/** Takes a call that got no answer off its bucket. One that never left gives back what it claimed. */
export function abandon(limiter: Limiter, call: Call, unsent: boolean, failed: boolean): Bucket {
  if (failed) recordForRescue(limiter, call, true);
  if (failed && !unsent) recordForBrake(limiter, call, true);
  return leaveBucket(limiter, call, unsent ? undefined : NO_ANSWER, true);
}

/** Counts a second copy of a call that is out. */
export function countCopy(limiter: Limiter, call: Call): void {
  const { nowMs } = limiter;
  const { window } = call.identity;
  const bucket = call.queue as Bucket;
  markDirty(limiter, bucket);
  bucket.counter = spend(bucket.counter, nowMs);
  if (!call.route.global) return;
  window.inFlight++;
  recordArrival(window, { holdsSlot: true }, nowMs + TRANSIT_MS);
}

export function stopAwaiting(limiter: Limiter, call: Call): void {
  call.attempt!.unawaited = true;
  if (call.merged && call.merge!.type === "edit") call.merged.maybeApplied = call;
  leaveLanes(limiter, call);
  release(limiter, call, undefined);
  call.attempt!.probes = [];
}

/** Lets the calls go on that waited for this attempt: at its bucket, in pauses, and in other processes. */
function release(limiter: Limiter, call: Call, outcome: Outcome | undefined): void {
  const { ticket, route } = call;
  const { probes, sentAtMs } = call.attempt!;
  markDirty(limiter, call.queue!);
  for (const pause of probes) {
    pause.probe = undefined;
    pause.nextCandidateAtMs = 0;
    markDirty(limiter, pause);
  }
  tellStore(limiter, { type: "release", ticket, route, outcome, sentAtMs });
}

/** There is no `outcome` if the request never left. `drewOnIt` is false if another bucket counted it. */
function leaveBucket(
  limiter: Limiter,
  call: Call,
  outcome: Outcome | undefined,
  drewOnIt: boolean,
): Bucket {
  const counted = drewOnIt ? outcome : undefined;
  const { nowMs } = limiter;
  const { route, identity } = call;
  const attempt = call.attempt!;
  const { sentAtMs } = attempt;
  const bucket = call.queue as Bucket;
  release(limiter, call, counted);
  call.queue = undefined;
  identity.inFlight--;
  bucket.counter = counted
    ? update(bucket.counter, counted, nowMs, sentAtMs)
    : claim(bucket.counter, -1);
  if (route.global) {
    const byMs = outcome === NO_ANSWER ? Math.max(nowMs, sentAtMs + TRANSIT_MS) : nowMs;
    recordArrival(identity.window, attempt, outcome && byMs);
    markIdentityDirty(limiter, identity);
  }
  return bucket;
}

function rememberLimit(state: RouteState, { counter, group }: Bucket): void {
  const { model } = counter.refill;
  state.unmetered = counter.unmetered || model === "global_only";
  if (model !== "unknown" || state.limit !== counter.limit) state.model = model;
  state.limit = counter.limit;
  group.limit = counter.limit;
}

/** Whatever the limiter guessed at may have caused a 429, so it stops guessing. */
function loseTrust(limiter: Limiter, call: Call, outcome: Throttled): void {
  const { route, state } = call;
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

function spendBudget(limiter: Limiter, { route, identity }: Call): void {
  const { nowMs, invalidByKind } = limiter;
  const kind = kindOf(route);
  const own = recordInvalid(invalidByKind.get(kind) ?? [], nowMs);
  // Set anew, so that the kinds stand in the order in which they expire.
  invalidByKind.delete(kind);
  invalidByKind.set(kind, own);
  for (const [oldest, log] of invalidByKind) {
    if (countInvalid(log, nowMs) > 0) break;
    invalidByKind.delete(oldest);
  }
  tellStore(limiter, { type: "invalid_request" });
  setInvalid(limiter, recordInvalid(limiter.invalid, nowMs), identity.limits.invalidBudget);
}

export function setInvalid(limiter: Limiter, log: InvalidLog, budget: number): void {
  const before = budget - countInvalid(limiter.invalid, limiter.nowMs);
  const remaining = budget - countInvalid(log, limiter.nowMs);
  limiter.invalid = log;
  const low = budget * LOW_BUDGET;
  if (before > low && remaining <= low) note(limiter, { type: "invalid_budget_low", remaining });
}
