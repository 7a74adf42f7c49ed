import { fingerprint } from "../limiter/fingerprint.ts";
import { Flusher } from "./flusher.ts";
import type { RedisSession } from "./session.ts";
import { SharedRecord } from "./shared-record.ts";

/** More writes at once could take long enough to look like a stall. */
const BATCH = 100;

/** Thousands of messages or channels can be paused at once, so each has a key of its own. */
export class ResourcePauses {
  /** What Redis has yet to be told, on the local clock. */
  readonly #unwritten = new Map<string, number>();
  readonly #session: RedisSession;
  readonly #prefix: string;
  readonly #flusher = new Flusher(() => this.#flush());

  constructor(session: RedisSession, prefix: string) {
    this.#session = session;
    this.#prefix = prefix;
    session.onChange(() => this.#flusher.request());
  }

  add(name: string, untilMs: number): void {
    this.#unwritten.set(name, Math.max(untilMs, this.#unwritten.get(name) ?? 0));
    this.#flusher.request();
  }

  async pausedForMs(name: string): Promise<number> {
    const record = this.#recordOf(name);
    await record.read();
    return Math.max(0, Math.ceil(record.value - this.#session.clock.earliest()));
  }

  drain(): Promise<void> {
    return this.#flusher.idle();
  }

  /** It holds the instant, on Redis's clock, at which the pause ends. */
  #recordOf(name: string): SharedRecord<number> {
    return new SharedRecord(this.#session, `${this.#prefix}:${fingerprint(name)}`, 0);
  }

  async #flush(): Promise<void> {
    const writes: Promise<void>[] = [];
    for (const [name, untilMs] of this.#unwritten) {
      if (untilMs <= performance.now()) this.#unwritten.delete(name);
      else if (this.#session.state !== "up") break;
      else if (writes.push(this.#write(name, untilMs)) === BATCH) break;
    }
    await Promise.allSettled(writes);
    if (this.#unwritten.size && this.#session.state === "up") this.#flusher.request();
  }

  async #write(name: string, localUntilMs: number): Promise<void> {
    const { clock } = this.#session;
    await this.#recordOf(name).change((known) => {
      const value = Math.max(known, clock.latest(localUntilMs));
      return { result: undefined, write: { value, ttlMs: value - clock.earliest() } };
    });
    if (this.#unwritten.get(name) === localUntilMs) this.#unwritten.delete(name);
  }
}
