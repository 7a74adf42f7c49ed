import type { Scheduler } from "../../limiter/store.ts";

const FEWEST_TO_PRUNE = 1024;

/** Whom a client has called as: its bot, webhooks, interactions, and each user of `auth`. */
export class UsedIdentities {
  readonly #scheduler: Scheduler;
  #names = new Set<string>();
  #pruneAt = FEWEST_TO_PRUNE;

  constructor(scheduler: Scheduler) {
    this.#scheduler = scheduler;
  }

  add(name: string): void {
    if (this.#names.size >= this.#pruneAt) this.#prune();
    this.#names.add(name);
  }

  has(name: string): boolean {
    return this.#names.has(name);
  }

  /** Users come and go without end, so those whose buckets the limiter has dropped are forgotten. */
  #prune(): void {
    const live = this.#scheduler.inspect().buckets.map(({ identity }) => identity);
    this.#names = new Set(live.filter((name) => this.#names.has(name)));
    this.#pruneAt = Math.max(FEWEST_TO_PRUNE, 2 * live.length);
  }
}
