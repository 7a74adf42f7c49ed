import type { Counter } from "../limiter/core/counter.ts";
import type { Outcome } from "../limiter/core/protocol.ts";
import { type BucketRecord, EMPTY_BUCKET, type Grant, visit } from "./bucket-record.ts";
import { Flusher } from "./flusher.ts";
import type { RedisSession } from "./session.ts";
import { SharedRecord } from "./shared-record.ts";

export interface Claimant {
  /** Whether it may use inferred tokens, and the network time that it can count on. */
  readonly speculative: boolean;
  readonly creditMs: number;
  readonly assumed: Counter | undefined;
  /** With no grant, Redis failed. Returns whether the call went out. */
  onGrant(grant: Grant | undefined, place: number): boolean;
}

/** This process's dealings with one bucket: one write at a time, carrying all it has to say. */
export class SharedBucket {
  #claimants: Claimant[] = [];
  /** Instants are on the local clock until they are written. */
  #answers: { outcome: Outcome; sentAtMs: number; answeredAtMs: number }[] = [];
  #inFlight = 0;
  #stale = false;
  readonly #session: RedisSession;
  readonly #record: SharedRecord<BucketRecord>;
  readonly #flusher = new Flusher(() => this.#flush());

  constructor(session: RedisSession, key: string) {
    this.#session = session;
    this.#record = new SharedRecord(session, key, EMPTY_BUCKET);
  }

  get idle(): boolean {
    return this.#inFlight === 0 && !this.#stale && !this.#flusher.busy;
  }

  claim(claimant: Claimant): void {
    this.#claimants.push(claimant);
    this.#flusher.request();
  }

  /** A granted call is no longer out. */
  release(): void {
    this.#inFlight--;
    this.#writeSoon();
  }

  report(outcome: Outcome, sentAtMs: number): void {
    this.#answers.push({ outcome, sentAtMs, answeredAtMs: performance.now() });
    this.#writeSoon();
  }

  async drain(): Promise<void> {
    await this.#flusher.idle();
    // That write may have been granted room for calls that have ended since.
    if (this.#stale) this.#flusher.request();
    await this.#flusher.idle();
  }

  /** Waits a turn of the event loop, in which the caller's next call can join the same write. */
  #writeSoon(): void {
    if (this.#stale) return;
    this.#stale = true;
    setImmediate(() => {
      if (this.#stale) this.#flusher.request();
    });
  }

  async #flush(): Promise<void> {
    const claimants = this.#claimants;
    const answers = this.#answers;
    const inFlight = this.#inFlight;
    const { clock, id } = this.#session;
    this.#claimants = [];
    this.#answers = [];
    this.#stale = false;
    const grant = await this.#record
      .change((current) => {
        const { record, grant, ttlMs } = visit(current, {
          process: id,
          nowMs: clock.earliest(),
          answers: answers.map(({ outcome, sentAtMs, answeredAtMs }) => ({
            outcome,
            sentAtMs: clock.earliest(sentAtMs),
            answeredAtMs: clock.latest(answeredAtMs),
          })),
          inFlight,
          wanted: claimants.length,
          speculative: claimants.every(({ speculative }) => speculative),
          creditMs: claimants.at(-1)?.creditMs ?? 0,
          assumed: claimants.at(-1)?.assumed,
        });
        return { result: grant, write: { value: record, ttlMs } };
      })
      .catch(() => undefined);
    this.#inFlight += grant?.granted ?? 0;
    for (const [place, claimant] of claimants.entries()) {
      const wentOut = claimant.onGrant(grant, place);
      if (!wentOut && place < (grant?.granted ?? 0)) this.release();
    }
  }
}
