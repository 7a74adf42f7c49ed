// Calls with the client's rules for retries, against a server whose answers a test chooses.
import { createLimiter, step } from "routecord/limiter";
import { NO_ATTEMPTS, nextStep, remember } from "../../src/client/responses/retry.ts";
import { wouldKeep } from "../../src/limiter/core/failures/rescue.ts";
import { FAILED, OK, unlimited } from "./script.ts";
import { createClock } from "./simulation/clock.ts";

export const TRIP_MS = 10;
const COMPILED = { route: { method: "GET" }, wire: {} };

/**
 * Runs calls on a virtual clock. `fails(call, nowMs)` gives an attempt a 503,
 * or with a number, a 503 that takes so long. Backoffs are 250, 500 and 1,000 ms.
 *
 * Each call gets `sentAtMs`, a list, and `ended` and `endedAtMs`. Returns the notices.
 */
export function drive(calls, fails, globalPerSecond = Infinity) {
  const limiter = createLimiter({ globalPerSecond });
  const clock = createClock();
  const notices = [];
  let wake;

  const end = (call, ended) => Object.assign(call, { ended, endedAtMs: clock.nowMs });

  function feed(input) {
    clock.cancel(wake);
    for (const output of step(limiter, clock.nowMs, input)) {
      if (output.type === "send") send(output.ticket);
      else if (output.type === "refuse") end(calls[output.ticket], output.why);
      else if (output.type === "note") notices.push({ ...output.notice, atMs: clock.nowMs });
      else wake = clock.after(output.inMs, () => feed({ type: "tick" }));
    }
  }

  function send(ticket) {
    const call = calls[ticket];
    const { route, history } = call;
    const failure = fails(call, clock.nowMs);
    const [status, outcome] = failure ? [503, FAILED] : [200, OK];
    const attempt = { reach: "sent", sentAtMs: clock.nowMs, outcome, response: { status } };
    const repeat = route.repeatable === false ? "never" : "always";
    call.sentAtMs.push(clock.nowMs);
    clock.after(typeof failure === "number" ? failure : TRIP_MS, () => {
      const wouldBeKept = () => wouldKeep(clock.nowMs, limiter.calls.get(ticket));
      const rules = { compiled: COMPILED, route, repeat, retries: 3 };
      const next = nextStep(rules, history, attempt, { wouldBeKept }, 1);
      call.history = remember(history, attempt, next);
      if (next.type !== "retry") end(call, next.type);
      feed({ type: "settled", ticket, outcome, retryInMs: next.inMs, kept: next.isKept });
    });
  }

  for (const [ticket, call] of calls.entries()) {
    const { route, job, atMs } = Object.assign(call, { sentAtMs: [], history: NO_ATTEMPTS });
    clock.after(atMs, () => feed({ type: "submit", ticket, route, job }));
  }
  if (!clock.runOut(1e6)) throw new Error("The calls do not end");
  return notices;
}

/** So many calls, each to a major of its own unless `fields` says otherwise. */
export function callsOf(count, fields = (_index) => ({})) {
  return Array.from({ length: count }, (_, index) => {
    const { atMs = 0, job = 0, ...own } = fields(index);
    return { atMs, job, route: unlimited({ major: String(index), maxWaitMs: 60_000, ...own }) };
  });
}
