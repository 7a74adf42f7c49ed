// A call is rejected, or left waiting, only for a reason that the manual gives.
import { createAllowedPauses } from "./allowed-pauses.ts";
import { counterOf, slotMsOf, slotsOf } from "./discord.ts";
import { briefEndOf, laneMates } from "./judge-lanes.ts";

/** Waits are rounded up to a millisecond at each of a few steps. */
const ROUNDING_MS = 5;
const TRANSIT_MS = 500;
const LONGEST_GAP_MS = 2_000;
const LONGEST_GUESSED_MS = 60_000;
const MOST_IN_FLIGHT = 20;
const INVALID_WINDOW_MS = 605_000;

export function judgeWaits(world) {
  const { scenario, clock, attempts, failures, fault, excuse } = world;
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
    return calls.some((call) => slotsFullUntilMs(call) >= endMs);
  }

  function waitsByGuess(calls, forMs) {
    const isGuess = forMs <= LONGEST_GUESSED_MS && calls.some((it) => it.bucket.family === "wrong");
    if (isGuess) excuse("wait: a guess may cost a wait, but not of minutes");
    return isGuess;
  }

  /** A route that a 429 has made wait for a full bucket holds up the bucket's other routes. */
  function waitsBehindSibling(call, calls) {
    const wasRefused = (key) =>
      attempts.some((it) => it.call.route.key === key && it.answer?.status === 429);
    const isAhead = (it) =>
      it.route.key !== call.route.key &&
      counterOf(it) === counterOf(call) &&
      wasRefused(it.route.key);
    const isBehind = call.bucket.model === "token_bucket" && calls.some(isAhead);
    if (isBehind) excuse("wait: maxWaitMs does not limit the time behind other calls");
    return isBehind;
  }

  const isInvalid = ({ answer, endedAtMs }) =>
    [401, 403, 429].includes(answer?.status) &&
    answer.scope !== "shared" &&
    endedAtMs + INVALID_WINDOW_MS > clock.nowMs;

  /** Each kind of call may spend nine tenths of what the others have left. */
  function isOverBudget(call) {
    const kindOf = ({ route }) => (route.bearer ? "bearer" : `${route.identity} ${route.key}`);
    const invalid = attempts.filter(isInvalid);
    const own = invalid.filter((it) => kindOf(it.call) === kindOf(call)).length;
    return own * 10 >= 9 * (invalidBudget - (invalid.length - own));
  }

  /** Until when earlier calls may hold this one back in its lanes. */
  function followsUntilMs(call, process) {
    let untilMs = 0;
    laneMates(call, process, (mine, theirs, other) => {
      if (other.leftLanes || call.leftLanes) untilMs = Infinity;
      if (other.ticket > call.ticket || (mine.shared && theirs.shared)) return false;
      // A call is passed only once it is at the front of that lane.
      const isBehind = () =>
        laneMates(
          other,
          process,
          (lane, its, third) =>
            lane === theirs && third.ticket < other.ticket && its.holds !== "briefly",
        ).length > 0;
      const isBrief = theirs.holds === "briefly" && !isBehind();
      untilMs = Math.max(untilMs, isBrief ? briefEndOf(other) : Infinity);
      return false;
    });
    return untilMs;
  }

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
    outage: (call, _refusal, process) =>
      [call, ...laneMates(call, process)].some(
        (leader) => failures.overdueAtMs(call, leader) <= clock.nowMs + ROUNDING_MS,
      ),
    invalid_budget_spent: isOverBudget,
    backlogged: (_call, _refusal, { open }) =>
      [...open.values()].filter(({ attempt }) => !attempt).length > maxPending,
  };

  return {
    ...allowed.listeners,
    mayBeParked: allowed.mayBeParked,
    mayPause: (calls, forMs) =>
      mayPause(calls, forMs) || calls.some(({ bucket }) => bucket.family === "wrong"),

    refused(call, refusal, process) {
      if (!reasons[refusal.why]?.(call, refusal, process))
        fault(`${call.ticket} was rejected without cause: ${refusal.why}`);
    },

    stepped(process, sleepsMs) {
      // A call that waits for the store's answer or for a share is not the limiter's to wake.
      if (scenario.shared) return;
      const calls = [...process.open.values()];
      const out = calls.filter(({ attempt, isUnawaited }) => attempt && !isUnawaited);
      // Where there are limits, any answer may be awaited, and pacing and probes add short waits.
      const slackMs = scenario.hasNoLimits ? ROUNDING_MS : Math.max(LONGEST_GAP_MS, slotMs) + 1_000;
      if (sleepsMs <= slackMs || (!scenario.hasNoLimits && calls.some((it) => it.attempt))) return;
      const wakeAtMs = clock.nowMs + sleepsMs - ROUNDING_MS;
      for (const call of calls) {
        if (call.attempt || out.length >= MOST_IN_FLIGHT) continue;
        if (
          failures.isKept(call) &&
          failures.overdueAtMs(call, call) + LONGEST_GAP_MS < clock.nowMs &&
          scenario.hasNoLimits
        )
          fault(`${call.ticket} is kept past its maxWaitMs`);
        if (failures.heldUntilMs(call) >= wakeAtMs || followsUntilMs(call, process) >= wakeAtMs)
          continue;
        if (!mayPause([call], sleepsMs) && !waitsByGuess([call], sleepsMs))
          fault(`${call.ticket} waits ${sleepsMs} ms without cause`);
        else if (sleepsMs > call.route.maxWaitMs + ROUNDING_MS && !waitsBehindSibling(call, calls))
          fault(`${call.ticket} waits ${sleepsMs} ms, past its maxWaitMs`);
      }
    },
  };
}
