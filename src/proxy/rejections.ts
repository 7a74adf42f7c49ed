import type { Answered } from "../client/attempt-result.ts";
import { faultOf } from "../limiter/core/faults.ts";
import type { LimitedRoute } from "../limiter/core/protocol.ts";
import type { Reply } from "./replies.ts";

const MAX_REMEMBERED = 10_000;
const MAX_MESSAGE_LENGTH = 200;
const why = "credential_paused";
const BAD_TOKEN: Reply = { status: 401, why, message: "401: Unauthorized" };
const GONE_WEBHOOK: Reply = { status: 404, why, message: "Unknown Webhook", code: 10015 };

/** While the limiter holds a rejected credential back, its callers get the error that Discord gave. */
export class Rejections {
  /** By credential, and by credential and route: each route may have refused it in its own words. */
  readonly #replies = new Map<string, Reply>();

  note(route: LimitedRoute, { response: { status }, outcome, body }: Answered): void {
    const fault = faultOf(route, outcome);
    if (fault !== "unauthorized" && fault !== "dead_webhook") return;
    const { message = BAD_TOKEN.message, code } = Object(body) as Record<string, string>;
    const text = String(message).slice(0, MAX_MESSAGE_LENGTH);
    const reply = { status, why, message: text, code: Number(code) || 0 };
    for (const key of keysOf(route)) {
      this.#replies.delete(key);
      if (this.#replies.size >= MAX_REMEMBERED)
        this.#replies.delete(this.#replies.keys().next().value!);
      this.#replies.set(key, reply);
    }
  }

  /** The answer may have gone to another proxy that shares the store. */
  replyFor(route: LimitedRoute): Reply {
    const [known] = keysOf(route).flatMap((key) => this.#replies.get(key) ?? []);
    return known ?? (route.webhook ? GONE_WEBHOOK : BAD_TOKEN);
  }
}

/** The narrowest first. A webhook is dead on all its routes at once. */
function keysOf({ credential = "", key, webhook }: LimitedRoute): string[] {
  return webhook ? [credential] : [`${credential} ${key}`, credential];
}
