import { hash as digest } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { cloudflarePage, tooManyRequests, wholeSeconds, type Answer } from "../api/answer.ts";
import type { Call, LimitKind } from "../api/call.ts";
import type { Catalog, KnownRoute } from "../api/catalog.ts";
import { requireOneOf, requirePositive } from "../api/settings.ts";
import { Counters, FixedWindow, SlidingLog, TokenBucket, type Count } from "./counters.ts";
import {
  defaultLimit,
  HIDDEN_LIMITS,
  subjectLimit,
  type HiddenLimit,
  type Limit,
} from "./figures.ts";
import {
  countsByMajor,
  familyOf,
  majorOf,
  subjectOf,
  type Facts,
  type Subject,
} from "./grouping.ts";

export interface LimitOptions {
  /** `false` lifts every limit that is not then set by hand, and the global one of this process's clients. Default true. */
  limits?: boolean;
  /** For each token, and for all calls without one. Default 50. */
  globalPerSecond?: number;
  /** This many 401s, 403s and 429s in ten minutes bring an hour's block. Default 10,000. */
  invalidLimit?: number;
}

export interface Block {
  forMs: number;
  /** Whether the 429 has a `Retry-After` header. Default false. */
  retryAfter?: boolean;
  /** An HTML page instead of JSON. Default false. */
  html?: boolean;
}

/** A refusal, or the headers that go on the route's own answer. */
export type Verdict = { refusal: Answer } | { headers: Record<string, string> };

interface Bucket {
  hash: string;
  size: number;
  /** Left out where nothing is counted. */
  counters?: Counters;
}

/** The buckets of one family of routes. */
interface Family {
  hash: string;
  limit: Limit;
  /** False where the limit was set by hand or lifted, and so holds for every subject. */
  recorded: boolean;
  /** `null` where no headers are sent. */
  buckets: Map<Subject | undefined, Bucket | null>;
}

interface Hidden {
  limit: HiddenLimit;
  counters: Counters;
}

const MODELS = ["token_bucket", "fixed_window", "single", "global_only", "no_headers"];
const UNCOUNTED: Count = { remaining: 999, resetAfterMs: 1, retryAfterMs: 0 };
const BAN_MS = 3_600_000;

/** Discord's side of rate limiting. It judges the limiter, so it shares no code with it. */
export class Limits {
  readonly #catalog: Catalog;
  readonly #enabled: boolean;
  readonly #global: Counters | undefined;
  readonly #invalid: SlidingLog | undefined;
  readonly #families = new Map<KnownRoute, Family>();
  readonly #byHash = new Map<string, Family>();
  readonly #hidden = new Map<KnownRoute, Hidden | null>();
  readonly #blocks = new Map<KnownRoute | undefined, Block & { untilMs: number }>();

  constructor(catalog: Catalog, options: LimitOptions) {
    const { limits = true } = options;
    const { globalPerSecond = limits ? 50 : Infinity } = options;
    const { invalidLimit = limits ? 10_000 : Infinity } = options;
    requirePositive({ globalPerSecond, invalidLimit });
    this.#catalog = catalog;
    this.#enabled = limits;
    if (globalPerSecond < Infinity) {
      this.#global = new Counters(() => new SlidingLog({ limit: globalPerSecond, perMs: 1000 }));
    }
    if (invalidLimit < Infinity) {
      // The request that does not fit is the one that reaches the limit.
      this.#invalid = new SlidingLog({ limit: Math.max(1, invalidLimit - 1), perMs: 600_000 });
    }
  }

