/** When a request that may have been applied can be sent again. `nonce`: while Discord remembers it. */
export type Repeat = "always" | "nonce" | "never";

/** Counted apart from `retries`: a 429 is no fault, but each draws on the invalid-request budget. */
export const MAX_RATE_LIMIT_RETRIES = 5;
export const MAX_NOT_READY_RETRIES = 10;
/** Discord promises "a few minutes". */
export const NONCE_LIFE_MS = 90_000;

const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 2000;
const MAX_NOT_READY_MS = 5000;

/** With jitter, so that calls which failed together do not return together. */
export function backoffMs(failures: number): number {
  return (Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** failures) * (1 + Math.random())) / 2;
}

/** 423 is a lock that passes. 501 never does. */
export function isPassing(status: number): boolean {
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
