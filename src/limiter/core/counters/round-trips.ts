const RECENT_MS = 60_000;
const MANY_TRIPS = 32;
const MAX_CREDIT_MS = 50;
/** So much of any trip may have been a busy machine, at either end, and not the network. */
const LAG_MS = 25;

/**
 * A wait counted from an answer is too long by that answer's way back and the next call's way out.
 * This estimates how much of that is certain, so that it can be taken off.
 */
export class RoundTrips {
  #samples = 0;
  #periodSamples = 0;
  #meanMs = 0;
  /** The least of this period and of the one before, so that an old trip is forgotten in time. */
  #leastMs = Infinity;
  #earlierLeastMs = Infinity;
  #periodEndsAtMs = 0;
  #firstEndedAtMs: number | undefined;
  #creditMs = 0;
  #distrustedUntilMs = 0;

  creditMs(nowMs: number): number {
    const stale = nowMs > this.#periodEndsAtMs + RECENT_MS;
    return stale || nowMs < this.#distrustedUntilMs ? 0 : this.#creditMs;
  }

  record(roundTripMs: number, nowMs: number): void {
    if (nowMs >= this.#periodEndsAtMs) {
      this.#earlierLeastMs = this.#leastMs;
      // The trips that the least was drawn from are only those of the last period.
      this.#samples = Math.min(this.#samples, this.#periodSamples);
      this.#periodSamples = 0;
      this.#leastMs = Infinity;
      this.#periodEndsAtMs = nowMs + RECENT_MS;
    }
    this.#meanMs += (roundTripMs - this.#meanMs) / ++this.#samples;
    this.#periodSamples++;
    this.#leastMs = Math.min(this.#leastMs, roundTripMs);
    // One stall can have stretched every trip that overlaps the first.
    if (nowMs - roundTripMs < (this.#firstEndedAtMs ??= nowMs)) return;
    const leastMs = Math.min(this.#leastMs, this.#earlierLeastMs);
    // Until many have been seen, the next trip can undercut the best by as much as they vary.
    const spreadMs = this.#samples < MANY_TRIPS ? this.#meanMs - leastMs : 0;
    const marginMs = Math.max(leastMs / 2, spreadMs, LAG_MS);
    const sureMs = Math.min(leastMs - marginMs, MAX_CREDIT_MS);
    this.#creditMs = sureMs > 0 ? sureMs * Math.min(1, this.#samples / 3) : 0;
  }

  /** After a 429 the credit itself may be at fault. */
  distrust(nowMs: number): void {
    this.#distrustedUntilMs = nowMs + RECENT_MS;
  }
}