  setLimit(route: KnownRoute, limit: Limit): void {
    if (limit.hash === undefined) {
      const family = createFamily(hashOf(familyOf(route)), limit, false);
      for (const member of this.#membersOf(route)) this.#families.set(member, family);
      return;
    }
    // Routes given one hash and one limit share a counter, and a route that returns finds its own.
    let family = this.#byHash.get(limit.hash);
    if (!family || !isDeepStrictEqual(family.limit, { ...limit })) {
      this.#byHash.set(limit.hash, (family = createFamily(limit.hash, limit, false)));
    }
    this.#families.set(route, family);
  }

  setHiddenLimit(route: KnownRoute, limit: HiddenLimit | false): void {
    if (limit) requirePositive({ limit: limit.limit, perMs: limit.perMs });
    if (limit && limit.per !== undefined) {
      requireOneOf(
        "per",
        limit.per,
        route.placeholders.map(({ name }) => name),
      );
    }
    const counters = new Counters(() => new FixedWindow(limit as HiddenLimit));
    this.#hidden.set(route, limit ? { limit, counters } : null);
  }

  block(route: KnownRoute | undefined, block: Block, nowMs: number): void {
    requirePositive({ forMs: block.forMs });
    this.#blocks.set(route, { ...block, untilMs: nowMs + block.forMs });
  }

  countInvalid(nowMs: number): void {
    if (this.#invalid?.take(nowMs).retryAfterMs) this.block(undefined, { forMs: BAN_MS }, nowMs);
  }

  /** Cloudflare stands in front of everything, credentials included. */
  blocked(route: KnownRoute | undefined, call: Call): Answer | undefined {
    if (this.#blocks.size === 0) return undefined;
    const block = [this.#blocks.get(undefined), this.#blocks.get(route)].find(
      (candidate) => candidate && candidate.untilMs > call.arrivedAtMs,
    );
    if (!block) return undefined;
    call.limitedBy = "cloudflare";
    const answer = cloudflarePage(429, "Error 1015: rate limited");
    if (block.retryAfter) {
      answer.headers["retry-after"] = wholeSeconds(block.untilMs - call.arrivedAtMs);
    }
    if (!block.html) {
      answer.headers["content-type"] = "application/json";
      answer.body = JSON.stringify({ code: 0, message: "Blocked for exceeding rate limits." });
    }
    return answer;
  }

  /** Counts one call. */
  judge(route: KnownRoute | undefined, call: Call, facts: Facts): Verdict {
    const nowMs = call.arrivedAtMs;
    const identity = call.headers.authorization ?? "";
    const major = route ? majorOf(route, call) : "";
    if (route) call.bucket = `${familyOf(route)}:${major}`;

    if (this.#global && route?.global !== false && !call.interaction) {
      const { retryAfterMs } = this.#global.take(identity, nowMs);
      if (retryAfterMs) return refuse(call, "global", retryAfterMs, {});
    }
    if (!route) return { headers: {} };

    let headers: Record<string, string> = {};
    const bucket = this.#bucketOf(route, subjectOf(route, call, facts));
    if (bucket) {
      // A webhook's token is its own credential: the bucket is the same whoever holds it.
      const owner = route.major?.includes("+") ? "" : identity;
      const count =
        bucket.counters?.take(`${owner} ${countsByMajor(route) ? major : ""}`, nowMs) ?? UNCOUNTED;
      headers = {
        "x-ratelimit-bucket": bucket.hash,
        "x-ratelimit-limit": String(bucket.size),
        "x-ratelimit-remaining": String(count.remaining),
        "x-ratelimit-reset": seconds(nowMs + count.resetAfterMs).toFixed(3),
        "x-ratelimit-reset-after": seconds(count.resetAfterMs).toFixed(3),
      };
      if (count.retryAfterMs) return refuse(call, "bucket", count.retryAfterMs, headers);
    }

    const hidden = this.#hiddenOf(route);
    if (hidden && !call.interaction && (route.key !== "PATCH /channels/{}" || renames(call))) {
      const { per, scope } = hidden.limit;
      // A webhook's sends are counted against its channel.
      const key = per ? call.params[per]! : (facts.webhookChannel(call.params) ?? major);
      const { retryAfterMs } = hidden.counters.take(key, nowMs);
      const kind = scope === "shared" ? "shared" : "hidden";
      if (retryAfterMs) return refuse(call, kind, retryAfterMs, headers, hidden.limit);
    }
    return { headers };
  }

  #membersOf(route: KnownRoute): KnownRoute[] {
    const name = familyOf(route);
    return this.#catalog.routes.filter((other) => familyOf(other) === name);
  }

  #bucketOf(route: KnownRoute, subject: Subject | undefined): Bucket | null {
    if (!this.#families.has(route)) {
      const members = this.#membersOf(route);
      let limit = defaultLimit(members);
      if (!this.#enabled && limit.model !== "no_headers") limit = { model: "global_only" };
      const family = createFamily(hashOf(familyOf(route)), limit, this.#enabled);
      for (const member of members) {
        this.#families.getOrInsert(member, family);
      }
    }
    const { hash, limit, recorded, buckets } = this.#families.get(route)!;
    // The bucket for no subject is always there.
    return buckets.getOrInsertComputed(subject, () => {
      const own = recorded ? subjectLimit(route, subject!) : undefined;
      return createBucket(hashOf(hash + subject!), own ?? limit);
    });
  }

  #hiddenOf(route: KnownRoute): Hidden | null {
    if (!this.#hidden.has(route)) {
      this.setHiddenLimit(route, (this.#enabled && HIDDEN_LIMITS[route.key]) || false);
    }
    return this.#hidden.get(route) ?? null;
  }
}

function createFamily(hash: string, limit: Limit, recorded: boolean): Family {
  const buckets: Family["buckets"] = new Map([[undefined, createBucket(hash, limit)]]);
  return { hash, limit: { ...limit }, recorded, buckets };
}

function createBucket(hash: string, limit: Limit): Bucket | null {
  requireOneOf("model", limit.model, MODELS);
  if (limit.model === "no_headers") return null;
  if (limit.model === "global_only") return { hash, size: 1000 };
  const rate = { limit: limit.model === "single" ? 1 : limit.limit, perMs: limit.perMs };
  requirePositive(rate);
  const counters = new Counters(() =>
    limit.model === "token_bucket"
      ? new TokenBucket(rate, limit.refusesEarly ?? false)
      : new FixedWindow(rate),
  );
  return { hash, size: rate.limit, counters };
}

function refuse(
  call: Call,
  kind: LimitKind,
  retryAfterMs: number,
  headers: Record<string, string>,
  { code, waitInHeader }: Partial<HiddenLimit> = {},
): Verdict {
  call.limitedBy = kind;
  const scope = kind === "global" || kind === "shared" ? kind : "user";
  const refusal = tooManyRequests(scope, seconds(retryAfterMs), { code });
  Object.assign(refusal.headers, headers);
  // In bucketmap's 154 captures of a shared 429, only the body had the real wait.
  if (scope === "shared" && !waitInHeader) refusal.headers["retry-after"] = "1";
  return { refusal };
}

function renames({ body }: Call): boolean {
  return typeof body === "object" && body !== null && ("name" in body || "topic" in body);
}

function hashOf(text: string): string {
  return digest("sha256", text).slice(0, 32);
}

/** Rounded up to the millisecond, less the error of the sums that led here. */
function seconds(ms: number): number {
  return Math.max(1, Math.ceil(ms - 0.001)) / 1000;
}
