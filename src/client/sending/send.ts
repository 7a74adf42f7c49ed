import {
  OutcomeUnknownError,
  RefusedError,
  RoutecordError,
  TimeoutError,
} from "../../errors/errors.ts";
import { endOfTurn } from "../../limiter/current-job.ts";
import type { Denial, Ticket } from "../../limiter/ticket.ts";
import { CallControl } from "../calls/call-control.ts";
import { CallEvents } from "../calls/events.ts";
import { CLOSED } from "../calls/open-calls.ts";
import { addParams, paramsOf } from "../calls/params.ts";
import type { PreparedRequest, SendContext } from "../calls/prepared-request.ts";
import { deniedError, responseError } from "../errors/call-errors.ts";
import { answerToShare, mergeOf, type SharedAnswer } from "../merging/merge.ts";
import { beforeLeaving, ownCopyOf, recentAnswer } from "../merging/shared-answers.ts";
import { enqueueByToken } from "../requests/bearer.ts";
import { type AttemptResult, NO_CONTENT } from "../responses/attempt-result.ts";
import {
  FAIL,
  type History,
  isTooLate,
  mayBeDoubled,
  NO_ATTEMPTS,
  nextStep,
  remember,
  type Step,
} from "../responses/retry.ts";
import { rejectAtAbort } from "./abort.ts";
import { awaitStreams } from "./await-streams.ts";
import { transmit } from "./transmit.ts";

/**
 * Takes one request through the limiter and the transport, as often as is safe and allowed. Every
 * step continues a promise made here, so all of them run in the caller's async context.
 */
export function send<Result>(
  context: SendContext,
  request: PreparedRequest<Result>,
): Promise<Result> {
  const control = request.control ?? new CallControl();
  // A backlog waits here. An `await` would hold over 300 bytes more for each call in it.
  const sent = firstTurn(context, request, control).then(
    (sendInTurn<Result>).bind(undefined, context, request, control),
  );
  return request.signal ? rejectAtAbort(sent, context, control, request.signal) : sent;
}

/** Sends, reads the answer, and either ends the call or waits for another turn. */
async function sendInTurn<Result>(
  context: SendContext,
  request: PreparedRequest<Result>,
  control: CallControl,
  denial: Denial | undefined,
): Promise<Result> {
  const { events, merge, agedRead } = control;
  const { calls } = context;
  let history = NO_ATTEMPTS;
  try {
    control.throwIfCancelled();
    for (;;) {
      const ticket = control.ticket!;
      if (ticket) events?.noticed(ticket.takeNotices());
      calls.throwIfEnded(control);
      if (denial?.type === "merged")
        return await finishMerged(context, request, control, denial.answer);
      if (denial) throw deniedError(request, denial, history);
      if (isTooLate(request, history, performance.now())) {
        throw new TimeoutError(request.compiled.key, "too late to retry");
      }
      if (request.buffering && !(await awaitStreams(request.buffering, request, control))) {
        denial = await ticket.turn();
        continue;
      }
      if (merge?.type === "read" || merge?.type === "typing") {
        // The rest of this turn of the event loop may join the read, or make the typing useless.
        await endOfTurn();
        denial = beforeLeaving(context, request, control);
        if (denial) continue;
      }

      events?.sent();
      const attempt = await transmit(context, request, control);
      control.throwIfCancelled();
      const step = nextStep(request, history, attempt, ticket, Math.random());
      const next = control.runsOn && step.type === "retry" ? FAIL : step;
      history = remember(history, attempt, next);
      control.attempt = undefined;
      if (agedRead) calls.recent!.keep(agedRead, attempt);
      report(
        ticket,
        attempt,
        next,
        merge && answerToShare(merge, history, attempt, next, next !== step),
      );
      events?.attempted(attempt, next);
      events?.noticed(ticket.takeNotices());

      if (request.onAttempt) await request.onAttempt(attempt, next);
      if (next.type !== "retry") return finish(request, attempt, next);
      denial = await ticket.turn();
    }
  } catch (thrown) {
    throw await fail(request, control, history, thrown);
  } finally {
    request.buffering?.stop();
    control.runsOn?.end();
    if (agedRead) calls.recent!.end(agedRead);
    dropOutdated(context, request);
    calls.delete(control, request.signal);
  }
}

