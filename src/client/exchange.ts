import type { Answer, Body, Flight, Head, Receiver, Transport } from "../http/transport.ts";
import { UnreadableBody } from "../http/transport.ts";
import { MAX_TIMER_MS } from "../limiter/driver.ts";
import type { LimitedRoute, Notice, Outcome, Refuse } from "../limiter/core/protocol.ts";
import { readOutcome } from "../limiter/read-outcome.ts";
import type { Scheduler, Waiter } from "../limiter/store.ts";
import { captureContext } from "./async-context.ts";
import { jsonOrText } from "./discord-error.ts";
import {
  ArgumentError,
  NetworkError,
  OutcomeUnknownError,
  RateLimitError,
  RefusedError,
  TimeoutError,
} from "../errors/errors.ts";
import type { ClientEvent, EventDetail, RetryCause } from "./events.ts";
import type { CompiledEndpoint } from "../routing/compile.ts";
import { redactedCause, secretsOf } from "./redact.ts";
import {
  backoffMs,
  isPassing,
  MAX_NOT_READY_RETRIES,
  MAX_RATE_LIMIT_RETRIES,
  NONCE_LIFE_MS,
  notReadyMs,
  type Repeat,
} from "./retry.ts";
import { unwatchSignal, watchSignal } from "./signals.ts";

/** What the exchanges of one client, or of one proxy, have in common. */
export interface Sender {
  readonly scheduler: Scheduler;
  readonly transport: Transport;
  readonly origin: string;
  /** Goes before each request's path. */
  readonly basePath: string;
  readonly retries: number;
  readonly onEvent?: ((event: ClientEvent) => unknown) | undefined;
  /**
   * The head of a list of the exchanges that have not ended. A Set would do, but V8 keeps what
   * was deleted from a busy one alive until the next full collection.
   */
  newest: Exchange | undefined;
  closed: boolean;
}

/** One encoded request, and how to send it. */
export interface Outgoing {
  readonly compiled: CompiledEndpoint;
  readonly route: LimitedRoute;
  /** With the query. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Body | undefined;
  readonly repeat: Repeat;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal | undefined;
}

/** What an exchange remembers of its attempts. Made late, so that a waiting call stays small. */
class History {
  readonly callId = ++lastCallId;
  attempt = 0;
  failures = 0;
  rateLimits = 0;
  notReadies = 0;
  /** When the current wait or attempt began. */
  sinceMs = 0;
  /** When the first attempt left that may have been applied, of a write that must not be doubled. */
  doubtSinceMs: number | undefined;
  flight: Flight | undefined;
  timer: ReturnType<typeof setTimeout> | undefined;
}

let lastCallId = 0;

/** Ends every exchange of a sender, and refuses later ones. */
export function closeSender(sender: Sender): void {
  sender.closed = true;
  // Newest first, so that ending one does not give the next its turn.
  while (sender.newest) sender.newest.close();
}

/**
 * Takes one request through the limiter and the transport, as often as is safe and allowed. It
 * ends in exactly one call of `onResult` or `onError`.
 */
export abstract class Exchange implements Waiter, Receiver {
  ticket = 0;
  readonly route: LimitedRoute;
  protected readonly compiled: CompiledEndpoint;
  protected headers: Outgoing["headers"];
  protected body: Body | undefined;
  readonly #sender: Sender;
  readonly #path: string;
  readonly #repeat: Repeat;
  readonly #timeoutMs: number;
  readonly #signal: AbortSignal | undefined;
  #history: History | undefined;
  #older: Exchange | undefined;
  #newer: Exchange | undefined;
  /** It has not ended, but is off its sender's list. */
  #orphaned = false;
  #ended = false;
  readonly #inCallersContext = captureContext();

  constructor(sender: Sender, outgoing: Outgoing) {
    this.route = outgoing.route;
    this.compiled = outgoing.compiled;
    this.headers = outgoing.headers;
    this.body = outgoing.body;
    this.#sender = sender;
    this.#path = outgoing.path;
    this.#repeat = outgoing.repeat;
    this.#timeoutMs = outgoing.timeoutMs;
    this.#signal = outgoing.signal;
  }

  /** Reads a success. Throwing marks its body as broken, like one that was cut short. */
  protected abstract decode(answer: Answer): unknown;
  /** The error that a final answer which is no success amounts to. Without one, it is the result. */
  protected abstract refute(answer: Answer, outcome: Outcome): Error | undefined;
  /** `value` is what `decode` gave, for a success. */
  protected abstract onResult(value: unknown, answer: Answer): void;
  /** A `RoutecordError`, or whatever was passed to `abort`. */
  protected abstract onError(error: unknown): void;

