import { ChurnMap } from "./core/churn-map.ts";
import { estimateWaitMs, inspect } from "./core/inspect.ts";
import type { LimitedRoute, Notice, Outcome, Output, Snapshot } from "./core/protocol.ts";
import { createLimiter, step } from "./core/step.ts";
import type { Scheduler, Waiter } from "./store.ts";
import type { Denial, Ticket } from "./ticket.ts";

const SWEEP_MS = 1_000;
/** A longer delay overflows `setTimeout`, which then fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;
const TICK = { type: "tick" } as const;

/** Runs a limiter on the monotonic clock, with one timer. */
export class Driver implements Scheduler {
  protected readonly limiter = createLimiter();
  protected readonly waiters = new ChurnMap<number, Waiter>();
  #lastTicket = 0;
  /** Batches of outputs still to hand out, each with the call that caused it. */
  readonly #outbox: [Output[], Waiter | undefined][] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #timerAtMs = Infinity;
  #sweeping = false;

  enqueue(route: LimitedRoute, onOrphaned?: (ticket: Ticket) => void): Ticket {
    const notices: Notice[] = [];
    let turn!: Promise<Denial | undefined>;
    let resolve: (denial?: Denial) => void;
    const wait = (): unknown => (turn = new Promise((done) => (resolve = done)));
    const waiter: Waiter = {
      ticket: 0,
      route,
      onSend: () => resolve(),
      onRefuse: (refusal) => resolve(refusal),
      onNotice: (notice) => notices.push(notice),
      onStoreError: (error) => resolve({ type: "store_failed", error }),
      onOrphaned: () => onOrphaned?.(ticket),
    };
    const ticket: Ticket = {
      turn: () => turn,
      written() {},
      settle: (outcome, roundTripMs, retryInMs) => {
        if (retryInMs !== undefined) wait();
        this.settle(waiter, outcome, roundTripMs, retryInMs);
      },
      abandon: (unsent, retryInMs) => {
        if (retryInMs === undefined) resolve({ type: "cancelled" });
        else wait();
        this.abandon(waiter, unsent, retryInMs);
      },
      takeNotices: () => notices.splice(0),
    };
    wait();
    this.submit(waiter);
    return ticket;
  }

  submit(waiter: Waiter): void {
    const ticket = (waiter.ticket = ++this.#lastTicket);
    this.waiters.set(ticket, waiter);
    this.deliver(
      step(this.limiter, performance.now(), { type: "submit", ticket, route: waiter.route }),
      waiter,
    );
  }

  settle(waiter: Waiter, outcome: Outcome, roundTripMs?: number, retryInMs?: number): void {
    const { ticket } = waiter;
    const input = { type: "settled", ticket, outcome, roundTripMs, retryInMs } as const;
    if (retryInMs === undefined) this.waiters.delete(ticket);
    this.deliver(step(this.limiter, performance.now(), input), waiter);
  }

  abandon(waiter: Waiter, unsent?: boolean, retryInMs?: number): void {
    const { ticket } = waiter;
    if (retryInMs === undefined) this.waiters.delete(ticket);
    this.deliver(
      step(this.limiter, performance.now(), { type: "abandoned", ticket, unsent, retryInMs }),
      waiter,
    );
  }

  waitMs(route: LimitedRoute): number {
    return estimateWaitMs(this.limiter, performance.now(), route);
  }

  inspect(): Snapshot {
    return inspect(this.limiter, performance.now());
  }

  protected tick(): void {
    this.deliver(step(this.limiter, performance.now(), TICK), undefined);
  }

  /** The limiter lets this call go. A store that shares limits asks the others first. */
  protected permit(waiter: Waiter): void {
    waiter.onSend();
  }

  /** Callbacks re-enter the driver. Their outputs queue up here, so that the stack stays flat. */
  protected deliver(outputs: Output[], cause: Waiter | undefined): void {
    const last = outputs.at(-1);
    this.wakeIn(last?.type === "wake" ? last.inMs : undefined);
    if (!last || this.#outbox.push([outputs, cause]) > 1) return;
    try {
      for (const [batch, batchCause] of this.#outbox) {
        for (const output of batch) this.#handle(output, batchCause);
      }
    } finally {
      this.#outbox.length = 0;
    }
  }

  #handle(output: Output, cause: Waiter | undefined): void {
    if (output.type === "wake") return;
    if (output.type === "note") return cause?.onNotice(output.notice);
    const waiter = this.waiters.get(output.ticket);
    if (!waiter) return;
    if (output.type === "send") return this.permit(waiter);
    this.waiters.delete(output.ticket);
    waiter.onRefuse(output);
  }

  /** The timer holds the process open, so it runs only while a call waits for it. */
  protected wakeIn(inMs: number | undefined): void {
    const atMs = inMs === undefined ? Infinity : this.limiter.nowMs + inMs;
    // One that fires early only costs a tick.
    if (atMs < this.#timerAtMs - 1 || (inMs === undefined && this.#timer !== undefined)) {
      clearTimeout(this.#timer);
      this.#timerAtMs = atMs;
      this.#timer =
        inMs === undefined ? undefined : setTimeout(this.#onTimer, Math.min(inMs, MAX_TIMER_MS));
    }
    if (!this.#sweeping && this.limiter.expiries.first) {
      this.#sweeping = true;
      unref(setTimeout(this.#onSweep, SWEEP_MS));
    }
  }

  readonly #onTimer = (): void => {
    this.#timer = undefined;
    this.#timerAtMs = Infinity;
    this.tick();
  };

  readonly #onSweep = (): void => {
    this.#sweeping = false;
    this.tick();
  };
}

/** Deno's timers are numbers. */
function unref(timer: { unref?(): unknown } | number): void {
  if (typeof timer !== "number") timer.unref?.();
  else (globalThis as { Deno?: { unrefTimer(id: number): void } }).Deno?.unrefTimer(timer);
}
