/** How a bucket refills, in the index's words. */
export type Model = "token_bucket" | "fixed_window" | "single" | "global_only" | "unknown";

export interface Limits {
  /** Requests a second for each identity, across all its buckets. Default 50. */
  readonly globalPerSecond: number;
  /** 401s, 403s and 429s tolerated in ten minutes. Default 9,000; Discord bans the IP at 10,000. */
  readonly invalidBudget: number;
  /** Calls that may wait at once. Default 100,000. */
  readonly maxPending: number;
}

/** What the limiter knows of one call. No field may hold a secret: they reach events and Redis. */
export interface LimitedRoute {
  /** Names the route, as in `PATCH /channels/{channel_id}`. Bucket hashes are learnt per key. */
  readonly key: string;
  /** The major parameter's value, `""` for none. */
  readonly major: string;
  /** False skips the global limit. */
  readonly global: boolean;
  /** Keys of one family share a counter until their answers name different buckets. */
  readonly family?: string | undefined;
  /** What the index expects. Headers overrule it. */
  readonly model?: Model | undefined;
  /** Whose buckets and global limit the call draws on. Default `""`. */
  readonly identity?: string | undefined;
  /** What a 401 is held against. Without it, a 401 pauses nothing. */
  readonly credential?: string | undefined;
  /** The credential is a webhook's, so one 401, or word that the webhook is gone, proves it dead. */
  readonly webhook?: boolean | undefined;
  /** The credential is a user's. A missing scope is a 401 too, so only routes are ever paused. */
  readonly bearer?: boolean | undefined;
  /** The path template, which a Cloudflare block pauses for all methods. Default: the key. */
  readonly path?: string | undefined;
  /** What the call is aimed at within its major, such as one message. A hidden limit pauses this. */
  readonly resource?: string | undefined;
  /** Names a limit that only a 429 reveals. That 429 pauses only calls that name it. */
  readonly sublimit?: string | undefined;
  /** An interaction's first answer. It has three seconds, so it is never kept or paused. */
  readonly callback?: boolean | undefined;
  /** False where an attempt that fails loses the call. Such calls slow down after failures. */
  readonly repeatable?: boolean | undefined;
  /** Calls of one lane and identity go one at a time, in the order submitted. */
  readonly lane?: string | undefined;
  /** Further lanes, for a call that changes several things. */
  readonly moreLanes?: readonly LaneUse[] | undefined;
  /** A backlog in its lane is a job of its own, so that it takes turns with the bucket's other calls. */
  readonly takesTurns?: boolean | undefined;
  /** Higher goes first. Default 0. */
  readonly priority?: number | undefined;
  /** The longest single rate-limit pause that the call sits through. Default: any. */
  readonly maxWaitMs?: number | undefined;
  /** How long its route may have been failing while the call is kept. Default: `maxWaitMs`. */
  readonly maxOutageMs?: number | undefined;
  /** Replaces the limiter's own limits for this call's identity. */
  readonly limits?: Limits | undefined;
}

export interface LaneUse {
  readonly name: string;
  /** Calls that share a lane go together, but keep their order with the lane's other calls. */
  readonly shared?: boolean | undefined;
  /** The lane is the same one for all identities. */
  readonly everyIdentity?: boolean | undefined;
  /**
   * When the call stops holding later ones back. `briefly`: once it has waited 3 s, or is sure to.
   * `unless_paused`: once it waits out a hidden limit. Default: when it ends.
   */
  readonly holds?: "briefly" | "unless_paused" | undefined;
}

/** What one response said of its bucket. A counter that did not arrive keeps its value. */
export interface Counters {
  readonly bucket?: string | undefined;
  readonly limit?: number | undefined;
  readonly remaining?: number | undefined;
  readonly resetAfterMs?: number | undefined;
}

/** Whose fault a 429 was. */
export type Scope = "user" | "shared" | "global";

export interface Throttled {
  readonly type: "throttled";
  readonly retryAfterMs: number;
  readonly scope: Scope;
  readonly bucket?: string | undefined;
  /** They describe the refusal, so they never train the bucket's model. */
  readonly counters?: Counters | undefined;
  /**
   * The 429 bears no sign of Discord, so Cloudflare sent it. An `untimed` one named no wait, and
   * must not be retried automatically.
   */
  readonly cloudflare?: "timed" | "untimed" | undefined;
  /** The wait is for one resource or sublimit, and not for the rest of the bucket. */
  readonly narrow?: true;
}

/**
 * What one response taught the limiter. `gone` marks a webhook that no longer exists, and `failed`
 * a server error.
 */
export type Outcome =
  | {
      readonly type: "learned";
      readonly counters: Counters;
      readonly gone?: true;
      readonly failed?: true;
    }
  | Throttled
  /** 401 or 403. */
  | { readonly type: "rejected"; readonly status: number; readonly counters?: Counters | undefined }
  /** Anything else, a transport failure too. `unmetered` marks a success with no counters. */
  | {
      readonly type: "opaque";
      readonly unmetered?: true;
      readonly gone?: true;
      readonly failed?: true;
    };

