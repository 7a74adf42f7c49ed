import type { Reach } from "../../http/transport.ts";
import type { LimitedRoute } from "../../limiter/core/protocol/protocol.ts";
import type { Ticket } from "../../limiter/ticket.ts";
import type { CompiledEndpoint } from "../../routing/compile.ts";
import { type Answered, type AttemptResult, isSuccess } from "./attempt-result.ts";
import { codeOf } from "./discord-error.ts";

/** When a request that may have been applied can be sent again. `nonce`: while Discord remembers it. */
export type Repeat = "always" | "nonce" | "never";

export type RetryCause = "rate_limit" | "not_ready" | "server" | "network" | "timeout";

/** What follows an attempt. */
export type Step =
  | { readonly type: "done" | "fail" }
  /** An earlier attempt lost its answer, and this one shows that it worked. */
  | { readonly type: "already_done" }
  /** An earlier attempt lost its answer, and may be why this one was refused. */
  | { readonly type: "unknown" }
  | {
      readonly type: "retry";
      readonly why: RetryCause;
      readonly inMs: number;
      /** It spends none of the call's retries. */
      readonly isFree?: true;
      /** They are spent, so it waits with the other calls that its failing route keeps. */
      readonly isKept?: true;
    };

/** As much of a request as decides its retries. */
export interface RetryRules {
  readonly compiled: CompiledEndpoint;
  readonly route: Pick<LimitedRoute, "maxWaitMs" | "maxOutageMs">;
  readonly repeat: Repeat;
  readonly repeatWrites?: boolean | undefined;
  readonly retries: number;
  /** How many 429s it waits out. Default 5. */
  readonly rateLimitRetries?: number | undefined;
  /** Without one the caller wants answers as they come, a "not ready" included. */
  readonly parse?: unknown;
}

/** What a call remembers of its earlier attempts. */
export interface History {
  readonly retried: readonly RetryCause[];
  readonly lastFailure?: Error | string;
  /** How long it has waited in a proxy for an outage to end. */
  readonly outageMs?: number;
  /** When the first attempt left that Discord may have applied without saying so. */
  readonly maybeAppliedAtMs: number | undefined;
}

export const NO_ATTEMPTS: History = { retried: [], maybeAppliedAtMs: undefined };

/** Counted apart from `retries`: a 429 is no fault, but each draws on the invalid-request budget. */
const MAX_RATE_LIMIT_RETRIES = 5;
const MAX_NOT_READY_RETRIES = 10;
/** Discord promises "a few minutes". */
export const NONCE_LIFE_MS = 90_000;

const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 2000;
const MAX_NOT_READY_MS = 5000;
const UNKNOWN_WEBHOOK = 10015;

export const DONE: Step = { type: "done" };
export const FAIL: Step = { type: "fail" };

/** From what the route allows, and what this request's body holds. */
export function repeatOf(
  { idempotent }: CompiledEndpoint,
  body: { readonly appends?: boolean; readonly hasNonce?: boolean },
): Repeat {
  return idempotent && !body.appends ? "always" : body.hasNonce ? "nonce" : "never";
}

/**
 * Every decision to send a call again is made here. The `ticket` knows whether its route is
 * failing. `random`, from 0 to 1, is the jitter.
 */
export function nextStep(
  rules: RetryRules,
  history: History,
  attempt: AttemptResult,
  ticket: Pick<Ticket, "wouldBeKept" | "servesOthers">,
  random: number,
): Step {
  const maxWaitMs = rules.route.maxWaitMs ?? Infinity;
  const status = attempt.response?.status ?? 0;

  if (attempt.handedBack === "outage") {
    const isOver =
      rules.retries === 0 || outageMs(history, attempt) >= (rules.route.maxOutageMs ?? maxWaitMs);
    return isOver ? FAIL : { type: "retry", why: "network", inMs: 0, isFree: true };
  }

  if (!attempt.response || isTransient(status)) {
    const localCause = !attempt.response && attempt.localCause;
    if (localCause === "set_up") return FAIL;
    if (rules.repeat === "never" && !rules.repeatWrites && mayBeApplied(attempt)) return FAIL;
    const why = attempt.response ? "server" : attempt.why;
    if (localCause === "stale_connection") return { type: "retry", why, inMs: 0, isFree: true };
    const failures = count(history, "server", "network", "timeout");
    // A backoff could take a first answer past its 3 s. discord.js repeats only one that has left.
    const isDue = rules.compiled.isCallback && attempt.reach === "sent";
    const retry: Step = { type: "retry", why, inMs: isDue ? 0 : backoffMs(failures, random) };
    if (failures < rules.retries) return retry;
    if (rules.retries === 0) return FAIL;
    if (ticket.wouldBeKept()) return { type: "retry", why, inMs: 0, isFree: true, isKept: true };
    // Two merged calls are too few to be kept, and would each have had their attempts.
    return failures <= 2 * rules.retries && ticket.servesOthers() ? retry : FAIL;
  }

  if (attempt.outcome.type === "throttled") {
    const { retryAfterMs: inMs, cloudflare } = attempt.outcome;
    if (cloudflare === "untimed" || inMs > maxWaitMs) return FAIL;
    if (attempt.handedBack) return { type: "retry", why: "rate_limit", inMs, isFree: true };
    if (count(history, "rate_limit") >= (rules.rateLimitRetries ?? MAX_RATE_LIMIT_RETRIES))
      return FAIL;
    return { type: "retry", why: "rate_limit", inMs };
  }

  if (status === 202 && rules.parse) {
    const waits = count(history, "not_ready");
    const inMs = notReadyMs(attempt.body, waits);
    if (inMs === undefined) return DONE;
    if (inMs > maxWaitMs || waits >= MAX_NOT_READY_RETRIES) return FAIL;
    return { type: "retry", why: "not_ready", inMs };
  }

  if (isSuccess(status)) return DONE;
  const isRepeat = history.maybeAppliedAtMs !== undefined || attempt.wasCopied;
  return isRepeat ? afterRefusedRepeat(rules.compiled, attempt) : FAIL;
}

