const DISCORD_EPOCH_MS = 1_420_070_400_000;

/** Ids that carry the clock's time and only ever grow. */
export function snowflakes(now: () => number): () => string {
  let last = 0n;
  return () => {
    const first = BigInt(Math.floor(now() - DISCORD_EPOCH_MS)) << 22n;
    last = first > last ? first : last + 1n;
    return String(last);
  };
}

export function createdAtMs(id: string): number {
  return Math.floor(Number(id) / 2 ** 22) + DISCORD_EPOCH_MS;
}

export function compareIds(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : Number(a > b));
}
