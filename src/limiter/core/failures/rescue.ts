// A call that has spent its retries is kept while its route is failing. No other call waits for that.
import { markDirty } from "../queues/queues.ts";
import { note } from "../state/outputs.ts";
import { type Bucket, type Call, type Limiter, Rescue } from "../state/state.ts";

/** Of a route's last attempts, so many must have failed, and of so many different calls. */
const FAILING = { attempts: 10, failures: 6, calls: 3 };

export const maxOutageOf = ({ route }: Call): number =>
  route.maxOutageMs ?? route.maxWaitMs ?? Infinity;

export const maySpeculate = ({ state, keptAt }: Call): boolean => state.speculative && !keptAt;

/** A request that serves several calls fails them too, so merging costs them no rescue. */
function withAttempt(call: Call, failed: boolean): (number | undefined)[] {
  const served = [call, ...(call.merged?.members.slice(1 - FAILING.calls) ?? [])];
  const added = failed ? served.map(({ sequence }) => sequence) : [undefined];
  return [...(call.state.recent ?? []), ...added].slice(-FAILING.attempts);
}

function isFailing({ state }: Call, recent: readonly (number | undefined)[]): boolean {
  const failures = recent.filter((call) => call !== undefined);
  if (failures.length < FAILING.failures) return false;
  return !!state.rescue || new Set(failures).size >= FAILING.calls;
}

/** Whether a call that is out would be kept if this attempt failed. */
export function wouldKeep(nowMs: number, call: Call | undefined): boolean {
  if (!call?.attempt || call.route.callback) return false;
  const { state, attempt } = call;
  // It went because its route had recovered, so the fault is its own, as one guild's can be.
  if (call.keptAt && !call.chosen && state.recoveredAtMs > call.queuedAtMs) return false;
  // An attempt that stalled can end long after its route has recovered.
  if (attempt.sentAtMs < state.recoveredAtMs) return true;
  // It left early on an inferred token. A guess may not cost a call, so it tries again at the reset.
  const resetInMs = (call.queue as Bucket).counter.resetAtMs - nowMs;
  if (attempt.speculative && !call.keptAt && resetInMs < maxOutageOf(call)) return true;
  return isFailing(call, withAttempt(call, true)) && maxOutageOf(call) > 0;
}

export function recordForRescue(limiter: Limiter, call: Call, failed: boolean): void {
  const { state, route } = call;
  if (!failed && !state.recent) return;
  const recent = withAttempt(call, failed);
  state.recent = recent.some((it) => it !== undefined) ? recent : undefined;
  if (!isFailing(call, recent)) return stopFailing(limiter, call);
  if (!state.rescue) {
    state.rescue = new Rescue(limiter.nowMs);
    note(limiter, { type: "outage_began", routeKey: route.key });
  } else if (!failed) {
    state.rescue.untilMs = limiter.nowMs;
    markDirty(limiter, state.rescue);
  }
}

export function stopFailing(limiter: Limiter, { state, route }: Call): void {
  if (!state.rescue) return;
  state.rescue.ended = true;
  markDirty(limiter, state.rescue);
  state.rescue = undefined;
  state.recoveredAtMs = limiter.nowMs;
  note(limiter, { type: "outage_ended", routeKey: route.key });
}
