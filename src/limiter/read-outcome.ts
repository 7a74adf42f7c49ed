import type { Counters, Outcome, Scope, Throttled } from "./core/protocol/protocol.ts";

/** A `Headers`, or a record with lower-case names. */
export type HeaderSource =
  | { get(name: string): string | null }
  | Readonly<Record<string, string | readonly string[] | undefined>>;

const UNTIMED_WAIT_MS = 5_000;
/** Above the longest wait known (two days, for roles), and below what a timer can hold. */
const LONGEST_WAIT_MS = 7 * 24 * 3_600_000;
const LONGEST_HASH = 128;
const UNKNOWN_WEBHOOK = 10015;
const DECIMAL = /^\s*-?\d*\.?\d+(e[+-]?\d+)?\s*$/i;

/** Reads a response once, for the limiter. `body` is parsed JSON or text; only errors need it. */
export function readOutcome(status: number, headers: HeaderSource, body?: unknown): Outcome {
  const counters = readCounters(headers);
  if (status === 429) return readThrottle(headers, fieldsOf(body), counters);
  if (status === 401 || status === 403) {
    return counters ? { type: "rejected", status, counters } : { type: "rejected", status };
  }
  const outcome = counters
    ? ({ type: "learned", counters } as const)
    : ({ type: "opaque" } as const);
  // A 501 is about the request, and says nothing of the server's health.
  if (status >= 500 && status !== 501) return { ...outcome, failed: true };
  if (status === 404 && fieldsOf(body).code === UNKNOWN_WEBHOOK) return { ...outcome, gone: true };
  return counters || status >= 300 ? outcome : { type: "opaque", unmetered: true };
}

function readCounters(headers: HeaderSource): Counters | undefined {
  const hash = header(headers, "x-ratelimit-bucket");
  const bucket = hash && hash.length <= LONGEST_HASH ? hash : undefined;
  const limit = count(header(headers, "x-ratelimit-limit"));
  const remaining = count(header(headers, "x-ratelimit-remaining"));
  const resetAfterMs = milliseconds(header(headers, "x-ratelimit-reset-after"));
  if ((bucket ?? limit ?? remaining ?? resetAfterMs) === undefined) return undefined;
  return { bucket, limit, remaining, resetAfterMs };
}

function readThrottle(
  headers: HeaderSource,
  body: Record<string, unknown>,
  counters: Counters | undefined,
): Throttled {
  const inHeader = milliseconds(header(headers, "retry-after"));
  const inBody = milliseconds(body.retry_after);
  const timed = (inHeader ?? inBody) !== undefined;
  const retryAfterMs = timed ? waitOf(inHeader ?? 0, inBody) : UNTIMED_WAIT_MS;
  const scope = readScope(headers, body);
  if (!scope && !counters && inBody === undefined) {
    const cloudflare = timed ? "timed" : "untimed";
    return { type: "throttled", retryAfterMs, scope: "global", cloudflare };
  }
  const bucket = counters?.bucket;
  return { type: "throttled", retryAfterMs, scope: scope ?? "user", bucket, counters };
}

/** The header is whole seconds, rounded up. On a shared 429 it may say 1 whatever the wait is. */
function waitOf(inHeaderMs: number, inBodyMs: number | undefined): number {
  if (inBodyMs === undefined) return inHeaderMs;
  const isRounded = inHeaderMs === Math.ceil(inBodyMs / 1000) * 1000;
  return isRounded ? inBodyMs : Math.max(inHeaderMs, inBodyMs);
}

function readScope(headers: HeaderSource, body: Record<string, unknown>): Scope | undefined {
  const scope = header(headers, "x-ratelimit-scope")?.toLowerCase();
  if (scope === "user" || scope === "shared" || scope === "global") return scope;
  if (typeof body.global === "boolean") return body.global ? "global" : "user";
  return header(headers, "x-ratelimit-global")?.toLowerCase() === "true" ? "global" : undefined;
}

function header(headers: HeaderSource, name: string): string | undefined {
  const value =
    typeof headers.get === "function"
      ? headers.get(name)
      : (headers as Record<string, string | string[] | undefined>)[name];
  return typeof value === "string" ? value : value?.[0];
}

function fieldsOf(body: unknown): Record<string, unknown> {
  try {
    return Object(typeof body === "string" ? JSON.parse(body) : body) as Record<string, unknown>;
  } catch {
    return {};
  }
}

/** Junk reads as absent, and a negative as zero. */
function decimal(value: unknown): number | undefined {
  const number = typeof value === "string" && DECIMAL.test(value) ? Number(value) : value;
  return Number.isFinite(number) ? Math.max(0, number as number) : undefined;
}

function count(value: unknown): number | undefined {
  const number = decimal(value);
  return number && Math.floor(number);
}

function milliseconds(seconds: unknown): number | undefined {
  const number = decimal(seconds);
  // The allowance keeps binary rounding (1.1 * 1000) from adding a millisecond.
  return number && Math.min(Math.ceil(number * 1000 - 1e-6), LONGEST_WAIT_MS);
}
