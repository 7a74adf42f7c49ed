/** How far two good clocks drift apart, as a fraction. */
const DRIFT = 1e-4;

/** Redis's time, as bounds on its offset from this process's monotonic clock. */
export class RedisClock {
  #leastMs = -Infinity;
  #mostMs = Infinity;
  #sampledAtMs = 0;

  get isSet(): boolean {
    return this.#mostMs < Infinity;
  }

  /** Redis read `redisMs` at some moment between these two local instants. */
  sample(redisMs: number, askedAtMs: number, answeredAtMs: number): void {
    const driftMs = (answeredAtMs - this.#sampledAtMs) * DRIFT;
    const leastMs = Math.max(this.#leastMs - driftMs, redisMs - answeredAtMs);
    const mostMs = Math.min(this.#mostMs + driftMs, redisMs - askedAtMs);
    // Bounds that cross mean that Redis's clock was set, or that another server took over.
    const agrees = leastMs <= mostMs;
    this.#leastMs = agrees ? leastMs : redisMs - answeredAtMs;
    this.#mostMs = agrees ? mostMs : redisMs - askedAtMs;
    this.#sampledAtMs = answeredAtMs;
  }

  /** For "is it time yet?". */
  earliest(localMs = performance.now()): number {
    return localMs + this.#leastMs;
  }

  /** For the instant that a wait is counted from. */
  latest(localMs = performance.now()): number {
    return localMs + this.#mostMs;
  }
}
