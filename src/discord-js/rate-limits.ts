import type { Answered } from "../client/responses/attempt-result.ts";
import type { PauseAhead, Throttled } from "../limiter/core/protocol/protocol.ts";
import type { BotCall } from "./bot-call.ts";
import { errorClassesOf } from "./error-classes.ts";
import { BURST, type RateLimitData } from "./rest-manager.ts";

/** A wait as discord.js describes it. */
export function describeWait(
  call: BotCall,
  { ms, kind, limit = Infinity }: PauseAhead,
): RateLimitData {
  const { bucketRoute, majorParameter } = call.routeData;
  const waitMs = Math.ceil(ms) + offsetMs(call);
  return {
    global: kind === "global",
    method: call.fetchOptions.method,
    url: call.url,
    route: bucketRoute,
    majorParameter,
    hash: call.hash,
    limit: kind === "global" ? call.route.limits!.globalPerSecond : limit,
    timeToReset: waitMs,
    retryAfter: waitMs,
    sublimitTimeout: kind === "hidden" ? waitMs : 0,
    scope: "user",
  };
}

/** A 429 as discord.js describes it. */
export function describe429(call: BotCall, { response }: Answered, said: Throttled): RateLimitData {
  const { headers } = response;
  const { limit, remaining, resetAfterMs } = said.counters ?? {};
  const isEmpty = remaining === 0 && resetAfterMs !== undefined;
  const kind = headers.get("x-ratelimit-global") ? "global" : isEmpty ? "bucket" : "hidden";
  const data = {
    ...describeWait(call, { ms: said.retryAfterMs, kind, limit }),
    scope: headers.get("x-ratelimit-scope") ?? "user",
  };
  if (data.majorParameter === BURST) return { ...data, limit: Infinity, sublimitTimeout: 0 };
  // It adds the offset when it reads a reset, and again when it reports one.
  const offset = offsetMs(call);
  const resetMs = data.global ? said.retryAfterMs : resetAfterMs;
  return { ...data, timeToReset: resetMs === undefined ? offset : resetMs + 2 * offset };
}

/** The error that `rejectOnRateLimit` asks for, if it asks for one. */
export async function rejectionFor(call: BotCall, data: RateLimitData): Promise<Error | undefined> {
  const rule = call.rest.options.rejectOnRateLimit;
  const rejects =
    typeof rule === "function"
      ? await rule(data)
      : !!rule && rule.some((start) => data.route.startsWith(start.toLowerCase()));
  return rejects ? new (await errorClassesOf(call.library)).RateLimitError(data) : undefined;
}

/** The limiter allows for the network by itself, so the offset only goes into what is reported. */
function offsetMs({ rest: { options }, routeData }: BotCall): number {
  const { offset } = options;
  return Math.max(0, typeof offset === "number" ? offset : offset(routeData.bucketRoute));
}
