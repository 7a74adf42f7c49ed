import type { AttemptResult } from "../client/attempt-result.ts";
import { CallControl } from "../client/call-control.ts";
import type { PreparedRequest, SendContext } from "../client/prepared-request.ts";
import { send } from "../client/send.ts";
import { RefusedError, RoutecordError } from "../errors/errors.ts";
import type { RawResponse } from "../http/transport.ts";
import type { Monitor } from "./monitor.ts";
import type { Rejections } from "./rejections.ts";
import { type Reply, replyTo } from "./replies.ts";

export interface Upstream extends SendContext {
  readonly monitor: Monitor;
  readonly rejections: Rejections;
}

/** Gets exactly one of these calls. */
export interface Recipient {
  /** The route, as metrics name it. */
  readonly label: string;
  pass(response: RawResponse): void;
  refuse(reply: Reply): void;
}

export interface Forwarding {
  /** A request that has left runs on: its answer teaches the limiter, and keeps its lane in order. */
  hangUp(): void;
}

const HUNG_UP = { message: "the caller hung up" };

/** Sends a request upstream, and hands on its last answer, of any status. */
export function forward(
  upstream: Upstream,
  request: PreparedRequest<RawResponse>,
  recipient: Recipient,
): Forwarding {
  const { monitor, rejections } = upstream;
  const control = new CallControl();
  let hungUp = false;

  function onAttempt(attempt: AttemptResult): void {
    if (attempt.response) {
      monitor.answered(recipient.label, attempt.response, attempt.durationMs);
      rejections.note(request.route, attempt);
    }
    if (hungUp) throw HUNG_UP;
  }

  function onError(error: unknown): void {
    if (error instanceof Error && !(error instanceof RoutecordError)) monitor.storeFailed(error);
    const isPaused = error instanceof RefusedError && error.why === "credential_paused";
    recipient.refuse(isPaused ? rejections.replyFor(request.route) : replyTo(error));
  }

  send(upstream, Object.assign({ onAttempt, control }, request)).then(
    (response) => recipient.pass(response),
    onError,
  );
  return {
    hangUp() {
      hungUp = true;
      if (control.attempt?.reach !== "sent") control.cancel(HUNG_UP);
    },
  };
}
