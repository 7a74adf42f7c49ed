import type { Attempt } from "../http/transport.ts";
import { MAX_TIMER_MS } from "../limiter/timers.ts";
import type { Ticket } from "../limiter/ticket.ts";
import type { CallEvents } from "./events.ts";

/** What `wait` rejects with when its time is up. */
export const TIMED_OUT = Symbol("timed out");

/** What one call holds at the moment, so that a signal or `close` can end it from outside. */
export class CallControl {
  ticket: Ticket | undefined;
  /** The attempt that is out, until the limiter is told how it ended. */
  attempt: Attempt | undefined;
  /** Only where the client has a listener. */
  events: CallEvents | undefined;
  #cancelled: { readonly reason: unknown } | undefined;
  #interrupt: ((reason: unknown) => void) | undefined;

  /** Ends the call in any state. A turn that was granted and not yet used is given back. */
  cancel(reason: unknown): void {
    if (this.#cancelled) return;
    this.#cancelled = { reason };
    this.attempt?.cancel();
    this.ticket?.abandon(!this.attempt || this.attempt.reach === "unsent");
    this.#interrupt?.(reason);
  }

  throwIfCancelled(): void {
    if (this.#cancelled) throw this.#cancelled.reason;
  }

  /** Awaits `work`, unless the call is cancelled or `timeoutMs` pass with no progress. */
  wait<Value>(
    work: Value | Promise<Value>,
    timeoutMs: number,
    progress?: { readonly progressAtMs: number },
  ): Promise<Value> {
    return new Promise((resolve, reject) => {
      const stop = (reason: unknown): void => {
        clearTimeout(timer);
        reject(reason);
      };
      const onTimer = (): void => {
        const progressAtMs = progress?.progressAtMs;
        const leftMs = progressAtMs ? progressAtMs + timeoutMs - performance.now() : 0;
        if (leftMs > 1) timer = setTimeout(onTimer, Math.min(leftMs, MAX_TIMER_MS));
        else reject(TIMED_OUT);
      };
      let timer = setTimeout(onTimer, Math.min(timeoutMs, MAX_TIMER_MS));
      Promise.resolve(work).then((value) => {
        clearTimeout(timer);
        // A table may hold a finished call a while longer, and it must not hold the answer.
        this.#interrupt = undefined;
        resolve(value);
      }, stop);
      if (this.#cancelled) stop(this.#cancelled.reason);
      else this.#interrupt = stop;
    });
  }
}
