import type { LimitedRoute, Limits, Merge, Snapshot } from "./core/protocol/protocol.ts";
import type { Ticket } from "./ticket.ts";

/** A limiter with a clock: it tells each call when to go. */
export interface Scheduler {
  /** `onOrphaned`: on Workers, the call's request seems to have ended, so let go of the call. */
  enqueue(route: LimitedRoute, merge?: Merge, onOrphaned?: (ticket: Ticket) => void): Ticket;
  /** About how long a call submitted now would wait. */
  waitMs(route: LimitedRoute): number;
  /** How long to leave before the next call, so that a series never uses up its bucket. */
  paceMs(route: LimitedRoute): number;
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
