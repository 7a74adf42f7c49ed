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
  readonly #byCredential = new Map<string, Reply>();

  note(route: LimitedRoute, { response: { status }, outcome, body }: Answered): void {
    const fault = faultOf(route, outcome);
    if (fault !== "unauthorized" && fault !== "dead_webhook") return;
    const { message = BAD_TOKEN.message, code } = Object(body) as Record<string, string>;
    const known = this.#byCredential;
    if (known.size >= MAX_REMEMBERED) known.delete(known.keys().next().value!);
    const text = String(message).slice(0, MAX_MESSAGE_LENGTH);
    known.set(route.credential!, { status, why, message: text, code: Number(code) || 0 });
  }

  /** The answer may have gone to another proxy that shares the store. */
  replyFor({ credential, webhook }: LimitedRoute): Reply {
    return this.#byCredential.get(credential!) ?? (webhook ? GONE_WEBHOOK : BAD_TOKEN);
  }
}
