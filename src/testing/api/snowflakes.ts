const DISCORD_EPOCH_MS = 1_420_070_400_000;

/** Ids that carry the clock's time and only ever grow. */
export function snowflakes(now: () => number): () => string {
  let last = 0n;
  return () => {
    const first = BigInt(firstIdAt(now()));
    last = first > last ? first : last + 1n;
    return String(last);
  };
}

export function createdAtMs(id: string): number {
  return Math.floor(Number(id) / 2 ** 22) + DISCORD_EPOCH_MS;
}

export function firstIdAt(atMs: number): string {
  return String(BigInt(Math.floor(atMs - DISCORD_EPOCH_MS)) << 22n);
}