/** Which other calls this call's request can serve, or make useless. */
export type Merge =
  | { readonly type: "read"; readonly key: string }
  | { readonly type: "edit"; replaces(earlier: Merge): boolean }
  | { readonly type: "typing" | "post" };

export interface Submit {
  readonly type: "submit" | "retry";
  readonly ticket: number;
  readonly route: LimitedRoute;
  /** Calls with one number are one job, and jobs take turns. Default 0. */
  readonly job?: number | undefined;
  readonly merge?: Merge | undefined;
  /** Anything of the caller's. It comes back on the call's `send` and `refuse`. */
  readonly owner?: unknown;
}

interface AttemptEnded {
  readonly ticket: number;
  /** Retries in the same step, after this backoff, so that no later write slips ahead. */
  readonly retryInMs?: number | undefined;
  /** It has spent its retries, so while its route is failing it takes turns with other such calls. */
  readonly kept?: boolean | undefined;
  /** Ends the calls that were merged into this one. Without it, the newest of them goes after all. */
  readonly answer?: unknown;
}

export type Input =
  | Submit
  /** The request is about to leave, so no more reads may join it. */
  | { readonly type: "leaving"; readonly ticket: number }
  /** The request is wholly written, so a slow answer need not hold its global slot. */
  | { readonly type: "written"; readonly ticket: number }
  /** A second copy of the request has left, and counts against the limits too. */
  | { readonly type: "copied"; readonly ticket: number }
  /** Other calls need no longer wait for this one, though its answer may still come. */
  | { readonly type: "unawaited"; readonly ticket: number }
  | (AttemptEnded & {
      readonly type: "settled";
      readonly outcome: Outcome;
      /** From the write on a connected socket to the answer's headers, where that was timed. */
      readonly roundTripMs?: number | undefined;
    })
  | (AttemptEnded & {
      readonly type: "abandoned";
      /** The request provably never left, so what it claimed is given back. */
      readonly unsent?: boolean | undefined;
      /** The network or a timeout ended it, not its caller. */
      readonly failed?: boolean | undefined;
    })
  | { readonly type: "tick" };

export type Refusal =
  | "invalid_budget_spent"
  | "backlogged"
  | "duplicate_ticket"
  | "credential_paused"
  | "outage"
  | "wait_too_long";

export interface Refuse {
  readonly type: "refuse";
  readonly ticket: number;
  readonly why: Refusal;
  /** On `wait_too_long` and `credential_paused`: when to try again. */
  readonly retryAfterMs?: number;
  readonly owner?: unknown;
}

/** The call is over, as another's request served it. It has no `answer` if that one gave none. */
export interface MergedOutput {
  readonly type: "merged";
  readonly ticket: number;
  readonly answer: unknown;
  readonly owner?: unknown;
}

export type Notice =
  | { readonly type: "bucket_learned"; readonly routeKey: string; readonly bucket: string }
  | { readonly type: "globally_frozen"; readonly forMs: number }
  | { readonly type: "invalid_budget_low"; readonly remaining: number }
  | { readonly type: "shared_throttle"; readonly bucket: string; readonly forMs: number }
  | { readonly type: "credential_paused"; readonly forMs: number }
  | { readonly type: "outage_began" | "outage_ended"; readonly routeKey: string }
  | { readonly type: "store_unavailable"; readonly reason: string }
  | { readonly type: "store_restored" };

/** In order: what the input caused, then sends (oldest first), then at most one wake. */
export type Output =
  | { readonly type: "send"; readonly ticket: number; readonly owner?: unknown }
  | Refuse
  | MergedOutput
  | { readonly type: "note"; readonly notice: Notice }
  | { readonly type: "wake"; readonly inMs: number };

/** The longest rate-limit pause that a waiting call is sure to sit through. */
export interface PauseAhead {
  readonly ms: number;
  /** Whose it is: the identity's, the bucket's, or a limit's that the headers do not show. */
  readonly kind: "global" | "bucket" | "hidden";
  /** The bucket's limit, where that is known. */
  readonly limit: number | undefined;
}

/** A read-only view of a limiter. */
export interface Snapshot {
  readonly waiting: number;
  readonly inFlight: number;
  /** 401s, 403s and 429s of the last ten minutes. */
  readonly invalidRequests: number;
  readonly buckets: readonly BucketSnapshot[];
  /** What answers have shown of each route called so far. */
  readonly routes: readonly RouteSnapshot[];
}

export interface BucketSnapshot {
  /** Discord's hash once known; until then the family, or the route's key. */
  readonly bucket: string;
  readonly identity: string;
  readonly major: string;
  readonly model: Model;
  readonly limit: number | undefined;
  /** Calls that could go now. */
  readonly available: number;
  readonly resetInMs: number;
  readonly pausedForMs: number;
  readonly waiting: number;
  readonly inFlight: number;
}

export interface RouteSnapshot {
  readonly key: string;
  readonly bucket: string | undefined;
  /** From live headers alone, never from the index. */
  readonly model: Model;
  readonly limit: number | undefined;
}
