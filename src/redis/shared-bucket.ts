import type { Counter } from "../limiter/core/counters/counter.ts";
import type { Outcome } from "../limiter/core/protocol/protocol.ts";
import {
  type BucketPause,
  type BucketRecord,
  EMPTY_BUCKET,
  type Grant,
  updateBucket,
} from "./bucket-record.ts";
import { Flusher } from "./flusher.ts";
import type { RedisSession } from "./session.ts";
import { SharedRecord } from "./shared-record.ts";

export interface BucketClaim {
  /** Whether it may use inferred tokens, and the network time that it can count on. */
  readonly speculative: boolean;
  readonly creditMs: number;
  readonly assumed: Counter | undefined;
  /** With no grant, Redis failed. Returns whether the call went out. */
  onGrant(grant: Grant | undefined, place: number): boolean;
}

/** One bucket in Redis. This process makes one write at a time, with all its claims and answers. */
export class SharedBucket {
  #claims: BucketClaim[] = [];
  /** Instants are on the local clock until they are written. */
  #answers: { outcome: Outcome; sentAtMs: number; answeredAtMs: number }[] = [];
  #pause: BucketPause | undefined;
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

  claim(claim: BucketClaim): void {
    this.#claims.push(claim);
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

  /** Goes in the same write as the answer that caused it, so that no process sends in between. */
  pause(forMs: number, serialMs: number): void {
    const untilMs = Math.max(performance.now() + forMs, this.#pause?.untilMs ?? 0);
    this.#pause = { untilMs, serialUntilMs: untilMs + serialMs };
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
    const claims = this.#claims;
    const answers = this.#answers;
    const pause = this.#pause;
    const inFlight = this.#inFlight;
    const { clock, id } = this.#session;
    this.#claims = [];
    this.#answers = [];
    this.#pause = undefined;
    this.#stale = false;
    const grant = await this.#record
      .change((current) => {
        const { record, grant, ttlMs } = updateBucket(current, {
          process: id,
          nowMs: clock.earliest(),
          answers: answers.map(({ outcome, sentAtMs, answeredAtMs }) => ({
            outcome,
            sentAtMs: clock.earliest(sentAtMs),
            answeredAtMs: clock.latest(answeredAtMs),
          })),
          pause: pause && {
            untilMs: clock.latest(pause.untilMs),
            serialUntilMs: clock.latest(pause.serialUntilMs),
          },
          inFlight,
          wanted: claims.length,
          speculative: claims.every(({ speculative }) => speculative),
          creditMs: claims.at(-1)?.creditMs ?? 0,
          assumed: claims.at(-1)?.assumed,
        });
        return { result: grant, write: { value: record, ttlMs } };
      })
      .catch(() => undefined);
    this.#inFlight += grant?.granted ?? 0;
    for (const [place, claim] of claims.entries()) {
      const wentOut = claim.onGrant(grant, place);
      if (!wentOut && place < (grant?.granted ?? 0)) this.release();
    }
  }
}
