import { waitAgain } from "./calls/admit.ts";
import { pause } from "./counters/counter.ts";
import { countInvalid, type InvalidLog } from "./counters/invalid-budget.ts";
import { maySpeculate } from "./failures/rescue.ts";
import { applyPause, removeEvidence, removePause, serialWindowMs } from "./pauses/pauses.ts";
import { pauseKey } from "./protocol/pause-scopes.ts";
import { setShare } from "./queues/jobs.ts";
import { assumedCounter } from "./queues/majors.ts";
import { markIdentityDirty } from "./queues/route-queues.ts";
import { abandon, setInvalid } from "./settle.ts";
import type { Call, Limiter } from "./state/state.ts";
import type { Claim, StoreInput } from "./state/store-protocol.ts";

export function claimOf(limiter: Limiter, call: Call): Claim {
  const { ticket, route, identity } = call;
  const { unmetered, group } = call.state;
  return {
    type: "claim",
    ticket,
    route,
    metered: !unmetered,
    speculative: maySpeculate(call),
    creditMs: limiter.roundTrips.creditMs(limiter.nowMs),
    assumed: assumedCounter(group, identity),
  };
}

export function applyStoreInput(limiter: Limiter, input: StoreInput): void {
  if (input.type === "invalid_requests") return adoptInvalidLog(limiter, input.log);
  if (input.type === "pause_ended") {
    const key = pauseKey(input.scope, input.route)!;
    removeEvidence(limiter, key);
    const ended = limiter.pauses.get(key);
    return ended && removePause(limiter, ended);
  }
  if (input.type === "share") {
    const identity = limiter.identities.get(input.identity);
    if (!identity) return;
    setShare(limiter, identity, input.perSecond);
    identity.pace.forOtherProcesses = !!input.paced;
    return markIdentityDirty(limiter, identity);
  }
  const call = limiter.calls.get(input.ticket);
  const attempt = call?.attempt;
  if (!attempt?.claiming) return;
  if (input.type === "deferred") return defer(limiter, call!, input);
  attempt.claiming = false;
  attempt.sentAtMs = limiter.nowMs;
  attempt.speculative = input.speculative ?? attempt.speculative;
  limiter.sent.push(call!);
}

/** Takes back a call that the store did not grant. */
function defer(limiter: Limiter, call: Call, input: StoreInput & { type: "deferred" }): void {
  const { nowMs } = limiter;
  const { askInMs, sureWaitMs = 0 } = input;
  const bucket = abandon(limiter, call, true, false);
  if (askInMs !== undefined) {
    bucket.counter = pause(bucket.counter, nowMs + sureWaitMs);
    bucket.deferredUntilMs = nowMs + askInMs;
  }
  const witness = { limiter, call, bucket };
  // Time that went to other processes' calls is no clean window for one that was refused here.
  if (call.refused && serialWindowMs(limiter, bucket)) applyPause(witness, "bucket", 0);
  if (input.pause) applyPause(witness, input.pause.scope, input.pause.forMs);
  waitAgain(limiter, call, 0);
}

function adoptInvalidLog(limiter: Limiter, log: InvalidLog): void {
  if (countInvalid(log, limiter.nowMs) <= countInvalid(limiter.invalid, limiter.nowMs)) return;
  const [oldest] = limiter.calls.values();
  setInvalid(limiter, log, (oldest?.identity ?? limiter).limits.invalidBudget);
}
