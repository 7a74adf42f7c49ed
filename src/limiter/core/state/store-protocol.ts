import type { Counter } from "../counters/counter.ts";
import type { InvalidLog } from "../counters/invalid-budget.ts";
import type { PauseScope } from "../protocol/pause-scopes.ts";
import type { LimitedRoute, Outcome } from "../protocol/protocol.ts";

/** How long calls are rejected once their token is taken for dead. */
export const CREDENTIAL_PAUSE_MS = 30_000;

/** The limiter would send this call. The store answers with `granted` or `deferred`. */
export interface Claim {
  readonly type: "claim";
  readonly ticket: number;
  readonly route: LimitedRoute;
  /** False where the route has no limit of its own, so that there is no count to share. */
  readonly metered: boolean;
  /** Whether it may use tokens that are only inferred, and the network time that it can count on. */
  readonly speculative: boolean;
  readonly creditMs: number;
  /** What to assume of a bucket that no process has called. */
  readonly assumed: Counter | undefined;
}

/** One answer that speaks for a pause, but is not enough. Other processes may have seen the rest. */
export interface SharedEvidence {
  readonly type: "evidence";
  readonly scope: PauseScope;
  readonly route: LimitedRoute;
  /** Answers about one subject count once. With no subject, each answer counts. */
  readonly subject?: string | undefined;
  /** With this many answers, and no success between, the scope is paused for `forMs`. */
  readonly needed: number;
  readonly forMs: number;
}

/** What a limiter tells the store through which it shares its limits with other processes. */
export type StoreOutput =
  | Claim
  /** A claimed call is no longer out. With no outcome, Discord did not count it. */
  | {
      readonly type: "release";
      readonly route: LimitedRoute;
      readonly ticket: number;
      readonly outcome: Outcome | undefined;
      readonly sentAtMs: number;
    }
  | {
      readonly type: "paused";
      readonly route: LimitedRoute;
      readonly scope: PauseScope;
      readonly forMs: number;
      /** For a bucket: how long it sends one call at a time after that. */
      readonly serialMs: number;
    }
  | SharedEvidence
  /** An answer on this route speaks against pausing these scopes. */
  | {
      readonly type: "cleared";
      readonly scopes: readonly PauseScope[];
      readonly route: LimitedRoute;
    }
  | { readonly type: "hash"; readonly route: LimitedRoute; readonly hash: string }
  /** A call that was sent on an inferred token was refused. */
  | { readonly type: "speculation_failed"; readonly route: LimitedRoute }
  | { readonly type: "invalid_request" };

/** What the store tells the limiter. */
export type StoreInput =
  | { readonly type: "granted"; readonly ticket: number; readonly speculative?: boolean }
  | {
      readonly type: "deferred";
      readonly ticket: number;
      /** Another process has met this pause. */
      readonly pause?: { readonly scope: PauseScope; readonly forMs: number };
      /** The bucket is empty: when to ask again, and how much of that wait is certain. */
      readonly askInMs?: number;
      readonly sureWaitMs?: number;
    }
  /** A success in another process has ended this pause, or outdated the evidence for it. */
  | { readonly type: "pause_ended"; readonly scope: PauseScope; readonly route: LimitedRoute }
  /** This process's part of an identity's global limit. It starts at zero. */
  | {
      readonly type: "share";
      readonly identity: string;
      readonly perSecond: number;
      /** Another process may soon need a slot, so jobs spread their sends. */
      readonly paced?: boolean;
    }
  /** The invalid requests of all processes, on this one's clock. */
  | { readonly type: "invalid_requests"; readonly log: InvalidLog };

/** How much of its global limit an identity uses and wants. */
export interface Usage {
  readonly perSecond: number;
  readonly share: number;
  readonly paced: boolean;
  readonly slotsInUse: number;
  /** When the calls that have left had reached Discord, where that is known. Some may be long past. */
  readonly arrivedByMs: readonly number[];
  readonly inFlight: number;
  readonly waiting: number;
  /** Buckets whose first call waits for nothing but a global slot. */
  readonly readyBuckets: number;
}
