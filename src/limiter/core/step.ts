import { admit, waitAgain } from "./calls/admit.ts";
import { finish } from "./calls/calls.ts";
import { enforceMaxPending } from "./calls/max-pending.ts";
import { afterAttempt } from "./calls/merge.ts";
import { recordWritten } from "./counters/global-window.ts";
import { dispatch } from "./dispatch.ts";
import { DEFAULT_LIMITS, explicitLimits } from "./protocol/limits.ts";
import type { Input, Limits, Output } from "./protocol/protocol.ts";
import { freeExpired } from "./queues/expiry.ts";
import { markIdentityDirty } from "./queues/route-queues.ts";
import { abandon, countCopy, settle, stopAwaiting } from "./settle.ts";
import { type Attempt, type Call, Limiter } from "./state/state.ts";
import type { StoreInput, StoreOutput } from "./state/store-protocol.ts";
import { applyStoreInput, claimOf } from "./store-inputs.ts";

/** With `shared`, each call is claimed from a store before it is sent. */
export function createLimiter(limits?: Partial<Limits>, { shared = false } = {}): Limiter {
  return new Limiter({ ...DEFAULT_LIMITS, ...explicitLimits(limits) }, shared);
}

/**
 * Feeds the limiter one input, changing it in place, and returns what the caller should do. `nowMs`
 * comes from any monotonic clock. Deadlines are absolute, so any input does the work of a tick.
 */
export function step(limiter: Limiter, nowMs: number, input: Input): Output[];
/** Only a `shared` limiter takes a store's inputs, and has outputs for it. */
export function step(
  limiter: Limiter,
  nowMs: number,
  input: Input | StoreInput,
): (Output | StoreOutput)[];
export function step(
  limiter: Limiter,
  nowMs: number,
  input: Input | StoreInput,
): (Output | StoreOutput)[] {
  if (nowMs > limiter.nowMs) limiter.nowMs = nowMs;
  const outputs: Limiter["outputs"] = (limiter.outputs = []);
  freeExpired(limiter);
  apply(limiter, input);
  dispatch(limiter);

  // Only now is it known who still waits: a call that could go at once takes no room.
  const newcomer = input.type === "submit" ? limiter.calls.get(input.ticket) : undefined;
  if (newcomer && !newcomer.attempt && enforceMaxPending(limiter, newcomer)) dispatch(limiter);

  if (limiter.sent.length > 0) {
    const sent = limiter.sent.sort((a, b) => b.priority - a.priority || a.sequence - b.sequence);
    limiter.sent = [];
    for (const call of sent) outputs.push(permitFor(limiter, call));
  }
  const inMs = wakeAfter(limiter, limiter.nowMs);
  if (inMs !== undefined) outputs.push({ type: "wake", inMs });
  return outputs;
}

/** In how long the limiter next has something to do. `undefined` when only an input can change that. */
export function wakeAfter(limiter: Limiter, nowMs: number): number | undefined {
  const dueAtMs = limiter.deadlines.first?.dueAtMs;
  return dueAtMs === undefined ? undefined : Math.max(0, Math.ceil(dueAtMs - nowMs));
}

function apply(limiter: Limiter, input: Input | StoreInput): void {
  switch (input.type) {
    case "tick":
      return;
    case "submit":
    case "retry":
      return admit(limiter, input);
    case "leaving":
    case "written":
    case "copied":
    case "unawaited": {
      const call = limiter.calls.get(input.ticket);
      return call?.attempt && WHILE_OUT[input.type](limiter, call);
    }
    case "settled":
    case "abandoned":
      return endAttempt(limiter, input);
    default:
      return applyStoreInput(limiter, input);
  }
}

const WHILE_OUT = {
  leaving: markLeaving,
  written: markWritten,
  copied: countCopy,
  unawaited: stopAwaiting,
};

function markLeaving(limiter: Limiter, { merged, ticket }: Call): void {
  if (merged) merged.hasLeft = true;
  if (merged?.isUseless) endAttempt(limiter, { type: "abandoned", ticket, unsent: true });
}

function markWritten(limiter: Limiter, call: Call): void {
  recordWritten(call.identity.window, call.attempt!, limiter.nowMs);
  markIdentityDirty(limiter, call.identity);
}

function endAttempt(limiter: Limiter, input: Input & { type: "settled" | "abandoned" }): void {
  const call = limiter.calls.get(input.ticket);
  if (!call) return;
  const { attempt } = call;
  if (input.type === "abandoned") {
    if (!attempt) return finish(limiter, call);
    abandon(limiter, call, attempt.claiming || !!input.unsent, !!input.failed);
  } else {
    if (!attempt || attempt.claiming) return;
    if (input.roundTripMs !== undefined)
      limiter.roundTrips.record(input.roundTripMs, limiter.nowMs);
    settle(limiter, call, input.outcome);
  }
  call.chosen = undefined;
  if (call.merged && call.merge!.type === "edit" && mayBeApplied(input, attempt))
    call.merged.maybeApplied = call;
  if (call.merged && afterAttempt(limiter, call, input.answer)) return;
  if (input.retryInMs === undefined) finish(limiter, call);
  else waitAgain(limiter, call, input.retryInMs, input.kept);
}

function mayBeApplied(
  input: Input & { type: "settled" | "abandoned" },
  { claiming }: Attempt,
): boolean {
  return input.type === "abandoned" ? !input.unsent && !claiming : "failed" in input.outcome;
}

function permitFor(limiter: Limiter, call: Call): Output | StoreOutput {
  const { ticket, attempt, owner } = call;
  if (attempt!.claiming) return claimOf(limiter, call);
  return owner === undefined ? { type: "send", ticket } : { type: "send", ticket, owner };
}
