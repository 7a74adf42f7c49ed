/** At most `limit` requests in `perMs`. */
export interface Rate {
  limit: number;
  perMs: number;
}

/** What a counter says to one request. */
export interface Count {
  remaining: number;
  /** Until the counter is full again, under either model. */
  resetAfterMs: number;
  /** Zero when the request is let through. */
  retryAfterMs: number;
}

export interface Counter {
  /** From this instant on, the counter is as good as new. */
  readonly fullAtMs: number;
  take(nowMs: number): Count;
}

/** Doubles near today's epoch are 0.0002 ms apart; sums of them must not cost a token. */
const SLACK_MS = 0.002;

/** The first request opens a window, and everything returns when it ends. */
export class FixedWindow implements Counter {
  fullAtMs = -Infinity;
  #used = 0;
  readonly #rate: Rate;

  constructor(rate: Rate) {
    this.#rate = rate;
  }

  take(nowMs: number): Count {
    const { limit, perMs } = this.#rate;
    if (nowMs >= this.fullAtMs) {
      this.fullAtMs = nowMs + perMs;
      this.#used = 0;
    }
    const resetAfterMs = this.fullAtMs - nowMs;
    if (this.#used >= limit) return { remaining: 0, resetAfterMs, retryAfterMs: resetAfterMs };
    return { remaining: limit - ++this.#used, resetAfterMs, retryAfterMs: 0 };
  }
}

/** Each request pushes the instant of being full one token's time further. */
export class TokenBucket implements Counter {
  fullAtMs = -Infinity;
  #closedUntilMs = -Infinity;
  readonly #limit: number;
  readonly #tokenMs: number;
  readonly #refusesEarly: boolean;

  constructor({ limit, perMs }: Rate, refusesEarly: boolean) {
    this.#limit = limit;
    this.#tokenMs = perMs / limit;
    this.#refusesEarly = refusesEarly;
  }

  take(nowMs: number): Count {
    const owedMs = Math.max(0, this.fullAtMs - nowMs);
    const retryAfterMs = Math.max(
      owedMs - (this.#limit - 1) * this.#tokenMs,
      this.#closedUntilMs - nowMs,
    );
    if (retryAfterMs > SLACK_MS) return { remaining: 0, resetAfterMs: owedMs, retryAfterMs };

    const resetAfterMs = owedMs + this.#tokenMs;
    const remaining = Math.max(
      0,
      Math.floor(this.#limit - (resetAfterMs - SLACK_MS) / this.#tokenMs),
    );
    this.fullAtMs = nowMs + resetAfterMs;
    if (remaining === 0 && this.#refusesEarly) this.#closedUntilMs = this.fullAtMs;
    return { remaining, resetAfterMs, retryAfterMs: 0 };
  }
}

/** The strictest reading of a rate: no span of `perMs` holds more than `limit` arrivals. */
export class SlidingLog implements Counter {
  fullAtMs = -Infinity;
  readonly #rate: Rate;
  /** The last `limit` arrivals, as a ring. */
  readonly #expiresAtMs: number[] = [];
  #oldest = 0;

  constructor(rate: Rate) {
    this.#rate = rate;
  }

  take(nowMs: number): Count {
    const { limit, perMs } = this.#rate;
    const retryAfterMs = Math.max(0, (this.#expiresAtMs[this.#oldest] ?? nowMs) - nowMs);
    if (retryAfterMs === 0) {
      this.fullAtMs = this.#expiresAtMs[this.#oldest] = nowMs + perMs;
      this.#oldest = (this.#oldest + 1) % Math.ceil(limit);
    }
    // No header reports what is left of such a limit.
    return { remaining: 0, resetAfterMs: this.fullAtMs - nowMs, retryAfterMs };
  }
}

const FIRST_SWEEP = 1024;
/** Less than this is only the step from the real clock to a mocked one. */
const SET_BACK_MS = 1000;

/** Counters by key. Full ones are dropped, so that a long run stays flat. */
export class Counters {
  readonly #byKey = new Map<string, Counter>();
  readonly #create: () => Counter;
  #sweepAt = FIRST_SWEEP;
  #lastMs = -Infinity;

  constructor(create: () => Counter) {
    this.#create = create;
  }

  take(key: string, nowMs: number): Count {
    // When a test sets the clock back, what was counted lies in the future.
    if (nowMs < this.#lastMs - SET_BACK_MS) this.#byKey.clear();
    this.#lastMs = nowMs;
    if (this.#byKey.size >= this.#sweepAt) this.#sweep(nowMs);
    return this.#byKey.getOrInsertComputed(key, this.#create).take(nowMs);
  }

  #sweep(nowMs: number): void {
    for (const [key, counter] of this.#byKey) {
      if (counter.fullAtMs <= nowMs) this.#byKey.delete(key);
    }
    this.#sweepAt = Math.max(FIRST_SWEEP, this.#byKey.size * 2);
  }
}
