import { patienceOf } from "./gates.ts";
import type { Call } from "./state.ts";

const levelOf = (ms: number): number => Math.ceil(Math.log2(Math.max(0, ms) + 1));

/** Calls that a pause may be too long for. Every other waiting call sits through `othersMs`. */
export interface Suspects {
  readonly calls: Call[];
  readonly othersMs: number;
}

/** Waiting calls by the magnitude of `maxWaitMs`, so that a hasty one is found without a search. */
export class PatienceIndex {
  readonly #levels: (Set<Call> | undefined)[] = [];

  constructor(calls: Call[]) {
    for (const call of calls) this.count(call, 1);
  }

  count(call: Call, change: 1 | -1): void {
    const level = levelOf(patienceOf(call));
    if (level === Infinity) return;
    if (change > 0) (this.#levels[level] ??= new Set()).add(call);
    else this.#levels[level]?.delete(call);
  }

  /** Undefined when there are more than `atMost`. */
  suspects(pauseMs: number, atMost: number): Suspects | undefined {
    const level = levelOf(pauseMs);
    const sets = this.#levels.slice(0, level + 1).filter((set) => set !== undefined);
    if (sets.reduce((size, set) => size + set.size, 0) > atMost) return undefined;
    return { calls: sets.flatMap((set) => [...set]), othersMs: Math.max(pauseMs, 2 ** level - 1) };
  }
}
