import type { LimitedRoute } from "../limiter/core/protocol.ts";
import type { Scheduler } from "../limiter/store.ts";
import type { Ticket } from "../limiter/ticket.ts";
import type { CallControl } from "./call-control.ts";
import { unwatchSignal, watchSignal } from "./signals.ts";

/** The reason with which `close` cancels calls. Each turns it into an error of its own. */
export const CLOSED = Symbol("closed");

/** The calls of one client, or of one proxy, that have not ended. */
export class OpenCalls {
  readonly scheduler: Scheduler;
  readonly #calls = new Set<CallControl>();
  #closed = false;

  constructor(scheduler: Scheduler) {
    this.scheduler = scheduler;
  }

  /** Throws if the call must not begin. */
  add(call: CallControl, signal: AbortSignal | undefined): void {
    if (signal?.aborted) throw signal.reason;
    if (this.#closed) throw CLOSED;
    if (signal) watchSignal(signal, call);
    this.#calls.add(call);
  }

  enqueue(call: CallControl, route: LimitedRoute): Ticket {
    this.throwIfEnded(call);
    return (call.ticket = this.scheduler.enqueue(route, this.#onOrphaned));
  }

  /** Also catches an orphan that went on, which `close` could not reach. */
  throwIfEnded(call: CallControl): void {
    call.throwIfCancelled();
    if (this.#closed) throw CLOSED;
  }

  delete(call: CallControl, signal: AbortSignal | undefined): void {
    if (signal) unwatchSignal(signal, call);
    this.#calls.delete(call);
  }

  /** Ends every call, and refuses later ones. */
  close(): void {
    this.#closed = true;
    // Newest first, so that ending one does not give the next its turn.
    for (const call of [...this.#calls].reverse()) call.cancel(CLOSED);
  }

  /** On Workers, a call whose request was ended never finishes. It is among the oldest. */
  readonly #onOrphaned = (ticket: Ticket): void => {
    for (const call of this.#calls) {
      if (call.ticket === ticket) return this.delete(call, undefined);
    }
  };
}
