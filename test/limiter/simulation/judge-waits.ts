// A call is rejected, or left waiting while nothing is out, only for a reason that the manual gives.
import { createAllowedPauses } from "./allowed-pauses.ts";
import { slotMsOf, slotsOf } from "./discord.ts";
import { laneMates } from "./judge-lanes.ts";

export const FAILURES = new Set(["refused", "reset", "timeout", "server_error"]);
/** Waits are rounded up to a millisecond at each of a few steps. */
const ROUNDING_MS = 5;
const TRANSIT_MS = 500;
const LONGEST_BACKOFF_MS = 2_000;
const INVALID_WINDOW_MS = 605_000;

export function judgeWaits(world) {
  const { scenario, clock, attempts, fault, excuse } = world;
  const { globalPerSecond, invalidBudget, maxPending } = scenario.limits;
  const slotMs = slotMsOf(globalPerSecond) + TRANSIT_MS;
  const allowed = createAllowedPauses(world);

  function slotsFullUntilMs({ route, process }) {
    const leaving = world.processes[process].leaving.map((call) => ({ call }));
    const holdsSlot = ({ call, endedAtMs = Infinity }) =>
      call.route.global &&
      call.route.identity === route.identity &&
      endedAtMs + slotMs > clock.nowMs;
    const held = [...attempts, ...leaving].filter(holdsSlot).length;
    const isFull = route.global && held >= slotsOf(globalPerSecond);
    return isFull ? clock.nowMs + slotMs : 0;
  }

  function mayPause(calls, forMs) {
    const endMs = clock.nowMs + forMs - ROUNDING_MS;
    if (calls.some((call) => allowed.pausedUntilMs(call) >= endMs)) return true;
    if (calls.some((call) => slotsFullUntilMs(call) >= endMs)) return true;
    const isMisled = calls.some(({ bucket }) => bucket.family === "wrong");
    if (isMisled) excuse("wait: the index joins routes that Discord counts apart");
    return isMisled;
  }

  /** Several attempts have failed, the first of them long enough ago, and no probe has succeeded since. */
  function isInOutage(call, forMs) {
    const own = attempts.filter(
      (it) => it.call.process === call.process && !it.call.route.callback,
    );
    const onRoute = own.filter((it) => it.call.route.key === call.route.key);
    return [own, onRoute].some((scope) => {
      const successes = scope.filter(({ answer }) => answer?.kind === "ok");
      const lastGoodMs = Math.max(-1, ...successes.map(({ sentAtMs }) => sentAtMs));
      const sinceMs = lastGoodMs - (scenario.shared ? scenario.storeMs : 0);
      const failures = scope.filter(
        (it) => FAILURES.has(it.answer?.kind) && it.endedAtMs >= sinceMs,
      );
      const isSeveral = scope.filter(({ answer }) => FAILURES.has(answer?.kind)).length >= 2;
      return isSeveral && failures.some(({ endedAtMs }) => endedAtMs + forMs <= clock.nowMs + 1);
    });
  }

  const isInvalid = ({ answer, endedAtMs }) =>
    [401, 403, 429].includes(answer?.status) &&
    answer.scope !== "shared" &&
    endedAtMs + INVALID_WINDOW_MS > clock.nowMs;

  const reasons = {
    wait_too_long(call, { retryAfterMs }, process) {
      const { callback, maxWaitMs } = call.route;
      if (callback && allowed.blockedUntilMs(call) + ROUNDING_MS > clock.nowMs) return true;
      return (
        retryAfterMs > maxWaitMs && mayPause([call, ...laneMates(call, process)], retryAfterMs)
      );
    },
    credential_paused: (call, { retryAfterMs }) =>
      allowed.deadUntilMs(call) + ROUNDING_MS >= clock.nowMs + retryAfterMs,
    outage(call, _refusal, process) {
      const { callback, maxWaitMs } = call.route;
      const isHeld = [call, ...laneMates(call, process)].some((it) => isInOutage(it, maxWaitMs));
      return !callback && call.atMs + maxWaitMs <= clock.nowMs + 1 && isHeld;
    },
    invalid_budget_spent: () => attempts.filter(isInvalid).length >= invalidBudget,
    backlogged: (_call, _refusal, { open }) =>
      [...open.values()].filter(({ attempt }) => !attempt).length > maxPending,
  };

  return {
    ...allowed.listeners,

    refused(call, refusal, process) {
      if (!reasons[refusal.why]?.(call, refusal, process))
        fault(`${call.ticket} was rejected without cause: ${refusal.why}`);
    },

    sleeps(process, forMs) {
      if (forMs <= Math.max(LONGEST_BACKOFF_MS, slotMs) + 1_000) return;
      const calls = [...process.open.values()];
      // A call that waits for the store's answer or for a share is not the limiter's to wake.
      if (scenario.shared || calls.some(({ attempt }) => attempt)) return;
      for (const call of calls) {
        const follows = (other) => other.ticket < call.ticket || other.leftLanes || call.leftLanes;
        if (call.leftLanes || laneMates(call, process).some(follows)) continue;
        if (!mayPause([call], forMs)) fault(`${call.ticket} waits ${forMs} ms without cause`);
        if (forMs > call.route.maxWaitMs + ROUNDING_MS)
          fault(`${call.ticket} waits ${forMs} ms, past its maxWaitMs`);
      }
    },
  };
}
