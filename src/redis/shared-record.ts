import { fingerprint } from "../limiter/fingerprint.ts";
import { type RedisSession, CHECKSUM_LENGTH } from "./session.ts";

/** A record from further in the future than this was written before Redis's clock was set back. */
const CLOCK_SLACK_MS = 1_000;

/** Tells one value from another, and ours from junk. */
const checksumOf = (json: string): string => fingerprint(json).padEnd(CHECKSUM_LENGTH, "0");

export interface Decision<Value, Result> {
  readonly result: Result;
  /** Left out to change nothing. */
  readonly write?: { readonly value: Value; readonly ttlMs: number } | undefined;
}

/**
 * One JSON record in Redis, changed by compare and set. Its owner makes one change at a time.
 * It is stored as a checksum, followed by `[writtenAtMs, record]`.
 */
export class SharedRecord<Value> {
  #value: Value;
  #writtenAtMs = 0;
  #checksum = "";
  readonly #session: RedisSession;
  readonly #key: string;
  readonly #empty: Value;

  constructor(session: RedisSession, key: string, empty: Value) {
    this.#session = session;
    this.#key = key;
    this.#value = this.#empty = empty;
  }

  /** As last seen. One whose instants no longer mean anything is forgotten, as in a restart. */
  get value(): Value {
    if (this.#writtenAtMs > this.#session.clock.latest() + CLOCK_SLACK_MS)
      this.#value = this.#empty;
    return this.#value;
  }

  /** `decide` runs again whenever another process got there first. */
  async change<Result>(decide: (value: Value) => Decision<Value, Result>): Promise<Result> {
    const session = this.#session;
    // Decisions need Redis's time.
    if (!session.clock.isSet) await this.read();
    for (;;) {
      const { result, write } = decide(this.value);
      if (!write) {
        if (await this.read()) continue;
        return result;
      }
      const writtenAtMs = Math.floor(session.clock.earliest());
      const json = JSON.stringify([writtenAtMs, write.value]);
      const checksum = checksumOf(json);
      const ttlMs = Math.max(1, Math.ceil(write.ttlMs));
      const current = await session.compareAndSet(
        this.#key,
        this.#checksum,
        checksum + json,
        ttlMs,
      );
      if (current === undefined) {
        this.#checksum = checksum;
        this.#value = write.value;
        this.#writtenAtMs = writtenAtMs;
        return result;
      }
      this.#adopt(current);
    }
  }

  /** True if it had changed. */
  async read(): Promise<boolean> {
    const current = await this.#session.compareAndSet(this.#key, this.#checksum);
    if (current !== undefined) this.#adopt(current);
    return current !== undefined;
  }

  #adopt(current: string): void {
    const json = current.slice(CHECKSUM_LENGTH);
    this.#checksum = current.slice(0, CHECKSUM_LENGTH);
    [this.#writtenAtMs, this.#value] =
      this.#checksum === checksumOf(json)
        ? (JSON.parse(json) as [number, Value])
        : [0, this.#empty];
  }
}
