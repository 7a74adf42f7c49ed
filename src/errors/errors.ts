import type { Body } from "../http/transport.ts";
import type { Refusal, Scope } from "../limiter/core/protocol/protocol.ts";

/** The base of every error that a call rejects with, an abort's reason aside. */
export class RoutecordError extends Error {
  override readonly name: string = "RoutecordError";
  /** The method and template, as in `GET /channels/{channel_id}`. Never the URL, which can hold a token. */
  readonly route: string | undefined;
  /** The path's values, as in `{ guild_id, user_id }`, without any token. Empty if one was invalid. */
  readonly params: Readonly<Record<string, string>> = {};

  constructor(route: string | undefined, message: string, options?: { cause?: unknown }) {
    super(route ? `${route}: ${message}` : message, options);
    this.route = route;
  }

  /** Its fields, and the message and cause, which `JSON.stringify` would leave out. */
  toJSON(): object {
    const { name, message, cause } = this;
    return Object.assign({ name, message }, this, cause instanceof RoutecordError ? { cause } : {});
  }
}

/** One complaint about one field of a request. */
export interface FieldError {
  /** As in `embeds[0].title`. Empty for the body as a whole. */
  readonly path: string;
  /** As in `BASE_TYPE_REQUIRED`. */
  readonly code: string;
  readonly message: string;
}

/** What a route needs, as keys of `Permission`. Discord does not say which of them is missing. */
export interface RouteNeeds {
  readonly usually: readonly string[];
  /** As well or instead, with some fields, channels or targets. */
  readonly sometimes: readonly string[];
  /** The bot's highest role may have to be above the target. */
  readonly hierarchy: boolean;
}

/** Discord, or something in front of it, answered with an error. */
export class DiscordError extends RoutecordError {
  override readonly name = "DiscordError";
  declare readonly status: number;
  /** Discord's JSON error code, where the answer has one. */
  declare readonly code: number | undefined;
  declare readonly fields: readonly FieldError[];
  /** The answer's JSON, or the start of its text, with secrets removed. */
  declare readonly body: unknown;
  /** With the code 50001 or 50013, where the route's permissions are known. */
  declare readonly needs?: RouteNeeds;

  constructor(
    route: string,
    message: string,
    details: Pick<DiscordError, "status" | "code" | "fields" | "body" | "needs">,
  ) {
    super(route, message);
    Object.assign(this, details);
  }
}

/** What each forbidden call sent, for `explainDenial`. On the error itself, a log would show it. */
export const forbiddenBodies: WeakMap<object, Body | Promise<Body> | undefined> = new WeakMap();

/** A rate limit outlasts `maxWaitMs`, or kept refusing the call. Nothing was applied. */
export class RateLimitError extends RoutecordError {
  override readonly name = "RateLimitError";
  readonly retryAfterMs: number;
  /** Whose 429 it was. `undefined` when the limiter refused the call from what it already knew. */
  readonly scope: Scope | "cloudflare" | undefined;
  /** Discord's JSON error code, where the 429 has one. It names the limit, as 30046 does old edits. */
  readonly code: number | undefined;

  constructor(
    route: string,
    retryAfterMs: number,
    scope?: Scope | "cloudflare",
    { code, message }: { code?: number | undefined; message?: string | undefined } = {},
  ) {
    let what = scope === "cloudflare" ? "blocked by Cloudflare" : "rate limited";
    const said = [code && `code ${code}`, message].filter(Boolean).join(": ");
    if (said) what += ` (${said})`;
    super(route, `${what}; try again in ${Math.ceil(retryAfterMs)} ms`);
    this.retryAfterMs = retryAfterMs;
    this.scope = scope;
    this.code = code;
  }
}

type Why = Exclude<Refusal, "wait_too_long" | "outage"> | "closed";

const REFUSALS: Partial<Record<Why, string>> = {
  closed: "the client is closed",
  backlogged: "too many calls are waiting (limits.maxPending)",
  invalid_budget_spent: "too many 401, 403 and 429 answers; more would get this IP banned",
  credential_paused: "Discord has just rejected this token or webhook",
};

/** The call was turned away before it reached Discord. */
export class RefusedError extends RoutecordError {
  override readonly name = "RefusedError";
  readonly why: Why;
  /** When to try again, where that is known. */
  readonly retryAfterMs: number | undefined;

  constructor(route: string, why: Why, retryAfterMs?: number) {
    super(route, REFUSALS[why] ?? why);
    this.why = why;
    this.retryAfterMs = retryAfterMs;
  }
}

/** The last attempt ran out of time. The call is safe to make again. */
export class TimeoutError extends RoutecordError {
  override readonly name = "TimeoutError";
}

/** The last attempt got no whole answer. The call is safe to make again. */
export class NetworkError extends RoutecordError {
  override readonly name = "NetworkError";
}

/** A write may or may not have been applied, and repeating it could apply it twice. See `cause`. */
export class OutcomeUnknownError extends RoutecordError {
  override readonly name = "OutcomeUnknownError";

  constructor(route: string, cause: Error) {
    const what = cause.message.replace(`${route}: `, "");
    super(route, `the outcome is unknown, as Discord may have applied the call (${what})`, {
      cause,
    });
  }
}

/** `.all()` has yielded all that it can reach, and the list goes on, or may. */
export class IncompleteListError extends RoutecordError {
  override readonly name = "IncompleteListError";
}

/** An argument cannot be sent as it is. Its value is never quoted, since it may be a secret. */
export class ArgumentError extends RoutecordError {
  override readonly name = "ArgumentError";
  /** The name of the parameter, option or field at fault. */
  readonly argument: string;

  constructor(argument: string, problem: string, route?: string, options?: { cause?: unknown }) {
    super(route, `${argument} ${problem}`, options);
    this.argument = argument;
  }
}
