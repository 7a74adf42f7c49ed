import type { LimitedRoute, Notice } from "./core/protocol/protocol.ts";
import type { StoreInput, StoreOutput, Usage } from "./core/state/store-protocol.ts";

/** How a scheduler shares its limits with other processes. */
export interface SharedLimits {
  /** Called with each of the limiter's outputs for the store, in order. */
  handle(output: StoreOutput): void;
  /** A call on this route was queued or has ended, so its identity may need another share. */
  onDemand(route: LimitedRoute): void;
}

/** All that a store may do to the limiter in its own process. */
export interface LocalLimiter {
  feed(input: StoreInput): void;
  usage(identity: string): Usage | undefined;
  /** Passes a notice on through one call's events. */
  notify(ticket: number, notice: Notice): void;
  /** Ends the calls that match and have not left, each with an error of its own. */
  fail(matches: (ticket: number, route: LimitedRoute) => boolean, error: () => Error): void;
}
