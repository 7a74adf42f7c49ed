import type { LimitedRoute } from "./protocol.ts";

/** The calls that a wait may be too long for. All others will sit through `othersMs`. */
export interface Candidates<Call> {
  readonly calls: Call[];
  readonly othersMs: number;
}

/** Level `n` holds the waits of at least `2 ** n - 1` ms, up to the next level's. */
const levelOf = (ms: number): number => Math.floor(Math.log2(Math.max(0, ms) + 1));

/** Waiting calls by the magnitude of their `maxWaitMs`, so that a hasty one is found in any backlog. */
export class MaxWaitIndex<Call extends { readonly route: LimitedRoute }> {
  readonly #levels = new Map<number, Set<Call>>();

  constructor(waiting: Call[]) {
    for (const call of waiting) this.count(call, 1);
  }

  count(call: Call, change: 1 | -1): void {
    const { maxWaitMs = Infinity, maxOutageMs = Infinity } = call.route;
    const level = levelOf(Math.min(maxWaitMs, maxOutageMs));
    const calls = this.#levels.get(level) ?? new Set();
    if (change > 0) this.#levels.set(level, calls.add(call));
    else if (calls.delete(call) && calls.size === 0) this.#levels.delete(level);
  }

  /** Undefined where there are more than `atMost`. */
  candidates(waitMs: number, atMost: number): Candidates<Call> | undefined {
    const calls: Call[] = [];
    let othersMs = Infinity;
    for (const [level, members] of this.#levels) {
      const leastMs = 2 ** level - 1;
      if (leastMs > waitMs) othersMs = Math.min(othersMs, leastMs);
      else if (calls.length + members.size > atMost) return undefined;
      else for (const call of members) calls.push(call);
    }
    return { calls, othersMs };
  }
}
