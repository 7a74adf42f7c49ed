import type { Answered } from "../client/responses/attempt-result.ts";
import type { BotCall } from "./bot-call.ts";
import { BotResponse } from "./response.ts";
import type { RateLimitData, RestManager } from "./rest-manager.ts";

const INVALID_WINDOW_MS = 600_000;

/** For the whole process, as in discord.js, since Discord counts for each IP address. */
const invalid = { count: 0, resetAtMs: 0 };

/** Does what discord.js does with every answer: it emits events, and notes the bucket's hash. */
export function reportAnswer(call: BotCall, { response }: Answered): void {
  const { rest, routeData, fetchOptions } = call;
  const { method } = fetchOptions;
  if (rest.listenerCount("response")) {
    const request = {
      method,
      path: routeData.original,
      route: routeData.bucketRoute,
      options: fetchOptions,
      data: call.data,
      retries: call.failures,
    };
    rest.emit("response", request, call.original?.response?.clone() ?? new BotResponse(response));
  }
  const value = response.headers.get("x-ratelimit-bucket");
  if (value) rest.hashes.set(call.hashKey, { value, lastAccess: Date.now() });
  if ([401, 403, 429].includes(response.status)) countInvalid(rest);
}

/** The only sign of a 429 that most bots get. It names no token, though discord.js's lines do. */
export function debugWait(call: BotCall, why: string, data: RateLimitData): void {
  const { method, route, hash, majorParameter, retryAfter } = data;
  const [id] = majorParameter.split("/");
  const limit = data.global ? "the global rate limit" : "a rate limit";
  const line = `${method} ${route} ${why}, and waits ${retryAfter} ms for ${limit}`;
  call.rest.emit("restDebug", `[REST ${hash}:${id}] ${line}`);
}

function countInvalid(rest: RestManager): void {
  const nowMs = Date.now();
  if (invalid.resetAtMs < nowMs) {
    invalid.resetAtMs = nowMs + INVALID_WINDOW_MS;
    invalid.count = 0;
  }
  const count = ++invalid.count;
  const interval = rest.options.invalidRequestWarningInterval;
  if (interval > 0 && count % interval === 0) {
    rest.emit("invalidRequestWarning", { count, remainingTime: invalid.resetAtMs - nowMs });
  }
}
