import { STATUS_CODES } from "node:http";
import type { Answered, AttemptResult } from "../client/responses/attempt-result.ts";
import { Rejections } from "../client/responses/rejections.ts";
import {
  ArgumentError,
  DiscordError,
  OutcomeUnknownError,
  RateLimitError,
  RefusedError,
  RoutecordError,
} from "../errors/errors.ts";
import type { BotCall } from "./bot-call.ts";
import { errorClassesOf } from "./error-classes.ts";
import { describe429, describeWait } from "./rate-limits.ts";
import { BotResponse, resultOf } from "./response.ts";

/** For the whole process, as is the limiter that pauses a credential. */
export const rejections = new Rejections();

/** How an attempt failed: with a 5xx, or with what the bot would have caught. */
export type Failure = { readonly status: number } | { readonly error: unknown };

export function failureOf(call: BotCall, attempt: AttemptResult): Failure | undefined {
  if (attempt.response) {
    const { status } = attempt.response;
    return status >= 500 ? { status } : undefined;
  }
  if (attempt.why === "timeout") return { error: abortError() };
  return { error: call.original?.error ?? attempt.error.cause };
}

/** The error that discord.js throws for a last answer of 400 to 599. */
export async function answerError(call: BotCall, attempt: Answered): Promise<Error> {
  const { DiscordAPIError, HTTPError, RateLimitError } = await errorClassesOf(call.library);
  const { response, outcome } = attempt;
  const { status, statusText } = response;
  if (outcome.type === "throttled") return new RateLimitError(describe429(call, attempt, outcome));
  if (status >= 500) return new HTTPError(status, statusText, ...requestOf(call));
  // The body of a refusal may have been lost on the way.
  const result = response.bytes.length
    ? await resultOf(new BotResponse(response))
    : new ArrayBuffer(0);
  const said = Object(result) as Record<string, unknown>;
  return new DiscordAPIError(
    said,
    "code" in said ? said.code : said.error,
    status,
    ...requestOf(call),
  );
}

export interface Circumstances {
  /** An older call of the same route and major parameter is still open. */
  readonly isBehind: boolean;
  /** The last failure of any call, for one that an outage kept from being sent. */
  readonly lastFailure: Failure | undefined;
}

/** Turns what `send` threw into what discord.js would throw. None of our classes is left. */
export async function botError(
  call: BotCall,
  thrown: unknown,
  { isBehind, lastFailure }: Circumstances,
): Promise<unknown> {
  const { signal } = call.data;
  const { lastAttempt } = call;
  const error = thrown instanceof OutcomeUnknownError ? thrown.cause : thrown;
  if (signal?.aborted && error === signal.reason) {
    return isBehind ? new Error("Request aborted manually") : abortError();
  }
  if (!(error instanceof RoutecordError)) return error;
  if (error.name === "StoreError") return new Error(error.message);
  if (error instanceof ArgumentError) return call.original?.error;

  const classes = await errorClassesOf(call.library);
  const why = error instanceof RefusedError ? error.why : undefined;
  if (why === "closed") return abortError();
  if (why === "credential_paused") {
    const { status, message, code } = rejections.replyFor(call.route);
    return new classes.DiscordAPIError({ message, code }, code, status, ...requestOf(call));
  }
  if (error instanceof RateLimitError || error instanceof RefusedError) {
    const kind = why ? "global" : "bucket";
    const wait = { ms: error.retryAfterMs ?? 0, kind, limit: undefined } as const;
    const rejection = new classes.RateLimitError(describeWait(call, wait));
    // discord.js has no such refusals, so only the message can say what happened.
    return why ? Object.assign(rejection, { message: error.message }) : rejection;
  }
  // An earlier attempt may have done the work, but its result is lost.
  if (error instanceof DiscordError) return await answerError(call, lastAttempt as Answered);
  const failure = (lastAttempt && failureOf(call, lastAttempt)) ?? lastFailure ?? { status: 503 };
  if ("error" in failure) return failure.error;
  return new classes.HTTPError(failure.status, STATUS_CODES[failure.status]!, ...requestOf(call));
}

function requestOf({ fetchOptions, url, data }: BotCall): [string, string, BotCall["data"]] {
  return [fetchOptions.method, url, data];
}

/** discord.js ends an attempt, at its timeout or its signal, by aborting with no reason. */
function abortError(): unknown {
  return AbortSignal.abort().reason;
}
