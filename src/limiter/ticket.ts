import type { Notice, Outcome, PauseAhead, Refuse } from "./core/protocol.ts";

/** Why a call gets no turn. In each case the ticket is over, and this attempt was not sent. */
export type Denial =
  | Refuse
  /** `abandon` was called while it waited. */
  | { readonly type: "cancelled" }
  /** The store is set up wrongly. */
  | { readonly type: "store_failed"; readonly error: Error };

/** One call's place in the limiter, from its first wait to its last answer. */
export interface Ticket {
  /**
   * Resolves to undefined when an attempt may leave; follow that with `settle` or `abandon`. Call
   * it once after `enqueue`, and once after each retry. It never rejects.
   */
  turn(): Promise<Denial | undefined>;
  /** The attempt's request is wholly written, so a slow answer need not hold a global slot. */
  written(): void;
  /** A second copy of the attempt's request has left. */
  countCopy(): void;
  /** Later writes need no longer wait for the attempt that is out. */
  leaveLanes(): void;
  /** The attempt was answered. With `retryInMs`, the call keeps its place for another turn. */
  settle(outcome: Outcome, roundTripMs?: number, retryInMs?: number): void;
  /**
   * The call is cancelled, or its attempt got no answer. `unsent`: the request provably never
   * left. Does nothing once the ticket is over.
   */
  abandon(unsent?: boolean, retryInMs?: number): void;
  /** As `abandon`, where the network or a timeout was the cause. Several of these are an outage. */
  fail(unsent: boolean, retryInMs?: number): void;
  /** The rate-limit pause that the call now waits out, if there is one. */
  pause(): PauseAhead | undefined;
  /** This turn tests an outage for other calls too, so its failure should cost no retry. */
  readonly isProbe: boolean;
  /** What the limiter has learnt through this call since it was last asked. */
  takeNotices(): readonly Notice[];
}
