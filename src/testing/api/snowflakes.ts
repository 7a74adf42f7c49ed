const DISCORD_EPOCH_MS = 1_420_070_400_000;
/** Soon after the epoch, but late enough for an id to be as long as a real one. */
const EARLY_MS = Date.UTC(2016, 0, 1);

/** Ids that carry the clock's time. They grow unless a test sets the clock back, and never repeat. */
export function snowflakes(now: () => number): () => string {
  let last = 0n;
  let lastMs = -Infinity;
  let issued = 0n;
  /** Keeps a millisecond that comes round again clear of the ids that it had before. */
  let offset = 0n;
  return () => {
    // No id can carry a time before Discord's epoch, at which a mocked Date may start.
    let nowMs = now();
    if (nowMs < DISCORD_EPOCH_MS) nowMs = Math.max(lastMs, EARLY_MS);
    if (nowMs < lastMs) [last, offset] = [0n, issued];
    const first = BigInt(firstIdAt(nowMs)) + offset;
    last = first > last ? first : last + 1n;
    lastMs = nowMs;
    issued++;
    return String(last);
  };
}

export function createdAtMs(id: string): number {
  return Math.floor(Number(id) / 2 ** 22) + DISCORD_EPOCH_MS;
}

export function firstIdAt(atMs: number): string {
  return String(BigInt(Math.floor(atMs - DISCORD_EPOCH_MS)) << 22n);
}
