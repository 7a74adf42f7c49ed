import { refusesCredential } from "../../limiter/core/protocol/faults.ts";
import type { LimitedRoute } from "../../limiter/core/protocol/protocol.ts";
import type { Answered } from "./attempt-result.ts";

/** Discord's answer to a token or webhook that it does not accept. */
export interface Rejection {
  readonly status: number;
  readonly message: string;
  readonly code: number;
}

const MAX_REMEMBERED = 10_000;
const MAX_MESSAGE_LENGTH = 200;
const BAD_TOKEN: Rejection = { status: 401, message: "401: Unauthorized", code: 0 };
const GONE_WEBHOOK: Rejection = { status: 404, message: "Unknown Webhook", code: 10015 };

/** While the limiter holds a rejected credential back, its callers get the error that Discord gave. */
export class Rejections {
  /** By credential, and by credential and route: each route may have refused it in its own words. */
  readonly #replies = new Map<string, Rejection>();

  note(route: LimitedRoute, { response: { status }, outcome, body }: Answered): void {
    if (!refusesCredential(route, outcome)) return;
    const { message = BAD_TOKEN.message, code } = Object(body) as Record<string, string>;
    const text = String(message).slice(0, MAX_MESSAGE_LENGTH);
    const reply = { status, message: text, code: Number(code) || 0 };
    for (const key of keysOf(route)) {
      this.#replies.delete(key);
      if (this.#replies.size >= MAX_REMEMBERED)
        this.#replies.delete(this.#replies.keys().next().value!);
      this.#replies.set(key, reply);
    }
  }

  /** The answer may have gone to another process that shares the store. */
  replyFor(route: LimitedRoute): Rejection {
    const [known] = keysOf(route).flatMap((key) => this.#replies.get(key) ?? []);
    return known ?? (route.webhook ? GONE_WEBHOOK : BAD_TOKEN);
  }
}

/** The narrowest first. A webhook is dead on all its routes at once. */
function keysOf({ credential = "", key, webhook }: LimitedRoute): string[] {
  return webhook ? [credential] : [`${credential} ${key}`, credential];
}
