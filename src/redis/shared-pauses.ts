import {
  countInvalid,
  type InvalidLog,
  recordInvalid,
} from "../limiter/core/counters/invalid-budget.ts";
import type { BucketHashes } from "./bucket-hashes.ts";
import { Flusher } from "./flusher.ts";
import { endedName, endsAtSuccess } from "./pause-names.ts";
import {
  isEnded,
  isOutdated,
  type NewEvidence,
  NO_PAUSES,
  type PauseRecord,
  updatePauses,
  worthKeeping,
} from "./pause-record.ts";
import type { RedisSession } from "./session.ts";
import { SharedRecord } from "./shared-record.ts";

/** No call goes on a reading older than this. */
export const FRESH_MS = 250;
/** A busy process reads again this soon, so that its calls need not stop for the answer. */
const REREAD_MS = 200;

/** The pauses and invalid requests of all processes. */
export class SharedPauses {
  hasAny = false;
  #readAtMs = -Infinity;
  /** What Redis has yet to be told, on the local clock. */
  #invalid: InvalidLog = [];
  #pauses = new Map<string, number>();
  #evidence: NewEvidence[] = [];
  /** When a call that the pause of this name would cover last succeeded, if that was lately. */
  readonly #successes = new Map<string, number>();
  readonly #session: RedisSession;
  readonly #record: SharedRecord<PauseRecord>;
  /** Synced in the same round, as a call needs both before it goes. */
  readonly #hashes: BucketHashes;
  readonly #flusher = new Flusher(() => this.#sync());
  readonly #onSynced: (ok: boolean) => void;

  constructor(
    session: RedisSession,
    key: string,
    hashes: BucketHashes,
    onSynced: (ok: boolean) => void,
  ) {
    this.#session = session;
    this.#record = new SharedRecord(session, key, NO_PAUSES);
    this.#hashes = hashes;
    this.#onSynced = onSynced;
    session.onChange(() => {
      if (session.state === "up" && (this.#pauses.size || this.#invalid.length)) this.flush();
    });
  }

  /** False while it is being read afresh. */
  ensureFresh(): boolean {
    const ageMs = performance.now() - this.#readAtMs;
    if (ageMs >= REREAD_MS && !this.#flusher.busy) this.#flusher.request();
    return ageMs < FRESH_MS;
  }

  pausedForMs(name: string): number {
    const untilMs = this.#record.value.bars[name];
    if (untilMs === undefined || isEnded(name, untilMs, this.#succeededSince)) return 0;
    return Math.max(0, Math.ceil(untilMs - this.#session.clock.earliest()));
  }

  /** A success has ended it. One that is only missing may have been lost in a restart. */
  hasEnded(name: string): boolean {
    const { bars } = this.#record.value;
    const isNew = this.#pauses.has(name) || this.#evidence.some((each) => each.name === name);
    return endedName(name) in bars && !(name in bars) && !isNew;
  }

  /** On the local clock. */
  get invalid(): InvalidLog {
    const offsetMs = this.#session.clock.earliest(0);
    return this.#record.value.invalid.map(([atMs, count]) => [atMs - offsetMs, count]);
  }

  add(name: string, untilMs: number): void {
    this.#pauses.set(name, Math.max(untilMs, this.#pauses.get(name) ?? 0));
    this.#successes.delete(name);
    this.#flusher.request();
  }

  addEvidence(evidence: Omit<NewEvidence, "atMs">): void {
    this.#evidence.push({ ...evidence, atMs: performance.now() });
    this.#flusher.request();
  }

  /** Outdates the evidence for this pause, and ends a token's, even if neither is known here yet. */
  recordSuccess(name: string): void {
    const { bars, evidence = [] } = this.#record.value;
    const ends = (name in bars || this.#pauses.has(name)) && endsAtSuccess(name);
    const isRecorded = ends || evidence.some(([other]) => other === name);
    if (ends) this.#pauses.delete(name);
    if (this.#evidence.length) this.#evidence = this.#evidence.filter((each) => each.name !== name);
    // In an outage nothing would clear them away.
    if (isRecorded || this.#session.state !== "down") this.#successes.set(name, performance.now());
    if (isRecorded) this.#flusher.request();
  }

  countInvalid(): void {
    this.#invalid = recordInvalid(this.#invalid, performance.now());
    this.#flusher.request();
  }

  flush(): void {
    this.#flusher.request();
  }

  drain(): Promise<void> {
    return this.#flusher.idle();
  }

  readonly #succeededSince = (name: string, sinceMs: number): boolean => {
    const atMs = this.#successes.get(name);
    return atMs !== undefined && this.#session.clock.latest(atMs) > sinceMs;
  };

  async #sync(): Promise<void> {
    const { clock } = this.#session;
    const startedAtMs = performance.now();
    const invalid = this.#invalid;
    const pauses = this.#pauses;
    const evidence = this.#evidence;
    this.#evidence = [];
    this.#invalid = [];
    this.#pauses = new Map();
    const [written, synced] = await Promise.allSettled([
      this.#record.change((record) => ({
        result: undefined,
        write: updatePauses(record, {
          nowMs: clock.earliest(),
          invalidRequests: countInvalid(invalid, startedAtMs),
          pauses: [...pauses].map(([name, untilMs]) => [name, clock.latest(untilMs)]),
          evidence: evidence.map((each) => ({ ...each, atMs: clock.latest(each.atMs) })),
          succeededSince: this.#succeededSince,
        }),
      })),
      this.#hashes.sync(),
    ]);
    if (written.status === "rejected") {
      // They hold whether or not Redis is there to hear of them.
      this.#invalid = [...invalid, ...this.#invalid];
      this.#pauses = new Map(worthKeeping(new Map([...pauses, ...this.#pauses]), startedAtMs));
    }
    if (written.status === "rejected" || synced.status === "rejected") return this.#onSynced(false);

    // Whatever came before an old success has been written, and seen, by now.
    for (const [name, atMs] of this.#successes)
      if (atMs < startedAtMs - FRESH_MS) this.#successes.delete(name);
    if (isOutdated(this.#record.value, this.#succeededSince)) this.flush();
    this.#readAtMs = performance.now();
    this.hasAny = Object.keys(this.#record.value.bars).length > 0;
    this.#onSynced(true);
  }
}
