import {
  forbiddenBodies,
  NetworkError,
  RateLimitError,
  RefusedError,
  TimeoutError,
} from "../../errors/errors.ts";
import type { Denial } from "../../limiter/ticket.ts";
import type { PreparedRequest } from "../calls/prepared-request.ts";
import type { Answered } from "../responses/attempt-result.ts";
import { discordError, discordSaid } from "../responses/discord-error.ts";
import type { History } from "../responses/retry.ts";
import { redact, redactedCause, secretsOf } from "./redact.ts";

/** The error for a call that the limiter gave no turn. */
export function deniedError(
  { compiled: { key } }: PreparedRequest,
  denial: Exclude<Denial, { type: "merged" }>,
  { lastFailure }: History,
): Error {
  if (denial.type === "store_failed") return denial.error;
  if (denial.type === "cancelled") return new RefusedError(key, "closed");
  const { why, retryAfterMs } = denial;
  if (why === "outage") {
    const last =
      lastFailure instanceof Error ? lastFailure.message.replace(`${key}: `, "") : lastFailure;
    const message = `an outage has outlasted maxWaitMs${last ? ` (${last})` : ""}`;
    return new NetworkError(key, message, { cause: lastFailure });
  }
  if (why === "wait_too_long") return new RateLimitError(key, retryAfterMs ?? 0);
  return new RefusedError(key, why, retryAfterMs);
}

/** The error for a last answer that is no success. */
export function responseError(request: PreparedRequest, attempt: Answered): Error {
  const { key } = request.compiled;
  const { response, outcome } = attempt;
  const text = redact(response.text(), secretsOf(request, attempt.authorization));
  if (outcome.type !== "throttled") {
    const error = discordError(key, response.status, text, request.compiled.needs);
    if (error.status === 403) forbiddenBodies.set(error, request.buffering?.body ?? request.body);
    return error;
  }
  const scope = outcome.cloudflare ? "cloudflare" : outcome.scope;
  return new RateLimitError(key, outcome.retryAfterMs, scope, discordSaid(text));
}

export function timeoutError({ compiled, timeoutMs }: PreparedRequest): Error {
  return new TimeoutError(compiled.key, `timed out after ${timeoutMs} ms`);
}

export function networkError(
  request: PreparedRequest,
  authorization: string | undefined,
  thrown: unknown,
): Error {
  const cause = redactedCause(thrown, secretsOf(request, authorization));
  return new NetworkError(request.compiled.key, cause.message, { cause });
}
