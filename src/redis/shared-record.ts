import { type Link, STAMP_LENGTH } from "./link.ts";

export interface Decision<Value, Result> {
  readonly result: Result;
  /** Left out to change nothing. */
  readonly write?: { readonly value: Value; readonly ttlMs: number } | undefined;
}

/** One JSON record in Redis, changed by compare and set. Its owner makes one change at a time. */
export class SharedRecord<Value> {
  /** As last seen. */
  value: Value;
  #stamp = "";
  readonly #link: Link;
  readonly #key: string;
  readonly #empty: Value;

  constructor(link: Link, key: string, empty: Value) {
    this.#link = link;
    this.#key = key;
    this.value = this.#empty = empty;
  }

  /** `decide` runs again whenever another process got there first. */
  async change<Result>(decide: (value: Value) => Decision<Value, Result>): Promise<Result> {
    const link = this.#link;
    // Decisions need Redis's time.
    if (link.state === "new") await this.read();
    for (;;) {
      const { result, write } = decide(this.value);
      if (!write) {
        if (await this.read()) continue;
        return result;
      }
      const stamp = link.nextStamp();
      const ttlMs = Math.max(1, Math.ceil(write.ttlMs));
      const current = await link.swap(
        this.#key,
        this.#stamp,
        stamp + JSON.stringify(write.value),
        ttlMs,
      );
      if (current === undefined) {
        this.#stamp = stamp;
        this.value = write.value;
        return result;
      }
      this.#adopt(current);
    }
  }

  /** True if it had changed. */
  async read(): Promise<boolean> {
    const current = await this.#link.swap(this.#key, this.#stamp);
    if (current !== undefined) this.#adopt(current);
    return current !== undefined;
  }

  #adopt(current: string): void {
    this.value = current ? (JSON.parse(current.slice(STAMP_LENGTH)) as Value) : this.#empty;
    this.#stamp = current.slice(0, STAMP_LENGTH);
  }
}
