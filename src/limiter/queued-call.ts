import type { Input, Notice, Outcome, PauseAhead } from "./core/protocol.ts";
import type { Denial, Ticket } from "./ticket.ts";

const GO = Promise.resolve(undefined);
const CANCELLED: Denial = { type: "cancelled" };
const NO_NOTICES: readonly Notice[] = [];

/** The scheduler, as its calls see it. */
export interface CallHost {
  report(call: QueuedCall, input: Input): void;
  pauseOf(id: number): PauseAhead | undefined;
  /** The call has its turn or its denial. */
  onDecided?: ((call: QueuedCall) => void) | undefined;
}

/** A ticket: turns the limiter's outputs for one call into promises, and its news into inputs. */
export class QueuedCall implements Ticket {
  readonly id: number;
  #state: "waiting" | "granted" | "probing" | Denial = "waiting";
  #resolve: ((denial: Denial | undefined) => void) | undefined;
  #notices: Notice[] | undefined;
  readonly #host: CallHost;

  constructor(host: CallHost, id: number) {
    this.#host = host;
    this.id = id;
  }

  get isWaiting(): boolean {
    return this.#state === "waiting";
  }

  get isOver(): boolean {
    return typeof this.#state !== "string";
  }

  get isProbe(): boolean {
    return this.#state === "probing";
  }

  turn(): Promise<Denial | undefined> {
    const state = this.#state;
    if (state === "waiting") return new Promise((resolve) => (this.#resolve = resolve));
    return typeof state === "string" ? GO : Promise.resolve(state);
  }

  decide(state: "granted" | "probing" | Denial): void {
    if (this.isOver) return;
    this.#state = state;
    this.#resolve?.(typeof state === "string" ? undefined : state);
    this.#resolve = undefined;
    this.#host.onDecided?.(this);
  }

  written(): void {
    this.#host.report(this, { type: "written", ticket: this.id });
  }

  countCopy(): void {
    this.#host.report(this, { type: "copied", ticket: this.id });
  }

  leaveLanes(): void {
    this.#host.report(this, { type: "unordered", ticket: this.id });
  }

  settle(outcome: Outcome, roundTripMs?: number, retryInMs?: number): void {
    this.endAttempt({ type: "settled", ticket: this.id, outcome, roundTripMs, retryInMs });
  }

  abandon(unsent?: boolean, retryInMs?: number): void {
    this.endAttempt({ type: "abandoned", ticket: this.id, unsent, retryInMs });
  }

  fail(unsent: boolean, retryInMs?: number): void {
    this.endAttempt({ type: "abandoned", ticket: this.id, unsent, retryInMs, failed: true });
  }

  pause(): PauseAhead | undefined {
    return this.#host.pauseOf(this.id);
  }

  addNotice(notice: Notice): void {
    (this.#notices ??= []).push(notice);
  }

  takeNotices(): readonly Notice[] {
    const notices = this.#notices ?? NO_NOTICES;
    this.#notices = undefined;
    return notices;
  }

  private endAttempt(input: Input & { type: "settled" | "abandoned" }): void {
    if (this.isOver) return;
    if (input.retryInMs === undefined) this.decide(CANCELLED);
    else this.#state = "waiting";
    this.#host.report(this, input);
  }
}
