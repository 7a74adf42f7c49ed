import { CallControl } from "../client/calls/call-control.ts";
import type { PreparedRequest, SendContext } from "../client/calls/prepared-request.ts";
import type { AttemptResult } from "../client/responses/attempt-result.ts";
import type { Rejections } from "../client/responses/rejections.ts";
import type { Step } from "../client/responses/retry.ts";
import { abort } from "../client/sending/abort.ts";
import { send } from "../client/sending/send.ts";
import { NetworkError, RefusedError, RoutecordError } from "../errors/errors.ts";
import type { RawResponse } from "../http/transport.ts";
import type { Monitor } from "./monitor.ts";
import { OUTAGE, rateLimited, type Reply, replyTo, STILL_QUEUED } from "./replies.ts";

export interface Upstream extends SendContext {
  readonly monitor: Monitor;
  readonly rejections: Rejections;
}

/** Gets exactly one call of `pass` or `refuse`. */
export interface Recipient {
  /** The route, as metrics name it. */
  readonly label: string;
  /** The proxy holds this much of an attempt's answer. */
  receiving(bytes: number): void;
  pass(response: RawResponse): void;
  refuse(reply: Reply): void;
}

/** Ends a call whose answer the proxy has already chosen. */
const ENDED = Symbol("ended by the proxy");

/** Sends a request upstream, and hands on its last answer, of any status. */
export class Forwarding {
  readonly #upstream: Upstream;
  readonly #request: PreparedRequest<RawResponse>;
  readonly #recipient: Recipient;
  readonly #control = new CallControl();
  /** No further attempt may leave. */
  #isClosing = false;
  #reply: Reply | undefined;
  #last: { attempt: AttemptResult; next: Step } | undefined;

  constructor(upstream: Upstream, request: PreparedRequest<RawResponse>, recipient: Recipient) {
    this.#upstream = upstream;
    this.#request = request;
    this.#recipient = recipient;
    const hooks: Partial<PreparedRequest<RawResponse>> = {
      control: this.#control,
      onAttempt: (attempt, next) => this.#onAttempt(attempt, next),
      onAnswerBytes: (bytes) => recipient.receiving(bytes),
    };
    send(upstream, Object.assign(hooks, request)).then(
      // Written after all the answers that have arrived are read, so callers are woken less often.
      (response) => setImmediate(() => recipient.pass(response)),
      (error: unknown) => this.#onError(error),
    );
  }

  /** A request that has left runs on, since its answer teaches the limiter. */
  hangUp(): void {
    abort(this.#upstream, this.#control, ENDED);
  }

  /** The caller may give up soon, and could not tell then whether its request had left. */
  handBack(): void {
    this.#isClosing = true;
    if (!this.#control.attempt && !this.#control.ticket?.isServed()) this.#endWait();
  }

  /** Only for a read, which loses nothing by being cut off. */
  abort(reply: Reply): void {
    this.#reply = reply;
    this.#control.cancel(ENDED);
  }

  #onAttempt(attempt: AttemptResult, next: Step): void {
    const { monitor, rejections } = this.#upstream;
    if (attempt.response && !attempt.isShared) {
      monitor.answered(this.#recipient.label, attempt.response, attempt.durationMs);
      rejections.note(this.#request.route, attempt);
    }
    this.#last = { attempt, next };
    if (next.type !== "retry") return;
    // Only an error's small body is kept while the request waits.
    this.#recipient.receiving(attempt.response?.bytes.length ?? 0);
    if (this.#isClosing) this.#endWait();
  }

  #endWait(): void {
    const pause = this.#control.ticket?.pause();
    this.#reply ??= pause && rateLimited(pause.ms);
    this.#control.cancel(ENDED);
  }

  #onError(error: unknown): void {
    const recipient = this.#recipient;
    const { attempt, next } = this.#last ?? {};
    const wasWaiting = !next || next.type === "retry";
    if (error !== ENDED && !(wasWaiting && error instanceof NetworkError)) {
      return recipient.refuse(this.#replyTo(error));
    }
    // The answers below say that the request was not applied, which is not known after a failure.
    const hasFailed = next?.type === "retry" && next.why !== "rate_limit";
    if (attempt && hasFailed && attempt.reach === "sent") {
      if (attempt.response) recipient.pass(attempt.response);
      else recipient.refuse(replyTo(attempt.error));
    } else {
      recipient.refuse(this.#reply ?? (error !== ENDED || hasFailed ? OUTAGE : STILL_QUEUED));
    }
  }

  #replyTo(error: unknown): Reply {
    const { monitor, rejections } = this.#upstream;
    if (error instanceof Error && !(error instanceof RoutecordError)) monitor.storeFailed(error);
    const isPaused = error instanceof RefusedError && error.why === "credential_paused";
    return isPaused
      ? { ...rejections.replyFor(this.#request.route), why: error.why }
      : replyTo(error);
  }
}
