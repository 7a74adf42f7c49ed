import type { Answered, AttemptResult } from "../client/responses/attempt-result.ts";
import type { PreparedRequest, SendContext } from "../client/calls/prepared-request.ts";
import { send } from "../client/sending/send.ts";
import type { RawResponse } from "../http/transport.ts";
import { afterMicrotasks } from "../limiter/timers.ts";
import type { Address } from "./address.ts";
import type { Attachment } from "./attachment.ts";
import { type BotCall, newBotCall } from "./bot-call.ts";
import { answerError, botError, failureOf, rejections } from "./errors.ts";
import { debugWait, reportAnswer } from "./events.ts";
import { describe429, rejectionFor } from "./rate-limits.ts";
import { BotResponse } from "./response.ts";
import type { BotRequest, ResolvedRequest, ResponseLike } from "./rest-manager.ts";
import { transportFor } from "./transport.ts";

/** One call: as the bot made it, as discord.js encoded it, and as `send` takes it. */
export interface EncodedCall {
  readonly request: BotRequest;
  readonly resolved: ResolvedRequest;
  readonly prepared: PreparedRequest;
  readonly address: Address;
  /** A nonce that we added. */
  readonly nonce: unknown;
}

/** Sends a call of the bot's, and gives it the answer, events and error that discord.js would. */
export async function sendBotCall(
  attachment: Attachment,
  { request, resolved, prepared, address, nonce }: EncodedCall,
): Promise<ResponseLike> {
  const { rest, library, client, waits } = attachment;
  const call = newBotCall(attachment, request, resolved, prepared.route);
  const context: SendContext = {
    calls: client.calls,
    transport: transportFor(rest, library, call.fetchOptions, call.original),
    origin: address.origin,
    basePath: address.basePath,
    onEvent: client.onEvent,
  };
  const onAttempt = (attempt: AttemptResult): unknown => afterAttempt(attachment, call, attempt);
  // discord.js's timeout ends with the headers, so an answer that is still arriving must not meet it.
  const onAnswerBytes = (): void => {
    const attempt: { progressAtMs: number } | undefined = call.control.attempt;
    if (attempt) attempt.progressAtMs = performance.now();
  };

  waits.add(call);
  try {
    const own = { control: call.control, onAttempt, onAnswerBytes, isHeld: true };
    const response = (await send(context, Object.assign(own, prepared))) as RawResponse;
    if (response.status >= 400 && response.status < 600) {
      throw await answerError(call, call.lastAttempt as Answered);
    }
    const { lastAttempt: last } = call;
    const isAsSent = response === last?.response && !last.isShared && nonce === undefined;
    return (isAsSent && call.original.response) || new BotResponse(response, nonce);
  } catch (thrown) {
    // Calls that the same signal has aborted must still find this one ahead of them.
    if (call.control.runsOn) await new Promise<void>(afterMicrotasks);
    const { lastFailure, token } = attachment;
    const error = await botError(call, thrown, { isBehind: waits.isBehind(call), lastFailure });
    // discord.js forgets a token that gets a 401. One that was set since has done no wrong.
    const isRefused = Object(error).status === 401 && call.data.auth;
    if (isRefused && token.isCurrent(call.fetchOptions.headers.Authorization)) rest.setToken(null);
    throw error;
  } finally {
    waits.delete(call);
  }
}

function afterAttempt(
  attachment: Attachment,
  call: BotCall,
  attempt: AttemptResult,
): Promise<void> | undefined {
  // discord.js's events are about requests, and the call that made this one has had them.
  if (attempt.isShared) return void (call.lastAttempt = attempt);
  if (attempt.response) rejections.note(call.route, attempt);
  // discord.js has nothing more to say of a call that was aborted.
  if (call.control.runsOn) return undefined;
  call.lastAttempt = attempt;
  if (attempt.response) reportAnswer(call, attempt);
  const failure = failureOf(call, attempt);
  if (failure) {
    attachment.lastFailure = failure;
    call.failures++;
    attachment.waits.recheck(call);
  }
  if (!attempt.response || attempt.outcome.type !== "throttled") return undefined;
  const data = describe429(call, attempt, attempt.outcome);
  return rejectionFor(call, data).then((rejection) => {
    if (rejection) throw rejection;
    debugWait(call, `got a 429 of scope ${data.scope}`, data);
    // discord.js asks the rule only once about a hidden limit.
    attachment.waits.recheck(call, data.sublimitTimeout);
  });
}