/** Queues the call, and waits until it may leave or never will. What goes wrong cancels it. */
function firstTurn(
  context: SendContext,
  request: PreparedRequest,
  control: CallControl,
): Promise<Denial | undefined> {
  const { calls, onEvent } = context;
  const cancel = (reason: unknown): Denial => {
    control.cancel(reason);
    return { type: "cancelled" };
  };
  request.buffering?.body.catch(cancel);
  try {
    calls.add(control, request.signal, request.isHeld);
    if (onEvent) control.events = new CallEvents(onEvent, request.compiled.key, paramsOf(request));
    dropOutdated(context, request);
    const recent = request.maxAgeMs && recentAnswer(context, request, control);
    if (recent) return Promise.resolve(recent);
    control.merge = mergeOf(context, request);
    if (!request.pendingIdentity) return calls.enqueue(control, request.route).turn();
    return enqueueByToken(context, request, control).then((ticket) => ticket.turn(), cancel);
  } catch (thrown) {
    return Promise.resolve(cancel(thrown));
  }
}

/** Tells the limiter how an attempt ended. With a wait, the call keeps its place for another. */
function report(ticket: Ticket, attempt: AttemptResult, next: Step, answer: unknown): void {
  // After a 429 the limiter pauses whatever is limited, so the call needs no wait of its own.
  const isPaused = next.type === "retry" && next.why === "rate_limit" && !attempt.handedBack;
  const sequel =
    next.type === "retry" ? { retryInMs: isPaused ? 0 : next.inMs, kept: next.isKept } : { answer };
  // What went wrong on this side of the network says nothing of Discord.
  const isRemote = attempt.handedBack !== "queue" && (!!attempt.response || !attempt.localCause);
  if (attempt.outcome && isRemote)
    ticket.settle(attempt.outcome, attempt.response?.roundTripMs, sequel);
  else ticket.abandon(attempt.reach === "unsent", { ...sequel, failed: isRemote });
}

/** A write outdates what is kept under its major, both when it is made and when it ends. */
function dropOutdated({ calls }: SendContext, { compiled, route }: PreparedRequest): void {
  if (calls.recent && compiled.route.method !== "GET") calls.recent.dropUnder(route.major);
}

async function finishMerged<Result>(
  { calls }: SendContext,
  request: PreparedRequest<Result>,
  { events, agedRead }: CallControl,
  shared: unknown,
): Promise<Result> {
  events?.merged(request.compiled.route.method === "GET");
  const { attempt, next } = ownCopyOf(request, shared as SharedAnswer | undefined);
  if (agedRead) calls.recent!.keep(agedRead, attempt);
  await request.onAttempt?.(attempt, next);
  return finish(request, attempt, next);
}

/** What the last attempt amounts to. Without `parse`, an answer of any status is the result. */
function finish<Result>(
  request: PreparedRequest<Result>,
  attempt: AttemptResult,
  next: Step,
): Result {
  const { compiled, parse } = request;
  if (!attempt.response) throw attempt.error;
  if (next.type === "already_done" && !owesResult(request)) {
    return (parse ? undefined : NO_CONTENT) as Result;
  }
  if (next.type === "already_done" || next.type === "unknown") {
    throw new OutcomeUnknownError(compiled.key, responseError(request, attempt));
  }
  if (!parse) return attempt.response as Result;
  if (next.type === "done") return attempt.value as Result;
  throw responseError(request, attempt);
}

/** Whether the caller needs more than to know that the request took effect. */
function owesResult({ compiled: { owesResult, resultWith }, path }: PreparedRequest): boolean {
  if (!resultWith) return owesResult;
  return /^(true|1)$/i.test(new URLSearchParams(path.split("?")[1]).get(resultWith) ?? "");
}

/** Gives back all that a failed call holds, and returns what it rejects with. */
async function fail(
  request: PreparedRequest,
  control: CallControl,
  history: History,
  thrown: unknown,
): Promise<unknown> {
  const { compiled, signal } = request;
  control.cancel(thrown);
  let error = thrown;
  const isAbort = signal?.aborted && thrown === signal.reason;
  if (!isAbort) {
    if (thrown === CLOSED) error = new RefusedError(compiled.key, "closed");
    // Once an attempt may have been applied, no later failure proves that the call was not.
    const isUnknown = mayBeDoubled(request, history, control.attempt?.reach);
    if (isUnknown && error instanceof Error && !(error instanceof OutcomeUnknownError)) {
      error = new OutcomeUnknownError(compiled.key, error);
    }
    addParams(error, request);
    // V8 finds the function that awaits this call only once `send`'s promise has adopted ours.
    await Promise.resolve().then();
    if (error instanceof RoutecordError) Error.captureStackTrace?.(error, fail);
  }
  control.events?.noticed(control.ticket?.takeNotices() ?? []);
  if (!control.runsOn) control.events?.failed(error);
  return error;
}
