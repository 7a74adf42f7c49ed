import type { Notice, Scope } from "../limiter/core/protocol.ts";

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
    }
  /** Another attempt will follow, `inMs` from now at the earliest. */
  | { readonly type: "retried"; readonly why: RetryCause; readonly inMs: number }
  /** The call rejected with an error of this name. */
  | { readonly type: "failed"; readonly error: string }
  | { readonly type: "notice"; readonly notice: Notice };

export type RetryCause = "rate_limit" | "not_ready" | "server" | "network" | "timeout";

/** One step in a call's life. No event holds a secret. */
export type ClientEvent = EventDetail & {
  /** The method and template, as in `GET /channels/{channel_id}`. */
  readonly route: string;
  /** The same on every event of one call, and unique in the process. */
  readonly callId: number;
  /** Counts from 1. It is 0 until the first attempt. */
  readonly attempt: number;
};
