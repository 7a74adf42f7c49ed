import { PROXY_ERROR_HEADER } from "../client/sending/proxy-answers.ts";
import {
  NetworkError,
  OutcomeUnknownError,
  RateLimitError,
  RefusedError,
  TimeoutError,
} from "../errors/errors.ts";

/** An answer of the proxy's own, in the shape of Discord's errors. */
export interface Reply {
  readonly status: number;
  /** One of a fixed few words, for the `Routecord-Proxy-Error` header and for metrics. */
  readonly why: string;
  readonly message: string;
  /** Discord's error code. Default 0. */
  readonly code?: number;
  readonly retryAfterMs?: number;
}

const BUSY_RETRY_MS = 1000;
const SPENT_RETRY_MS = 60_000;

export const BAD_TARGET: Reply = {
  status: 400,
  why: "bad_target",
  message: 'the request must be for a path of the upstream, with no empty, "." or ".." segment',
};

export const BODY_STALLED: Reply = {
  status: 408,
  why: "body_stalled",
  message: "the request's body stopped arriving",
};

/** A 429, since that is the one refusal which every Discord client waits out and sends again. */
export const BUFFER_FULL: Reply = {
  status: 429,
  why: "buffer_full",
  message: "the proxy holds too many bytes already (--max-buffered-mb)",
  retryAfterMs: BUSY_RETRY_MS,
};

/** It can come back at once, and wait here again. */
export const STILL_QUEUED: Reply = {
  status: 429,
  why: "still_queued",
  message: "the request waited in the proxy's queue, and was not sent (--max-queue-ms)",
  retryAfterMs: 0,
};

export const OUTAGE: Reply = {
  status: 429,
  why: "outage",
  message: "Discord is failing or cannot be reached, and the request is safe to make again",
  retryAfterMs: BUSY_RETRY_MS,
};

export const SHUTTING_DOWN: Reply = {
  status: 503,
  why: "shutting_down",
  message: "the proxy is shutting down, and did not send the request",
  retryAfterMs: BUSY_RETRY_MS,
};

export function bodyTooLarge(maxBytes: number): Reply {
  const message = `the body is larger than the proxy's limit of ${maxBytes} bytes (--max-body-mb)`;
  return { status: 413, why: "body_too_large", message, code: 40005 };
}

export function rateLimited(retryAfterMs: number): Reply {
  const message = "a rate limit holds the request back, and it was not sent";
  return { status: 429, why: "rate_limited", message, retryAfterMs };
}

/** What to tell the caller of a request that ended with no answer to pass on. */
export function replyTo(error: unknown): Reply {
  const { message } = error as Error;
  if (error instanceof RateLimitError) return rateLimited(error.retryAfterMs);
  if (error instanceof RefusedError) {
    const { why, retryAfterMs = why === "backlogged" ? BUSY_RETRY_MS : SPENT_RETRY_MS } = error;
    return why === "closed" ? SHUTTING_DOWN : { status: 429, why, message, retryAfterMs };
  }
  // Not 502 or 503: clients that would not repeat a lost write do repeat after those.
  if (error instanceof OutcomeUnknownError) return { status: 504, why: "outcome_unknown", message };
  if (error instanceof TimeoutError) return { status: 504, why: "upstream_timeout", message };
  if (error instanceof NetworkError) return { status: 502, why: "upstream_failed", message };
  return { status: 503, why: "store_failed", message: "the store of limits failed; see the log" };
}

/** Header names and values in turn, and the body. `inMs`: the caller's API version counts in ms. */
export function renderReply(reply: Reply, inMs: boolean): [headers: string[], body: Uint8Array] {
  const { status, why, message, code = 0, retryAfterMs } = reply;
  // discord.py takes a 429 with no Via for a Cloudflare ban.
  const headers = ["content-type", "application/json", "via", "1.1 routecord"];
  headers.push(PROXY_ERROR_HEADER, why);
  let body: object = { message, code };
  if (retryAfterMs !== undefined) {
    const waitMs = Math.max(1, Math.ceil(retryAfterMs));
    const seconds = waitMs / 1000;
    headers.push("retry-after", String(Math.ceil(seconds)));
    if (status === 429) {
      // Shared, as Discord never saw it and it does not count towards a ban.
      headers.push("x-ratelimit-scope", "shared", "x-ratelimit-reset-after", String(seconds));
      body = { ...body, retry_after: inMs ? waitMs : seconds, global: false };
    }
  }
  return [headers, Buffer.from(JSON.stringify(body))];
}
