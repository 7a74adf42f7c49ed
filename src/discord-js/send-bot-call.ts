import type { PreparedRequest } from "../client/calls/prepared-request.ts";
import type { Answered, AttemptResult } from "../client/responses/attempt-result.ts";
import { send } from "../client/sending/send.ts";
import type { RawResponse } from "../http/transport.ts";
import { afterMicrotasks } from "../limiter/timers.ts";
import type { Attachment } from "./attachment.ts";
import type { BotCall } from "./bot-call.ts";
import { answerError, botError, failureOf, rejections } from "./errors.ts";
import { debugWait, reportAnswer } from "./events.ts";
import { describe429, rejectionFor } from "./rate-limits.ts";
import { afterOlderReads, followsOlderRead, wakeNextRead } from "./read-order.ts";
import { BotResponse } from "./response.ts";
import type { ResponseLike } from "./rest-manager.ts";

type AttachedCall = BotCall<Attachment>;

/**
 * Sends a call of the bot's, and gives it the answer, events and error that discord.js would. A
 * backlog waits here, and bound functions are half the size of an `await` and closures.
 */
export function sendBotCall(call: AttachedCall, prepared: PreparedRequest): Promise<ResponseLike> {
  const request = Object.assign(prepared, {
    control: call.control,
    onAttempt: afterAttempt.bind(call),
    onAnswerBytes: noteProgress.bind(call),
  });
  call.attachment.waits.add(call);
  const sent = send(call, request) as Promise<RawResponse>;
  return sent.then(answered.bind(call), failed.bind(call));
}

function answered(this: AttachedCall, response: RawResponse): ResponseLike | Promise<ResponseLike> {
  const { lastAttempt: last, nonce } = this;
  if (response.status >= 400 && response.status < 600) return refused(this, last as Answered);
  if (followsOlderRead(this)) return afterOlderReads(this).then(answered.bind(this, response));
  wakeNextRead(this);
  this.attachment.waits.delete(this);
  const isAsSent = response === last?.response && !last.isShared && nonce === undefined;
  return (isAsSent && this.original?.response) || new BotResponse(response, nonce);
}

async function refused(call: AttachedCall, attempt: Answered): Promise<never> {
  return await failed.call(call, await answerError(call, attempt).catch((error: unknown) => error));
}

async function failed(this: AttachedCall, thrown: unknown): Promise<never> {
  const { rest, waits, token } = this.attachment;
  try {
    // Calls that the same signal has aborted must still find this one ahead of them.
    if (this.control.runsOn) await new Promise<void>(afterMicrotasks);
    const { lastFailure } = this.attachment;
    const error = await botError(this, thrown, { isBehind: waits.isBehind(this), lastFailure });
    // discord.js forgets a token that gets a 401. One that was set since has done no wrong.
    const isRefused = Object(error).status === 401 && this.data.auth;
    if (isRefused && token.isCurrent(this.fetchOptions.headers.Authorization)) rest.setToken(null);
    throw error;
  } finally {
    wakeNextRead(this);
    waits.delete(this);
  }
}

/** discord.js's timeout ends with the headers, so an answer that is still arriving must not meet it. */
function noteProgress(this: AttachedCall): void {
  const attempt: { progressAtMs: number } | undefined = this.control.attempt;
  if (attempt) attempt.progressAtMs = performance.now();
}

function afterAttempt(this: AttachedCall, attempt: AttemptResult): Promise<void> | undefined {
  const { attachment } = this;
  wakeNextRead(this);
  // discord.js's events are about requests, and the call that made this one has had them.
  if (attempt.isShared) return void (this.lastAttempt = attempt);
  if (attempt.response) rejections.note(this.route, attempt);
  // discord.js has nothing more to say of a call that was aborted.
  if (this.control.runsOn) return undefined;
  this.lastAttempt = attempt;
  if (attempt.response) reportAnswer(this, attempt);
  const failure = failureOf(this, attempt);
  if (failure) {
    attachment.lastFailure = failure;
    this.failures++;
    attachment.waits.recheck(this);
  }
  if (!attempt.response || attempt.outcome.type !== "throttled") return undefined;
  const data = describe429(this, attempt, attempt.outcome);
  return rejectionFor(this, data).then((rejection) => {
    if (rejection) throw rejection;
    debugWait(this, `got a 429 of scope ${data.scope}`, data);
    // discord.js asks the rule only once about a hidden limit.
    attachment.waits.recheck(this, data.sublimitTimeout);
  });
}
