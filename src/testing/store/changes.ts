import type { Kind, Row } from "./row.ts";

/** Deletions that Discord announces as one, which the rows alone would not show. */
export type Bulk = "messages" | "emoji" | "reactions";

/** What one action did to one row. It has no `before` if added, and no `after` if deleted. */
export interface Change {
  kind: Kind;
  ids: readonly string[];
  before: Row | undefined;
  after: Row | undefined;
  bulk: Bulk | undefined;
}

/** Reports every change to the store, an action at a time. All gateway events derive from it. */
export class ChangeFeed {
  /** Called once an action is over, so the store is never read half-changed. It must not write. */
  listener: ((changes: Change[]) => void) | undefined;
  #changes: Change[] = [];
  readonly #byKey = new Map<string, Change>();
  #inAction = false;
  #watched = false;
  #bulk: Bulk | undefined;

  /** Runs one call or one step of a test. A row that it writes several times changes once. */
  action<Result>(run: () => Result): Result {
    if (this.#inAction) return run();
    this.flush();
    this.#inAction = true;
    try {
      return run();
    } finally {
      this.#inAction = false;
      this.flush();
    }
  }

  /** Runs an action, and then `follow` with what it changed. What `follow` writes is part of it. */
  watch<Result>(run: () => Result, follow: (changes: Change[]) => void): Result {
    return this.action(() => {
      this.#watched = true;
      try {
        const result = run();
        follow([...this.#changes]);
        return result;
      } finally {
        this.#watched = false;
      }
    });
  }

  /** Marks what `run` changes as one bulk deletion. The outermost mark counts. */
  inBulk<Result>(bulk: Bulk, run: () => Result): Result {
    const outer = this.#bulk;
    this.#bulk ??= bulk;
    try {
      return run();
    } finally {
      this.#bulk = outer;
    }
  }

  record(key: string, before: Row | undefined, after: Row | undefined): void {
    if (!this.listener && !this.#watched) return;
    const earlier = this.#byKey.get(key);
    if (earlier) return void (earlier.after = after);
    // Writes outside any action, such as a row that validation makes up, form one of their own.
    if (!this.#inAction && this.#changes.length === 0) {
      void Promise.resolve().then(() => this.flush());
    }
    const { kind, ids } = (after ?? before)!;
    const change = { kind, ids, before, after, bulk: this.#bulk };
    this.#changes.push(change);
    // A made-up row was there all along, so what happens to it next is a change of its own.
    if (before || !after?.madeUp) this.#byKey.set(key, change);
  }

  /** Reports what was written outside an action, without waiting for the turn to end. */
  flush(): void {
    if (this.#inAction || this.#changes.length === 0) return;
    const changes = this.#changes.filter(({ before, after }) => before !== after);
    this.#changes = [];
    this.#byKey.clear();
    this.listener?.(changes);
  }
}
