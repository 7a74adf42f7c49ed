import type { Call } from "./api/call.ts";
import { selects, type KnownRoute, type Selection } from "./api/catalog.ts";
import { requireOneOf, requirePositive } from "./api/settings.ts";

/** Which of the matching calls something applies to. With no field, all of them. */
export interface Frequency {
  /** Only this many calls. */
  times?: number;
  /** Each call with this chance, from 0 to 1, drawn from the fake's `seed`. */
  rate?: number;
  /** Only calls that arrive within this time from now, on the fake's clock. */
  forMs?: number;
  /** Only calls whose path has these values, as in `{ message_id }`. */
  params?: Record<string, string>;
}

interface Rule<Value> {
  selection: Selection | undefined;
  value: Value;
  left: number;
  rate: number;
  untilMs: number;
  params: [name: string, value: string][];
}

/** Overrides or faults. Counted rules go first, oldest first; then standing ones, newest first. */
export class Rules<Value> {
  #rules: Rule<Value>[] = [];
  readonly #random: () => number;
  readonly #now: () => number;

  constructor(random: () => number, now: () => number) {
    this.#now = now;
    this.#random = random;
  }

  /** Returns a function that removes the rule. */
  add(selection: Selection | undefined, value: Value, frequency: Frequency): () => void {
    const { times = Infinity, rate = 1, forMs = Infinity } = frequency;
    if (!(rate >= 0 && rate <= 1)) throw new RangeError(`rate must be from 0 to 1, not ${rate}`);
    if (!(times >= 0)) throw new RangeError(`times must be 0 or more, not ${times}`);
    requirePositive({ forMs });
    const params = Object.entries(frequency.params ?? {});
    const names = selection?.route.placeholders.map(({ name }) => name);
    if (names) for (const [name] of params) requireOneOf("A key of params", name, names);
    const rule = { selection, value, left: times, rate, untilMs: this.#now() + forMs, params };
    const live = this.#rules.filter(({ left }) => left > 0);
    const counted = live.filter(({ left }) => left < Infinity).length;
    this.#rules = live.toSpliced(counted, 0, rule);
    return () => void (rule.left = 0);
  }

  covers(route: KnownRoute | undefined): boolean {
    return this.#rules.some(({ selection, left }) => left > 0 && selection?.route === route);
  }

  take(call: Call): Value | undefined {
    for (const rule of this.#rules) {
      if (rule.left <= 0 || (rule.selection && !selects(rule.selection, call))) continue;
      if (call.arrivedAtMs >= rule.untilMs) continue;
      if (rule.params.some(([name, value]) => call.params[name] !== value)) continue;
      if (rule.rate < 1 && this.#random() >= rule.rate) continue;
      rule.left--;
      return rule.value;
    }
    return undefined;
  }
}

/** Numbers from 0 up to 1, the same for the same seed (a Weyl sequence through MurmurHash3's mixer). */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    let bits = (state = (state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}
