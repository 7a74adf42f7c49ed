import type { LimitedRoute } from "../../limiter/core/protocol/protocol.ts";
import type { Scheduler } from "../../limiter/store.ts";
import type { Ticket } from "../../limiter/ticket.ts";
import { MAX_TIMER_MS } from "../../limiter/timers.ts";
import type { RecentAnswers } from "../responses/recent-answers.ts";
import type { CallControl } from "./call-control.ts";
import { countAwaited } from "./keep-alive.ts";
import { unwatchSignal, watchSignal } from "./signals.ts";
import { UsedIdentities } from "./used-identities.ts";

/** The reason with which `close` cancels calls. Each turns it into an error of its own. */
export const CLOSED = Symbol("closed");

let lastId = 0;

/** The calls of one client, or of one proxy, that have not ended. */
export class OpenCalls {
  readonly id = ++lastId;
  readonly scheduler: Scheduler;
  readonly identities: UsedIdentities;
  readonly #calls = new Set<CallControl>();
  /** Aborted calls whose requests run on. Only `close` has to do with them. */
  readonly aborted = new Set<CallControl>();
  /** Made by the first read with `maxAgeMs`. */
  recent: RecentAnswers | undefined;
  /** How many calls are inside middleware. */
  #held = 0;
  #closed = false;
  #drained: PromiseWithResolvers<void> | undefined;

  constructor(scheduler: Scheduler) {
    this.scheduler = scheduler;
    this.identities = new UsedIdentities(scheduler);
  }

  /** Throws if the call must not begin. */
  add(call: CallControl, signal: AbortSignal | undefined, isHeld = false): void {
    if (signal?.aborted) throw signal.reason;
    if (this.#closed || (this.#drained && !isHeld)) throw CLOSED;
    if (signal) watchSignal(signal, call);
    this.#calls.add(call);
    countAwaited(1);
  }

  /** Makes a drain wait until the returned function is called. Too late once one has begun. */
  hold(): (() => void) | undefined {
    if (this.#drained) return undefined;
    this.#held++;
    return () => {
      this.#held--;
      this.#closeIfDrained();
    };
  }

  enqueue(call: CallControl, route: LimitedRoute): Ticket {
    this.throwIfEnded(call);
    this.identities.add(route.identity ?? "");
    return (call.ticket = this.scheduler.enqueue(route, call.merge, this.#onOrphaned));
  }

  /** Also catches an orphan that went on, which `close` could not reach. */
  throwIfEnded(call: CallControl): void {
    call.throwIfCancelled();
    if (this.#closed) throw CLOSED;
  }

  delete(call: CallControl, signal: AbortSignal | undefined): void {
    if (signal) unwatchSignal(signal, call);
    if (this.#calls.delete(call)) countAwaited(-1);
    this.#closeIfDrained();
  }

  count(): { waiting: number; inFlight: number } {
    const inFlight = [...this.#calls].filter((call) => call.attempt).length;
    return { waiting: this.#calls.size - inFlight, inFlight };
  }

  /** Refuses new calls, and closes once the others have ended or `forMs` has passed. */
  async drain(forMs: number): Promise<void> {
    this.#drained ??= Promise.withResolvers();
    const timer = setTimeout(() => this.close(), Math.min(forMs, MAX_TIMER_MS));
    if (this.#closed) this.close();
    else this.#closeIfDrained();
    await this.#drained.promise;
    clearTimeout(timer);
  }

  /** Ends every call, and refuses later ones. */
  close(): void {
    this.#closed = true;
    // Newest first, so that ending one does not give the next its turn.
    for (const call of [...this.aborted, ...this.#calls].reverse()) call.cancel(CLOSED);
    this.#drained?.resolve();
  }

  #closeIfDrained(): void {
    if (this.#drained && this.#calls.size + this.#held === 0) this.close();
  }

  /** On Workers, a call whose request was ended never finishes. It is among the oldest. */
  readonly #onOrphaned = (ticket: Ticket): void => {
    for (const call of this.#calls) {
      if (call.ticket === ticket) return this.delete(call, undefined);
    }
  };
}
