import type { LimitedRoute, Limits, Notice, Outcome, Refuse, Snapshot } from "./core/protocol.ts";
import type { Ticket } from "./ticket.ts";

/** One call, as a scheduler sees it. Its callbacks must not throw, and may run synchronously. */
export interface Waiter {
  /** The scheduler's to set. */
  ticket: number;
  readonly route: LimitedRoute;
  /** Send one attempt now, then call `settle` or `abandon` exactly once. */
  onSend(): void;
  /** The call is over, unsent. */
  onRefuse(refusal: Refuse): void;
  /** Something that this call's answer, or its turn at the store, brought to light. */
  onNotice(notice: Notice): void;
  /** The store is misconfigured. The call is over, unsent. */
  onStoreError(error: Error): void;
  /** Its request on Workers seems to have ended. Nothing may keep the call alive, though it may go on. */
  onOrphaned?(): void;
}

/** A limiter with a clock: it tells each call when to go. */
export interface Scheduler {
  /** `onOrphaned`: on Workers, the call's request seems to have ended, so let go of the call. */
  enqueue(route: LimitedRoute, onOrphaned?: (ticket: Ticket) => void): Ticket;
  submit(waiter: Waiter): void;
  /** With `retryInMs` the call keeps its place, and gets another `onSend` or an `onRefuse`. */
  settle(waiter: Waiter, outcome: Outcome, roundTripMs?: number, retryInMs?: number): void;
  /** Ends a call that is waiting, or is out with no answer. Does nothing for one that is over. */
  abandon(waiter: Waiter, unsent?: boolean, retryInMs?: number): void;
  /** About how long a call submitted now would wait. */
  waitMs(route: LimitedRoute): number;
  inspect(): Snapshot;
}

/** One client's hold on a store. */
export interface Membership {
  readonly scheduler: Scheduler;
  /** The limits to put on this client's routes: its own, or those set for its identity. */
  readonly limits: Limits;
  leave(): Promise<void>;
}

/** Where limits are kept. Clients with one store and base URL share one limiter. */
export interface Store {
  /** Throws a RangeError on a limit that is not positive, or that conflicts with another client's. */
  join(baseUrl: string, identity: string, limits: Partial<Limits> | undefined): Membership;
}
