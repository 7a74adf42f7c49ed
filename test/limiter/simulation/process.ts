// One process: a limiter, the client's rules for retries, and a network that delays and loses.
import { createLimiter, readOutcome, step } from "routecord/limiter";
import { wouldKeep } from "../../../src/limiter/core/failures/rescue.ts";
import { FAIL, NO_ATTEMPTS, nextStep, remember } from "../../../src/client/responses/retry.ts";

const TIMEOUT_MS = 15_000;
const ABORTED_HOLDS_MS = 2_000;
const COMPILED = { route: { method: "PUT", path: "" }, wire: {} };

export function createProcess(world, name) {
  const { scenario, clock, random, discord, judges, store, fault, trace } = world;
  const limiter = createLimiter(scenario.limits, { shared: scenario.shared });
  /** The calls that have not ended, oldest first. */
  const open = new Map();
  const process = { name, limiter, open, leaving: [], feed, submit };
  let wake;

  const legMs = () => scenario.legMs * (1 + random.between(-scenario.jitter, scenario.jitter));
  const tell = (event, ...details) => judges.forEach((judge) => judge[event]?.(...details));

  function feed(input) {
    const outputs = step(limiter, clock.nowMs, input);
    trace?.(`${name} ${brief(input)} -> ${outputs.map(brief).join(", ")}`);
    clock.cancel(wake);
    const refusals = outputs.filter(({ type }) => type === "refuse");
    process.leaving = outputs.filter(({ type }) => type === "send").map(callOf);
    tell("stepping", process);
    for (const refusal of refusals) tell("refused", callOf(refusal), refusal, process);
    for (const refusal of refusals) end(callOf(refusal), refusal.why);
    for (const output of outputs) {
      if (output.type === "send") {
        send(callOf(output));
      } else if (output.type === "wake") {
        // Timers fire early and late.
        const inMs = output.inMs * random.pick([1, 1, 1, 0.5, 1.2]) + 0.01;
        wake = clock.after(inMs, () => feed({ type: "tick" }));
      } else if (output.type === "note") {
        tell("noticed", output.notice, process);
      } else if (output.type !== "refuse") {
        store.handle(process, output);
      }
    }
    tell("stepped", process, outputs.at(-1)?.inMs ?? Infinity);
    store?.attend(process);
  }

  const callOf = ({ ticket }) => scenario.calls[ticket - 1];

  function submit(call) {
    const { abortAfterMs } = call;
    call.history = NO_ATTEMPTS;
    enter(call, "submit");
    if (abortAfterMs) clock.after(abortAfterMs, () => abort(call));
  }

  function enter(call, type) {
    const { ticket, route, job } = call;
    open.set(ticket, call);
    call.submittedAtMs = clock.nowMs;
    tell("submitted", call);
    feed({ type, ticket, route, job });
  }

  /** A request that has been written runs on to its answer, and holds others back for a while. */
  function runOn(call) {
    call.isAborted = true;
    clock.after(ABORTED_HOLDS_MS, () => {
      if (call.ended) return;
      call.lanes = [];
      call.isUnawaited = true;
      tell("unawaited", call);
      feed({ type: "unawaited", ticket: call.ticket });
    });
  }

  function abort(call) {
    if (call.ended) return;
    // The request of every other call is cut off, as on a transport that is not ours.
    if (call.attempt?.isWritten && call.ticket % 2) return runOn(call);
    if (call.attempt) endAttempt(call, { kind: "aborted" });
    end(call, "aborted");
    feed({ type: "abandoned", ticket: call.ticket });
  }

  function end(call, how) {
    if (call.ended) fault(`${call.ticket} ended twice: ${call.ended}, ${how}`);
    if (call.attempt) fault(`${call.ticket} ended while it was out: ${how}`);
    call.ended = how;
    call.endedAtMs = clock.nowMs;
    open.delete(call.ticket);
    tell("left", call);
  }

  function send(call) {
    if (call.ended || call.attempt) fault(`${call.ticket} was sent while ${call.ended ?? "out"}`);
    const slowMs = random.chance(scenario.slowOdds) ? random.between(0, 12_000) : 0;
    const attempt = (call.attempt = { call, sentAtMs: clock.nowMs, slowMs });
    tell("sent", attempt, process);
    const later = (delayMs, run) => clock.after(delayMs, () => call.attempt === attempt && run());
    if (discord.refusesConnection(call))
      return later(legMs() + legMs(), () => conclude(call, { kind: "refused" }));

    later(0, () => {
      attempt.isWritten = true;
      feed({ type: "written", ticket: call.ticket });
    });
    const isLost = random.chance(scenario.lossOdds);
    clock.after(legMs(), () => {
      let answer = isLost && random.chance(0.5) ? {} : discord.receive(call);
      trace?.(
        `  Discord to ${call.ticket}: ${answer.kind} ${Object.values(answer.headers ?? {}).join()}`,
      );
      tell("arrived", attempt, answer);
      if (isLost) answer = { kind: "reset" };
      const delayMs = answer.kind === "timeout" ? TIMEOUT_MS : legMs() + slowMs;
      later(delayMs, () => conclude(call, answer));
    });
  }

  function endAttempt(call, answer) {
    Object.assign(call.attempt, { answer, endedAtMs: clock.nowMs });
    tell("heard", call.attempt, answer, process);
    call.attempt = undefined;
  }

  /** Does with an attempt's result what the client's `send` does. */
  function conclude(call, answer) {
    const { ticket, route } = call;
    const { sentAtMs } = call.attempt;
    const { kind, status, headers, body } = answer;
    const outcome = status && readOutcome(status, headers, body);
    const reach = kind === "refused" ? "unsent" : "sent";
    const result = { reach, sentAtMs, outcome, response: status && { status }, why: "network" };
    const repeat = route.repeatable === false ? "never" : "always";
    const rules = { compiled: COMPILED, route, repeat, retries: scenario.retries };
    const wouldBeKept = () => wouldKeep(clock.nowMs, limiter.calls.get(ticket));
    const unmerged = { wouldBeKept, servesOthers: () => false };
    const wanted = nextStep(rules, call.history, result, unmerged, random.between(0, 1));
    const next = call.isAborted && wanted.type === "retry" ? FAIL : wanted;
    call.attempt.isRetried = next.type === "retry";
    call.history = remember(call.history, result, next);
    endAttempt(call, answer);
    if (next.type !== "retry") end(call, next.type === "done" ? "done" : kind);

    // A driver of its own may give up a call's place, and come back with the `retry` input.
    const resubmits = next.why === "rate_limit" && call.resubmits;
    if (resubmits) {
      call.leftLanes = true;
      call.wasKept = false;
      open.delete(ticket);
      tell("left", call);
    }
    const retryInMs = resubmits ? undefined : next.why === "rate_limit" ? 0 : next.inMs;
    const kept = next.isKept;
    const roundTripMs = scenario.timesTrips ? clock.nowMs - sentAtMs : undefined;
    feed(
      outcome
        ? { type: "settled", ticket, outcome, roundTripMs, retryInMs, kept }
        : { type: "abandoned", ticket, unsent: reach === "unsent", failed: true, retryInMs, kept },
    );
    if (resubmits) enter(call, "retry");
  }

  return process;
}

function brief(message) {
  const fields = { ...message, route: undefined, outcome: message.outcome?.type };
  const values = Object.values(fields).filter((value) => value !== undefined);
  return values.map((value) => JSON.stringify(value).replaceAll('"', "")).join(" ");
}
