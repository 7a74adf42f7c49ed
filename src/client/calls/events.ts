import type { Notice, Scope } from "../../limiter/core/protocol/protocol.ts";
import type { AttemptResult } from "../responses/attempt-result.ts";
import { codeOf } from "../responses/discord-error.ts";
import type { RetryCause, Step } from "../responses/retry.ts";

/** What an event says beyond naming its call. */
export type EventDetail =
  /** The call was handed to the limiter. */
  | { readonly type: "queued" }
  /** An attempt left, `waitedMs` after the call was queued or its last attempt ended. */
  | { readonly type: "sent"; readonly waitedMs: number }
  /** An attempt got an answer, of any status. */
  | { readonly type: "answered"; readonly status: number; readonly durationMs: number }
  /** That answer was a 429. */
  | {
      readonly type: "limited";
      readonly retryAfterMs: number;
      readonly scope: Scope | "cloudflare";
      /** Discord's JSON error code, where the answer has one. */
      readonly code: number | undefined;
    }
  /** Another attempt will follow, `inMs` from now at the earliest. */
  | { readonly type: "retried"; readonly why: RetryCause; readonly inMs: number }
  /** A later call has served an edit or typing, or an identical read has served a read. */
  | { readonly type: "replaced" | "joined" }
  /** The call rejected with an error of this name. */
  | { readonly type: "failed"; readonly error: string }
  | { readonly type: "notice"; readonly notice: Notice };

/** One step in a call's life. No event holds a secret. */
export type ClientEvent = EventDetail & {
  /** The method and template, as in `GET /channels/{channel_id}`. */
  readonly route: string;
  /** The path's values, as in `{ channel_id }`, without any token. */
  readonly params: Readonly<Record<string, string>>;
  /** The same on every event of one call, and unique in the process. */
  readonly callId: number;
  /** Counts from 1. It is 0 until the first attempt. */
  readonly attempt: number;
};

export type EventListener = (event: ClientEvent) => unknown;

let lastCallId = 0;

/** Reports one call's steps to a listener. A client without a listener makes none of these. */
export class CallEvents {
  readonly #listener: EventListener;
  readonly #route: string;
  readonly #params: ClientEvent["params"];
  readonly #callId = ++lastCallId;
  #attempt = 0;
  #waitingSinceMs = performance.now();

  constructor(listener: EventListener, route: string, params: ClientEvent["params"]) {
    this.#listener = listener;
    this.#route = route;
    this.#params = params;
    this.#emit({ type: "queued" });
  }

  sent(): void {
    this.#attempt++;
    this.#emit({ type: "sent", waitedMs: performance.now() - this.#waitingSinceMs });
  }

  attempted(attempt: AttemptResult, next: Step): void {
    this.#waitingSinceMs = performance.now();
    if (attempt.response) {
      const { response, durationMs, outcome, body } = attempt;
      this.#emit({ type: "answered", status: response.status, durationMs });
      if (outcome.type === "throttled") {
        const { retryAfterMs } = outcome;
        const scope = outcome.cloudflare ? "cloudflare" : outcome.scope;
        this.#emit({ type: "limited", retryAfterMs, scope, code: codeOf(body) });
      }
    }
    if (next.type === "retry") this.#emit({ type: "retried", why: next.why, inMs: next.inMs });
  }

  merged(isRead: boolean): void {
    this.#emit({ type: isRead ? "joined" : "replaced" });
  }

  noticed(notices: readonly Notice[]): void {
    for (const notice of notices) this.#emit({ type: "notice", notice });
  }

  failed(error: unknown): void {
    this.#emit({ type: "failed", error: error instanceof Error ? error.name : "AbortError" });
  }

  /** The listener runs in a microtask, where neither a throw nor a call of its own can disturb us. */
  #emit(detail: EventDetail): void {
    const event = Object.assign(detail, {
      route: this.#route,
      params: this.#params,
      callId: this.#callId,
      attempt: this.#attempt,
    });
    Promise.resolve(event)
      .then(this.#listener)
      .catch(() => {});
  }
}
