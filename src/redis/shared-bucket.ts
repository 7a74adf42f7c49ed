import type { Outcome } from "../limiter/core/protocol.ts";
import { type BucketRecord, EMPTY_BUCKET, type Verdict, visit } from "./bucket-record.ts";
import { Flusher } from "./flusher.ts";
import type { Link } from "./link.ts";
import { SharedRecord } from "./shared-record.ts";

export interface Claimant {
  /** Whether it may use inferred tokens, and the network time that it can count on. */
  readonly early: boolean;
  readonly creditMs: number;
  /** With no verdict, Redis failed. Returns whether the call went out. */
  onVerdict(verdict: Verdict | undefined, place: number): boolean;
}

/** This process's dealings with one bucket: one write at a time, carrying all it has to say. */
export class SharedBucket {
  #claimants: Claimant[] = [];
  /** Instants are on the local clock until they are written. */
  #answers: { outcome: Outcome; sentAtMs: number; answeredAtMs: number }[] = [];
  #inFlight = 0;
  #stale = false;
  readonly #link: Link;
  readonly #record: SharedRecord<BucketRecord>;
  readonly #flusher = new Flusher(() => this.#flush());

  constructor(link: Link, key: string) {
    this.#link = link;
    this.#record = new SharedRecord(link, key, EMPTY_BUCKET);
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
    const { clock, id } = this.#link;
    this.#claimants = [];
    this.#answers = [];
    this.#stale = false;
    const verdict = await this.#record
      .change((current) => {
        const { record, verdict, ttlMs } = visit(current, {
          process: id,
          nowMs: clock.earliest(),
          answers: answers.map(({ outcome, sentAtMs, answeredAtMs }) => ({
            outcome,
            sentAtMs: clock.earliest(sentAtMs),
            answeredAtMs: clock.latest(answeredAtMs),
          })),
          inFlight,
          wanted: claimants.length,
          early: claimants.every(({ early }) => early),
          creditMs: claimants.at(-1)?.creditMs ?? 0,
        });
        return { result: verdict, write: { value: record, ttlMs } };
      })
      .catch(() => undefined);
    this.#inFlight += verdict?.granted ?? 0;
    for (const [place, claimant] of claimants.entries()) {
      const wentOut = claimant.onVerdict(verdict, place);
      if (!wentOut && place < (verdict?.granted ?? 0)) this.release();
    }
  }
}