/** The history with one more attempt in it. */
export function remember(history: History, attempt: AttemptResult, next: Step): History {
  return {
    retried:
      next.type === "retry" && !next.isFree ? [...history.retried, next.why] : history.retried,
    lastFailure: attempt.response ? `status ${attempt.response.status}` : attempt.error,
    outageMs: outageMs(history, attempt),
    maybeAppliedAtMs:
      history.maybeAppliedAtMs ?? (mayBeApplied(attempt) ? attempt.sentAtMs : undefined),
  };
}

/** Whether making the call anew could apply it twice. `reach` is of an attempt that is still out. */
export function mayBeDoubled({ repeat }: RetryRules, history: History, reach?: Reach): boolean {
  return repeat !== "always" && (history.maybeAppliedAtMs !== undefined || reach === "sent");
}

/** A retry can wait so long for its turn that Discord has forgotten its nonce. */
export function isTooLate(rules: RetryRules, history: History, nowMs: number): boolean {
  const isOld = nowMs - (history.maybeAppliedAtMs ?? nowMs) > NONCE_LIFE_MS;
  return isOld && rules.repeat === "nonce" && !rules.repeatWrites;
}

function outageMs(history: History, { handedBack, durationMs }: AttemptResult): number {
  return (history.outageMs ?? 0) + (handedBack === "outage" ? durationMs : 0);
}

function count({ retried }: History, ...causes: RetryCause[]): number {
  return retried.filter((why) => causes.includes(why)).length;
}

function mayBeApplied({ reach, response, wasCopied }: AttemptResult): boolean {
  return reach === "sent" && (!response || !!wasCopied || response.status >= 500);
}

/** What a refusal means when an earlier attempt may have been applied. */
function afterRefusedRepeat(compiled: CompiledEndpoint, attempt: Answered): Step {
  const { route, wire } = compiled;
  const isDone = wire.alreadyDone
    ? codeOf(attempt.body) === wire.alreadyDone
    : findsItDeleted(compiled, attempt);
  if (isDone) return { type: "already_done" };
  // An edit can take away the right to make it, as when it archives a thread.
  const isEdit = route.method === "PATCH" || route.method === "PUT";
  return isEdit || wire.alreadyDone ? { type: "unknown" } : FAIL;
}

/** Codes from 10001 up say "Unknown Message" and the like. A path that Discord lacks has code 0. */
function findsItDeleted({ route }: CompiledEndpoint, { response, body }: Answered): boolean {
  if (route.method !== "DELETE" || response.status !== 404) return false;
  const code = codeOf(body) ?? 0;
  // A webhook's messages outlive it, as an interaction's do its token.
  if (code === UNKNOWN_WEBHOOK) return !route.path.includes("/messages/");
  return code > 10_000 && code < 11_000;
}

/** With jitter, so that calls which failed together do not return together. */
export function backoffMs(failures: number, random: number): number {
  return (Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** failures) * (1 + random)) / 2;
}

/** 423 is a lock that passes. 501 never does. */
function isTransient(status: number): boolean {
  return status === 423 || (status >= 500 && status !== 501);
}

/** How long a 202's body asks to be waited out, or undefined where it is a result. */
export function notReadyMs(body: unknown, waits: number): number | undefined {
  const { code, retry_after: after } = Object(body) as Record<string, unknown>;
  if (!/^11\d{4}$/.test(String(code))) return undefined;
  if (typeof after !== "number" || after <= 0) return Math.min(MAX_NOT_READY_MS, 1000 * 2 ** waits);
  // Userdoccers: this one code gives milliseconds.
  return Math.max(FIRST_BACKOFF_MS, code === 110001 ? after : after * 1000);
}
