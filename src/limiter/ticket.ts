import type {
  Input,
  LimitedRoute,
  MergedOutput,
  Notice,
  Outcome,
  PauseAhead,
  Refuse,
} from "./core/protocol/protocol.ts";

/** Why a call gets no turn. In each case the ticket is over, and this attempt was not sent. */
export type Denial =
  | Refuse
  | MergedOutput
  /** `abandon` was called while it waited. */
  | { readonly type: "cancelled" }
  /** The store is set up wrongly. */
  | { readonly type: "store_failed"; readonly error: Error };

/** With a `retryInMs`, the call keeps its place for another turn. */
export type Sequel = Pick<Input & { type: "settled" }, "retryInMs" | "kept" | "answer">;

/** The scheduler, as its tickets see it. */
export interface TicketHost {
  report(ticket: Ticket, input: Input): void;
  /** The ticket has its turn or its denial, and `deliver` passes that on. */
  onDecided(ticket: Ticket): void;
  pauseOf(id: number): PauseAhead | undefined;
  wouldKeep(id: number): boolean;
  isServed(id: number): boolean;
  servesOthers(id: number): boolean;
}

const GO = Promise.resolve(undefined);
const CANCELLED: Denial = { type: "cancelled" };
const NO_NOTICES: readonly Notice[] = [];

/** One call's place in the limiter. It turns outputs into promises, and news into inputs. */
export class Ticket {
  readonly id: number;
  readonly route: LimitedRoute;
  /** `granted` becomes `out` when the caller is told. */
  state: "waiting" | "granted" | "out" | Denial = "waiting";
  #resolve: ((denial: Denial | undefined) => void) | undefined;
  #notices: Notice[] | undefined;
  readonly #host: TicketHost;

  constructor(host: TicketHost, id: number, route: LimitedRoute) {
    this.#host = host;
    this.id = id;
    this.route = route;
  }

  get isOver(): boolean {
    return typeof this.state !== "string";
  }

  /**
   * Resolves to undefined when an attempt may leave; follow that with `settle` or `abandon`. Call
   * it once after `enqueue`, and once after each retry. It never rejects.
   */
  turn(): Promise<Denial | undefined> {
    if (this.state === "waiting") return new Promise((resolve) => (this.#resolve = resolve));
    if (typeof this.state !== "string") return Promise.resolve(this.state);
    this.state = "out";
    return GO;
  }

  decide(state: "granted" | Denial): void {
    if (this.isOver) return;
    this.state = state;
    this.#host.onDecided(this);
  }

  deliver(): void {
    if (!this.#resolve || this.state === "waiting") return;
    if (this.state === "granted") this.state = "out";
    this.#resolve(this.state === "out" ? undefined : this.state);
    this.#resolve = undefined;
  }

  /** Passes on news of the attempt that is out. */
  tell(type: "leaving" | "written" | "copied" | "unawaited"): void {
    this.#host.report(this, { type, ticket: this.id });
  }

  /** The attempt was answered. */
  settle(outcome: Outcome, roundTripMs?: number, sequel?: Sequel): void {
    this.#endAttempt({ type: "settled", ticket: this.id, outcome, roundTripMs, ...sequel });
  }

  /** The call is cancelled, or its attempt got no answer. Does nothing once the ticket is over. */
  abandon(unsent?: boolean, sequel?: Sequel & { readonly failed?: boolean }): void {
    this.#endAttempt({ type: "abandoned", ticket: this.id, unsent, ...sequel });
  }

  /** The rate-limit pause that the call now waits out, if there is one. */
  pause(): PauseAhead | undefined {
    return this.#host.pauseOf(this.id);
  }

  /** Whether its route is failing, if the attempt that is out has failed too. */
  wouldBeKept(): boolean {
    return this.#host.wouldKeep(this.id);
  }

  /** Whether the request that is out for another call serves this one too. */
  isServed(): boolean {
    return this.#host.isServed(this.id);
  }

  /** Whether other calls wait for this one's answer. */
  servesOthers(): boolean {
    return this.#host.servesOthers(this.id);
  }

  addNotice(notice: Notice): void {
    (this.#notices ??= []).push(notice);
  }

  /** What the limiter has learnt through this call since it was last asked. */
  takeNotices(): readonly Notice[] {
    const notices = this.#notices ?? NO_NOTICES;
    this.#notices = undefined;
    return notices;
  }

  #endAttempt(input: Input & Sequel): void {
    if (this.isOver) return;
    if (input.retryInMs === undefined) this.decide(CANCELLED);
    else this.state = "waiting";
    this.#host.report(this, input);
  }
}
