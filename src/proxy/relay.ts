import type { Answer, Flight } from "../http/transport.ts";
import type { Notice } from "../limiter/core/protocol.ts";
import { RefusedError } from "../errors/errors.ts";
import { Exchange, type Outgoing, type Sender } from "../client/exchange.ts";
import type { Monitor } from "./monitor.ts";
import type { Rejections } from "./rejections.ts";
import { type Reply, replyTo } from "./replies.ts";

export interface Upstream extends Sender {
  readonly monitor: Monitor;
  readonly rejections: Rejections;
}

/** Gets exactly one of these calls. */
export interface Recipient {
  /** The route, as metrics name it. */
  readonly label: string;
  pass(answer: Answer): void;
  refuse(reply: Reply): void;
}

const HUNG_UP = new Error("the caller hung up");

function asSuccess(answer: Answer): Answer {
  const { headers, bytes, roundTripMs } = answer;
  return { status: 200, headers, bytes, roundTripMs, text: () => answer.text() };
}

/** An exchange whose last answer, of any status, is its result. */
export class Relay extends Exchange {
  readonly #upstream: Upstream;
  readonly #recipient: Recipient;
  #flight: Flight | undefined;
  #answer: Answer | undefined;
  #hungUp = false;
  /** When the current wait or attempt began. */
  #sinceMs = performance.now();

  constructor(upstream: Upstream, outgoing: Outgoing, recipient: Recipient) {
    super(upstream, outgoing);
    this.#upstream = upstream;
    this.#recipient = recipient;
  }

  /** A request that has left runs on: its answer teaches the limiter, and keeps its lane in order. */
  hangUp(): void {
    this.#hungUp = true;
    if (this.#flight?.reach !== "sent") this.abort(HUNG_UP);
  }

  override onSend(): void {
    if (this.#hungUp) this.abort(HUNG_UP);
    else super.onSend();
  }

  protected override launch(): Flight {
    this.#upstream.monitor.sent(this.#lapMs());
    return (this.#flight = super.launch());
  }

  override onAnswer(answer: Answer): void {
    const { monitor, rejections } = this.#upstream;
    this.#flight = undefined;
    this.#answer = answer;
    monitor.answered(this.#recipient.label, answer, this.#lapMs());
    rejections.note(this.route, answer);
    // A 202 that means "not ready" is for the caller to wait out.
    super.onAnswer(answer.status === 202 ? asSuccess(answer) : answer);
    this.#answer = undefined;
    if (this.#hungUp) this.abort(HUNG_UP);
  }

  override onFailure(error: unknown): void {
    this.#flight = undefined;
    this.#lapMs();
    super.onFailure(error);
    if (this.#hungUp) this.abort(HUNG_UP);
  }

  override onNotice(notice: Notice): void {
    this.#upstream.monitor.noticed(notice);
  }

  override onStoreError(error: Error): void {
    this.#upstream.monitor.storeFailed(error);
    super.onStoreError(error);
  }

  protected decode(): undefined {}

  protected refute(): undefined {}

  protected onResult(): void {
    this.#recipient.pass(this.#answer!);
  }

  protected onError(error: unknown): void {
    const isPaused = error instanceof RefusedError && error.why === "credential_paused";
    this.#recipient.refuse(
      isPaused ? this.#upstream.rejections.replyFor(this.route) : replyTo(error),
    );
  }

  #lapMs(): number {
    const beganAtMs = this.#sinceMs;
    return (this.#sinceMs = performance.now()) - beganAtMs;
  }
}
