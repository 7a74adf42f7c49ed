import type { LimitedRoute } from "../protocol/protocol.ts";
import { Timed } from "./timeline.ts";

/** Level `n` holds the waits of at least `2 ** n - 1` ms, up to the next level's. */
const levelOf = (ms: number): number => Math.floor(Math.log2(Math.max(0, ms) + 1));

export const leastWaitOf = ({
  maxWaitMs = Infinity,
  maxOutageMs = Infinity,
}: LimitedRoute): number => Math.min(maxWaitMs, maxOutageMs);

/** Waiting calls by the magnitude of their `maxWaitMs`, so that a hasty one is found in any backlog. */
export class MaxWaitIndex<Call extends { readonly route: LimitedRoute }> extends Timed {
  /** The longest wait that was met since the last search, and when the next search may be. */
  waitMs = 0;
  restsUntilMs = 0;
  readonly #levels = new Map<number, Set<Call>>();

  constructor(waiting: Call[]) {
    super();
    for (const call of waiting) this.count(call, 1);
  }

  count(call: Call, change: 1 | -1): void {
    const level = levelOf(leastWaitOf(call.route));
    const calls = this.#levels.getOrInsertComputed(level, () => new Set());
    if (change > 0) calls.add(call);
    else if (calls.delete(call) && calls.size === 0) this.#levels.delete(level);
  }

  /** The calls that `waitMs` may be too long for. */
  candidates(): Call[] {
    const highest = levelOf(this.waitMs);
    return [...this.#levels].flatMap(([level, calls]) => (level <= highest ? [...calls] : []));
  }
}
