const KEPT = 32;
const RECENT_MS = 60_000;
const MAX_CREDIT_MS = 50;

/**
 * A wait counted from an answer is too long by that answer's way back and the next call's way out.
 * This estimates how much of that is certain, so that it can be taken off.
 */
export class RoundTrips {
  #samplesMs: number[] = [];
  #creditMs = 0;
  #sampledAtMs = 0;
  #distrustedUntilMs = 0;

  creditMs(nowMs: number): number {
    return nowMs < this.#distrustedUntilMs || nowMs > this.#sampledAtMs + RECENT_MS
      ? 0
      : this.#creditMs;
  }

  record(roundTripMs: number, nowMs: number): void {
    if (nowMs > this.#sampledAtMs + RECENT_MS) this.#samplesMs = [];
    const samplesMs = this.#samplesMs;
    if (samplesMs.push(roundTripMs) > KEPT) samplesMs.shift();
    let leastMs = Infinity;
    let totalMs = 0;
    for (const sampleMs of samplesMs) {
      if (sampleMs < leastMs) leastMs = sampleMs;
      totalMs += sampleMs;
    }
    // Where trips vary, the next can undercut the best so far; a few samples show little of that.
    const spreadMs = totalMs / samplesMs.length - leastMs;
    const sureMs = Math.min(leastMs / 2, leastMs - spreadMs, MAX_CREDIT_MS);
    this.#creditMs = sureMs > 0 ? sureMs * Math.min(1, samplesMs.length / 3) : 0;
    this.#sampledAtMs = nowMs;
  }

  /** After a 429 the credit itself is a suspect. */
  distrust(nowMs: number): void {
    this.#distrustedUntilMs = nowMs + RECENT_MS;
  }
}
