import { knownRoute } from "./buckets.ts";
import { note } from "./calls.ts";
import { arrivedByMs, claim, update } from "./counter.ts";
import { holdUntil, sublimitKey, touch, touchIdentity } from "./gates.ts";
import { recordArrival } from "./global-window.ts";
import { recordInvalid } from "./invalid-budget.ts";
import {
  block,
  CREDENTIAL_PAUSE_MS,
  discredits,
  endProbe,
  freeze,
  isInvalid,
  pauseCredential,
  setInvalid,
} from "./penalties.ts";
import type { LimitedRoute, Outcome, Throttled } from "./protocol.ts";
import { rekey } from "./rekey.ts";
import type { Bucket, Call, KnownRoute, Limiter } from "./state.ts";

export const NO_ANSWER: Outcome = { type: "opaque" };

/** Gives back what a call claimed, as it never left. */
export function refund(limiter: Limiter, call: Call): void {
  const bucket = release(limiter, call);
  bucket.counter = claim(bucket.counter, -1);
  endProbe(limiter, call, undefined);
}

/** Learns all that an answer teaches, and takes its call off the bucket. */
export function settle(limiter: Limiter, call: Call, outcome: Outcome): void {
  const { nowMs } = limiter;
  const { route, identity } = call;
  const sentAtMs = call.sentAtMs!;
  const known = knownRoute(limiter, route);
  rekey(limiter, call, known, outcome);

  const bucket = release(limiter, call);
  bucket.counter = update(bucket.counter, forBucket(route, outcome), nowMs, sentAtMs);
  if (route.global) recordArrival(identity.window, arrivedByMs(outcome, nowMs, sentAtMs));

  if (outcome.type === "throttled") throttle(limiter, call, known, outcome);
  else remember(known, bucket, outcome);
  if (limiter.credentials.size) endProbe(limiter, call, outcome);
  if (discredits(route, outcome)) pauseCredential(limiter, route.credential!, CREDENTIAL_PAUSE_MS);
  if (isInvalid(outcome)) {
    setInvalid(limiter, recordInvalid(limiter.invalid, nowMs), identity.limits.invalidBudget);
  }
}

function release(limiter: Limiter, call: Call): Bucket {
  const bucket = call.gate as Bucket;
  touch(limiter, bucket);
  call.gate = undefined;
  if (call.route.global) {
    call.identity.window.inFlight--;
    touchIdentity(limiter, call.identity);
  }
  return bucket;
}

/** What an outcome means for the call's bucket: a sublimit's wait is not the bucket's. */
export function forBucket(route: LimitedRoute, outcome: Outcome): Outcome {
  if (outcome.type !== "throttled" || route.sublimit === undefined) return outcome;
  const { counters, retryAfterMs, scope } = outcome;
  if (scope === "global") return outcome;
  if (scope === "shared" || counters?.remaining !== 0)
    return { ...outcome, scope: "shared", retryAfterMs: 0 };
  return { ...outcome, retryAfterMs: Math.min(retryAfterMs, counters.resetAfterMs ?? Infinity) };
}

function remember(known: KnownRoute, { counter }: Bucket, outcome: Outcome): void {
  if (outcome.type === "opaque" && !outcome.unmetered) return;
  const { model } = counter.refill;
  known.blocks = 0;
  known.unmetered = counter.unmetered || model === "global_only";
  if (model !== "unknown" || known.limit !== counter.limit) known.model = model;
  known.limit = counter.limit;
}

function throttle(limiter: Limiter, call: Call, known: KnownRoute, outcome: Throttled): void {
  const { route } = call;
  const { retryAfterMs: forMs, scope } = outcome;
  if (scope === "shared") {
    note(limiter, { type: "shared_throttle", bucket: known.group.hash ?? route.key, forMs });
  } else {
    limiter.roundTrips.distrust(limiter.nowMs);
  }
  if (outcome.cloudflare) return block(limiter, call, known, outcome);
  if (scope === "global") return freeze(limiter, call.identity, forMs);
  if (route.sublimit !== undefined) holdUntil(limiter, sublimitKey(route), limiter.nowMs + forMs);
  if (scope === "user" && !outcome.counters?.remaining) known.unmetered = false;
  if (scope === "user" && call.early) known.early = false;
}