  start(): void {
    const sender = this.#sender;
    const signal = this.#signal;
    if (signal?.aborted) return this.onError(signal.reason);
    if (sender.closed) return this.onError(new RefusedError(this.compiled.key, "closed"));
    if (signal) watchSignal(signal, this);
    this.#older = sender.newest;
    if (this.#older) this.#older.#newer = this;
    sender.newest = this;
    if (sender.onEvent) {
      this.#emit({ type: "queued" });
      this.#past.sinceMs = performance.now();
    }
    sender.scheduler.submit(this);
  }

  /** Ends the exchange in any state, with this very reason. */
  abort(reason: unknown): void {
    const flight = this.#land();
    flight?.cancel();
    if (!this.#end()) return;
    this.#sender.scheduler.abandon(this, !flight || flight.reach === "unsent");
    this.#report(reason);
  }

  close(): void {
    if (this.#history?.flight?.reach === "sent") this.#doubt();
    this.abort(this.#withDoubt(new RefusedError(this.compiled.key, "closed")));
  }

  onSend(): void {
    this.#inCallersContext(() => this.#ended || this.#attempt());
  }

  #attempt(): void {
    const past = this.#past;
    const nowMs = performance.now();
    if (this.#signal?.aborted) return this.abort(this.#signal.reason);
    if (this.#sender.closed) return this.close();
    if (nowMs - (past.doubtSinceMs ?? nowMs) > NONCE_LIFE_MS) {
      return this.abort(this.#withDoubt(new TimeoutError(this.compiled.key, "too late to retry")));
    }
    past.attempt++;
    if (this.#sender.onEvent) this.#emit({ type: "sent", waitedMs: nowMs - past.sinceMs });
    past.sinceMs = nowMs;
    this.#arm(this.#timeoutMs);
    const flight = this.launch();
    // The caller's own code, such as a bearer function, has run and may have ended the call.
    if (past.timer) past.flight = flight;
    else flight.cancel();
  }

  /** Starts one attempt. A subclass may first wait for something, inside a flight of its own. */
  protected launch(): Flight {
    const { transport, origin, basePath } = this.#sender;
    const { compiled, headers, body } = this;
    const path = basePath + this.#path;
    return transport({ origin, method: compiled.route.method, path, headers, body }, this);
  }

  onRefuse({ why, retryAfterMs }: Refuse): void {
    const { key } = this.compiled;
    this.#fail(
      why === "wait_too_long"
        ? new RateLimitError(key, retryAfterMs ?? 0)
        : new RefusedError(key, why, retryAfterMs),
    );
  }

  onNotice(notice: Notice): void {
    this.#emit({ type: "notice", notice });
  }

  onStoreError(error: Error): void {
    this.#fail(error);
  }

  onOrphaned(): void {
    this.#orphaned ||= this.#unlist();
  }

  onAnswer(answer: Answer): void {
    const { status, headers } = answer;
    const past = this.#past;
    const { scheduler, onEvent } = this.#sender;
    const body = status >= 400 || status === 202 ? jsonOrText(answer.text()) : undefined;
    const readyInMs = status === 202 ? notReadyMs(body, past.notReadies) : undefined;
    // Discord's 304 means that there was nothing to change.
    const isSuccess = (status < 300 && readyInMs === undefined) || status === 304;
    let value: unknown;
    try {
      if (isSuccess) value = this.decode(answer);
    } catch (error) {
      return this.onFailure(error);
    }

    const reach = this.#land()?.reach;
    const outcome = readOutcome(status, headers, body);
    if (onEvent)
      this.#emit({ type: "answered", status, durationMs: performance.now() - past.sinceMs });
    if (status >= 500 && reach === "sent") this.#doubt();
    const retryInMs = isSuccess ? undefined : this.#retryAnswer(status, outcome, readyInMs);
    scheduler.settle(this, outcome, answer.roundTripMs, retryInMs);
    if (retryInMs !== undefined) return;
    const error = isSuccess ? undefined : this.refute(answer, outcome);
    if (error) this.#fail(error);
    else if (this.#end()) this.onResult(value, answer);
  }

  onFailure(error: unknown): void {
    const { key } = this.compiled;
    if (error instanceof UnreadableBody) {
      const cause = new ArgumentError("files", "cannot be read; one may have changed on disk", key);
      return this.abort(this.#withDoubt(cause));
    }
    const cause = redactedCause(error, this.secrets());
    this.#lose("network", new NetworkError(key, cause.message, { cause }));
  }

  protected secrets(): string[] {
    return secretsOf(this.compiled, this.#path, this.headers.authorization, this.body);
  }

  /** An attempt ended with no whole answer. */
  #lose(why: RetryCause, error: Error): void {
    const { reach, head } = this.#past.flight as Flight;
    // A refusal is plain from its status, even with the body lost.
    if (head && head.status >= 400)
      return this.onAnswer({ ...head, bytes: new Uint8Array(), text: () => "" });
    this.#land();
    if (reach === "sent") this.#doubt();
    const retryInMs = this.#retryFailure(why);
    if (retryInMs === undefined) this.#fail(error);
    this.#release(head, reach === "unsent", retryInMs);
  }

  #release(head: Head | undefined, unsent: boolean, retryInMs: number | undefined): void {
    const { scheduler } = this.#sender;
    if (!head) return scheduler.abandon(this, unsent, retryInMs);
    scheduler.settle(this, readOutcome(head.status, head.headers, undefined), undefined, retryInMs);
  }

  /** The delay before another attempt, or undefined for none. */
  #retryAnswer(status: number, outcome: Outcome, readyInMs?: number): number | undefined {
    const past = this.#past;
    const maxWaitMs = this.route.maxWaitMs ?? Infinity;
    if (outcome.type === "throttled") {
      const { retryAfterMs, scope, cloudflare } = outcome;
      this.#emit({ type: "limited", retryAfterMs, scope: cloudflare ? "cloudflare" : scope });
      if (cloudflare === "untimed" || retryAfterMs > maxWaitMs) return undefined;
      if (past.rateLimits++ >= MAX_RATE_LIMIT_RETRIES) return undefined;
      this.#retry("rate_limit", retryAfterMs);
      // The limiter holds the whole bucket for that long.
      return 0;
    }
    if (readyInMs === undefined)
      return isPassing(status) ? this.#retryFailure("server") : undefined;
    if (readyInMs > maxWaitMs || past.notReadies++ >= MAX_NOT_READY_RETRIES) return undefined;
    return this.#retry("not_ready", readyInMs);
  }

  #retryFailure(why: RetryCause): number | undefined {
    const past = this.#past;
    if (past.failures >= this.#sender.retries) return undefined;
    if (past.doubtSinceMs !== undefined && this.#repeat === "never") return undefined;
    return this.#retry(why, backoffMs(past.failures++));
  }

  #retry(why: RetryCause, inMs: number): number {
    this.#emit({ type: "retried", why, inMs });
    this.#past.sinceMs = performance.now();
    return inMs;
  }

  #arm(inMs: number): void {
    this.#past.timer = setTimeout(Exchange.#onTimer, Math.min(inMs, MAX_TIMER_MS), this);
  }

  static #onTimer(this: void, exchange: Exchange): void {
    const flight = exchange.#past.flight as Flight;
    const timeoutMs = exchange.#timeoutMs;
    const leftMs = flight.progressAtMs && flight.progressAtMs + timeoutMs - performance.now();
    if (leftMs > 1) return exchange.#arm(leftMs);
    flight.cancel();
    exchange.#lose(
      "timeout",
      new TimeoutError(exchange.compiled.key, `timed out after ${timeoutMs} ms`),
    );
  }

  /** Ends the attempt that is out, if any. */
  #land(): Flight | undefined {
    const past = this.#history;
    if (!past) return undefined;
    const { flight } = past;
    clearTimeout(past.timer);
    past.flight = past.timer = undefined;
    return flight;
  }

  /** The current attempt may have been applied. */
  #doubt(): void {
    if (this.#repeat !== "always") this.#past.doubtSinceMs ??= this.#past.sinceMs;
  }

  /** Once an attempt may have been applied, no later failure proves that the call was not. */
  #withDoubt(error: Error): Error {
    if (this.#history?.doubtSinceMs === undefined) return error;
    return new OutcomeUnknownError(this.compiled.key, error);
  }

  #fail(error: Error): void {
    if (this.#end()) this.#report(this.#withDoubt(error));
  }

  #report(error: unknown): void {
    this.#emit({ type: "failed", error: error instanceof Error ? error.name : "AbortError" });
    this.onError(error);
  }

  /** False if it had ended already. */
  #end(): boolean {
    if (!this.#orphaned && !this.#unlist()) return false;
    this.#orphaned = false;
    this.#ended = true;
    this.body = undefined;
    if (this.#signal) unwatchSignal(this.#signal, this);
    return true;
  }

  #unlist(): boolean {
    const older = this.#older;
    const newer = this.#newer;
    if (newer) newer.#older = older;
    else if (this.#sender.newest === this) this.#sender.newest = older;
    else return false;
    if (older) older.#newer = newer;
    this.#older = this.#newer = undefined;
    return true;
  }

  get #past(): History {
    return (this.#history ??= new History());
  }

  /** The listener runs in a microtask, where neither a throw nor a call of its own can disturb us. */
  #emit(detail: EventDetail): void {
    const { onEvent } = this.#sender;
    if (!onEvent) return;
    const { callId, attempt } = this.#past;
    const event = { ...detail, route: this.compiled.key, callId, attempt };
    this.#inCallersContext(() => void (async () => onEvent(event))().catch(() => {}));
  }
}
