import { HeapItem, insert, remove } from "./heap.ts";
import type { LimitedRoute } from "./protocol.ts";

interface Pending {
  readonly route: LimitedRoute;
}

class Line<Call> extends HeapItem {
  /** In order of arrival. Calls that have left are skipped when met. */
  calls: Call[] = [];
  size = 0;
}

const longer = <Call>(a: Line<Call>, b: Line<Call>): boolean => a.size > b.size;

/** Waiting calls in lines by some key, longest first. */
class Lines<Call> {
  longest: Line<Call> | undefined;
  readonly #lines = new Map<string, Line<Call>>();
  readonly #keyOf: (call: Call) => string;

  constructor(keyOf: (call: Call) => string) {
    this.#keyOf = keyOf;
  }

  count(call: Call, change: 1 | -1, waits: (call: Call) => boolean): void {
    const key = this.#keyOf(call);
    const line = this.#lines.get(key) ?? new Line<Call>();
    if (line.size) this.longest = remove(this.longest, line, longer);
    else this.#lines.set(key, line);
    line.size += change;
    if (change > 0) line.calls.push(call);
    else if (line.calls.length > 2 * line.size) line.calls = [...new Set(line.calls)].filter(waits);
    if (line.size) this.longest = insert(this.longest, line, longer);
    else this.#lines.delete(key);
  }

  lineOf(call: Call): Line<Call> {
    return this.#lines.get(this.#keyOf(call))!;
  }
}

/** Finds the call to refuse when the limiter is full, so that one stuck queue pays for itself. */
export class Backlog<Call extends Pending> {
  readonly #byQueue = new Lines<Call>(
    ({ route }) => `${route.identity} ${route.key} ${route.major}`,
  );
  readonly #byRoute = new Lines<Call>(({ route }) => route.key);
  readonly #waits: (call: Call) => boolean;

  constructor(waiting: Call[], waits: (call: Call) => boolean) {
    this.#waits = waits;
    for (const call of waiting) this.count(call, 1);
  }

  count(call: Call, change: 1 | -1): void {
    this.#byQueue.count(call, change, this.#waits);
    this.#byRoute.count(call, change, this.#waits);
  }

  /** The newest call of the longest queue; of the busiest route, when no queue holds two. */
  callToReject(newcomer: Call): Call {
    const lines = this.#byQueue.longest!.size > 1 ? this.#byQueue : this.#byRoute;
    const { calls, size } = lines.longest!;
    if (this.#waits(newcomer) && lines.lineOf(newcomer).size >= size) return newcomer;
    while (!this.#waits(calls.at(-1)!)) calls.pop();
    return calls.at(-1)!;
  }
}
