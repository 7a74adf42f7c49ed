import type { Attempt } from "../../http/transport.ts";
import type { Merge } from "../../limiter/core/protocol/protocol.ts";
import type { Ticket } from "../../limiter/ticket.ts";
import { MAX_TIMER_MS } from "../../limiter/timers.ts";
import type { AgedRead } from "../responses/recent-answers.ts";
import type { CallEvents } from "./events.ts";

/** What `wait` rejects with when its time is up. */
export const TIMED_OUT = Symbol("timed out");

/** The most that a late timer adds to an attempt's time, and how often it may. */
const MAX_GRACE_MS = 1000;
const MAX_GRACES = 3;

/** What one call holds at the moment, so that a signal or `close` can end it from outside. */
export class CallControl {
  ticket: Ticket | undefined;
  merge: Merge | undefined;
  agedRead: AgedRead | undefined;
  /** The attempt that is out, until the limiter is told how it ended. */
  attempt: Attempt | undefined;
  /** That attempt's request has left whole. */
  isWritten = false;
  /** Only where the call has a signal. */
  onAbort: (() => void) | undefined;
  /** The caller has gone, and the attempt that was out runs on to its answer. */
  runsOn: { end(): void } | undefined;
  /** Only where the client has a listener. */
  events: CallEvents | undefined;
  #cancelled: { readonly reason: unknown } | undefined;
  #interrupt: ((reason: unknown) => void) | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  written(): void {
    this.isWritten = true;
    this.ticket?.tell("written");
  }

  /** Lets the process end while the attempt is out, if its transport can. */
  unref(): boolean {
    if (!this.attempt?.unref?.()) return false;
    this.#timer?.unref();
    return true;
  }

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
      let timer: ReturnType<typeof setTimeout> | undefined;
      let dueAtMs = 0;
      let graces = 0;
      const stop = (reason: unknown): void => {
        clearTimeout(timer);
        reject(reason);
      };
      const setTimer = (inMs: number): void => {
        dueAtMs = performance.now() + inMs;
        timer = this.#timer = setTimeout(onTimer, Math.min(inMs, MAX_TIMER_MS));
        if (this.runsOn) this.unref();
      };
      const onTimer = (): void => {
        const nowMs = performance.now();
        const progressAtMs = progress?.progressAtMs;
        const leftMs = progressAtMs ? progressAtMs + timeoutMs - nowMs : 0;
        // Timers run before sockets are read. If this one is late, the process was suspended or
        // busy, and the answer may have arrived meanwhile.
        const lateMs = this.attempt?.reach === "sent" ? nowMs - dueAtMs : 0;
        if (leftMs > 1) setTimer(leftMs);
        else if (lateMs >= 1 && graces++ < MAX_GRACES) setTimer(Math.min(lateMs, MAX_GRACE_MS));
        else reject(TIMED_OUT);
      };
      setTimer(timeoutMs);
      Promise.resolve(work).then((value) => {
        clearTimeout(timer);
        // A table may hold a finished call a while longer, and it must not hold the answer.
        if (this.#interrupt === stop) this.#interrupt = this.#timer = undefined;
        resolve(value);
      }, stop);
      if (this.#cancelled) stop(this.#cancelled.reason);
      else this.#interrupt = stop;
    });
  }
}
