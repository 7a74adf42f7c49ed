import { createHash } from "node:crypto";
import { cloudflarePage, json, type Answer } from "./answer.ts";
import type { Call, LimitKind } from "./call.ts";
import type { Catalog, KnownRoute } from "./catalog.ts";
import { Counters, FixedWindow, SlidingLog, TokenBucket, type Count } from "./counters.ts";
import { defaultLimit, HIDDEN_LIMITS, type HiddenLimit, type Limit } from "./figures.ts";
import { requireOneOf, requirePositive } from "./settings.ts";
import { createdAtMs } from "./snowflakes.ts";

export interface LimitOptions {
  /** `false` lifts every limit that is not then set by hand. Default true. */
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

interface Hidden {
  limit: HiddenLimit;
  counters: Counters;
}

const MODELS = ["token_bucket", "fixed_window", "single", "global_only", "no_headers"];
const UNCOUNTED: Count = { remaining: 999, resetAfterMs: 1, retryAfterMs: 0 };
const YOUNG_MS = 10_000;
const OLD_MS = 14 * 86_400_000;
const BAN_MS = 3_600_000;

/** Discord's side of rate limiting. It judges the limiter, so it shares no code with it. */
export class Limits {
  readonly #catalog: Catalog;
  readonly #enabled: boolean;
  readonly #global: Counters | undefined;
  readonly #invalid: SlidingLog | undefined;
  /** `null` where the route sends no headers. */
  readonly #buckets = new Map<KnownRoute, Bucket | null>();
  readonly #byHash = new Map<string, { limit: string; bucket: Bucket | null }>();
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
      const bucket = createBucket(hashOf(route.family ?? route.key), limit);
      for (const member of this.#catalog.familyOf(route)) this.#buckets.set(member, bucket);
      return;
    }
    // Routes given one hash and one limit share a counter, and a route that returns finds its own.
    const text = JSON.stringify(limit, Object.keys(limit).sort());
    let entry = this.#byHash.get(limit.hash);
    if (entry?.limit !== text) {
      entry = { limit: text, bucket: createBucket(limit.hash, limit) };
      this.#byHash.set(limit.hash, entry);
    }
    this.#buckets.set(route, entry.bucket);
  }

  setHiddenLimit(route: KnownRoute, limit: HiddenLimit | false): void {
    if (limit) requirePositive({ limit: limit.limit, perMs: limit.perMs });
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

  /** Counts one call. A webhook's sends are also counted against `webhookChannel`. */
  judge(route: KnownRoute | undefined, call: Call, webhookChannel: string | undefined): Verdict {
    const nowMs = call.arrivedAtMs;
    const identity = call.headers.authorization ?? "";
    const major = (route?.major?.split("+") ?? []).map((name) => call.params[name]).join("/");
    if (route) call.bucket = `${route.family ?? `${route.method} ${route.path}`}:${major}`;

    if (this.#global && route?.global !== false && !call.interaction) {
      const { retryAfterMs } = this.#global.take(identity, nowMs);
      if (retryAfterMs) return refuse(call, "global", retryAfterMs, {});
    }
    if (!route) return { headers: {} };

    let headers: Record<string, string> = {};
    const bucket = this.#bucketOf(route);
    if (bucket) {
      const band = ageBand(route, call);
      // A webhook's token is its own credential: the bucket is the same whoever holds it.
      const owner = route.major?.includes("+") ? "" : identity;
      const count = bucket.counters?.take(`${owner} ${major} ${band}`, nowMs) ?? UNCOUNTED;
      headers = {
        "x-ratelimit-bucket": band ? hashOf(bucket.hash + band) : bucket.hash,
        "x-ratelimit-limit": String(bucket.size),
        "x-ratelimit-remaining": String(count.remaining),
        "x-ratelimit-reset": seconds(nowMs + count.resetAfterMs).toFixed(3),
        "x-ratelimit-reset-after": seconds(count.resetAfterMs).toFixed(3),
      };
      if (count.retryAfterMs) return refuse(call, "bucket", count.retryAfterMs, headers);
    }

    const hidden = this.#hiddenOf(route);
    if (
      hidden &&
      !call.interaction &&
      (route.operation.wire?.hidden !== "rename" || renames(call))
    ) {
      const { retryAfterMs } = hidden.counters.take(webhookChannel ?? major, nowMs);
      const kind = hidden.limit.scope === "shared" ? "shared" : "hidden";
      if (retryAfterMs) return refuse(call, kind, retryAfterMs, headers, hidden.limit.code);
    }
    return { headers };
  }

  #bucketOf(route: KnownRoute): Bucket | null {
    if (!this.#buckets.has(route)) {
      const family = this.#catalog.familyOf(route);
      const limit = defaultLimit(family);
      const bucket = createBucket(
        hashOf(route.family ?? route.key),
        this.#enabled || limit.model === "no_headers" ? limit : { model: "global_only" },
      );
      for (const member of family) {
        if (!this.#buckets.has(member)) this.#buckets.set(member, bucket);
      }
    }
    return this.#buckets.get(route) ?? null;
  }

  #hiddenOf(route: KnownRoute): Hidden | null {
    if (!this.#hidden.has(route)) {
      this.setHiddenLimit(route, (this.#enabled && HIDDEN_LIMITS[route.key]) || false);
    }
    return this.#hidden.get(route) ?? null;
  }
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
  code?: number,
): Verdict {
  call.limitedBy = kind;
  const global = kind === "global";
  const shared = kind === "shared";
  const message = shared ? "The resource is being rate limited." : "You are being rate limited.";
  const refusal = json({ message, retry_after: seconds(retryAfterMs), global, code }, 429);
  Object.assign(refusal.headers, headers, {
    // In the shared scope the header always says 1, and only the body has the real wait.
    "retry-after": shared ? "1" : wholeSeconds(retryAfterMs),
    "x-ratelimit-scope": global || shared ? kind : "user",
    ...(global && { "x-ratelimit-global": "true" }),
  });
  return { refusal };
}

function ageBand(route: KnownRoute, call: Call): "young" | "old" | "" {
  if (route.operation.wire?.hidden !== "message_age") return "";
  const ageMs = call.arrivedAtMs - createdAtMs(call.params[route.placeholders.at(-1)!.name]!);
  if (ageMs < YOUNG_MS) return "young";
  return ageMs > OLD_MS ? "old" : "";
}

function renames({ body }: Call): boolean {
  return typeof body === "object" && body !== null && ("name" in body || "topic" in body);
}

function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

/** Rounded up to the millisecond, less the error of the sums that led here. */
function seconds(ms: number): number {
  return Math.max(1, Math.ceil(ms - 0.001)) / 1000;
}

function wholeSeconds(ms: number): string {
  return String(Math.ceil(ms / 1000));
}
