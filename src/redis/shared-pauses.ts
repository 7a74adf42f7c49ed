import {
  countInvalid,
  type InvalidLog,
  INVALID_WINDOW_MS,
  recordInvalid,
} from "../limiter/core/invalid-budget.ts";
import type { BucketHashes } from "./bucket-hashes.ts";
import { Flusher } from "./flusher.ts";
import type { RedisSession } from "./session.ts";
import { SharedRecord } from "./shared-record.ts";

interface PausesRecord {
  readonly invalid: InvalidLog;
  /** Pauses by `pauseName`, each until an instant on Redis's clock. */
  readonly bars: Readonly<Record<string, number>>;
}

/** No call goes on a reading older than this. */
const FRESH_MS = 250;
/** A busy process reads again this soon, so that its calls need not stop for the answer. */
const REREAD_MS = 200;
/** Past this many, the pauses that end soonest stay with the process that met them. */
const MAX_PAUSES = 512;

/** What one process's refusals mean for every other. */
export class SharedPauses {
  hasAny = false;
  #readAtMs = -Infinity;
  /** What Redis has yet to be told, on the local clock. */
  #invalid: InvalidLog = [];
  #pauses = new Map<string, number>();
  readonly #session: RedisSession;
  readonly #record: SharedRecord<PausesRecord>;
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
    this.#record = new SharedRecord<PausesRecord>(session, key, { invalid: [], bars: {} });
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

  pausedForMs(name: string | undefined): number {
    const untilMs = name === undefined ? undefined : this.#record.value.bars[name];
    return untilMs === undefined
      ? 0
      : Math.max(0, Math.ceil(untilMs - this.#session.clock.earliest()));
  }

  /** On the local clock. */
  get invalid(): InvalidLog {
    const offsetMs = this.#session.clock.earliest(0);
    return this.#record.value.invalid.map(([atMs, count]) => [atMs - offsetMs, count]);
  }

  add(name: string, untilMs: number): void {
    this.#pauses.set(name, Math.max(untilMs, this.#pauses.get(name) ?? 0));
    this.#flusher.request();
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

  async #sync(): Promise<void> {
    const invalid = this.#invalid;
    const pauses = this.#pauses;
    this.#invalid = [];
    this.#pauses = new Map();
    const count = countInvalid(invalid, performance.now());
    const [posted, synced] = await Promise.allSettled([
      this.#record.change((record) => ({
        result: undefined,
        write: this.#post(record, count, pauses),
      })),
      this.#hashes.sync(),
    ]);
    if (posted.status === "rejected") {
      // They hold whether or not Redis is there to hear of them.
      this.#invalid = [...invalid, ...this.#invalid];
      this.#pauses = new Map(longest([...pauses, ...this.#pauses], performance.now()));
    }
    if (posted.status === "rejected" || synced.status === "rejected") return this.#onSynced(false);
    this.#readAtMs = performance.now();
    this.hasAny = Object.keys(this.#record.value.bars).length > 0;
    this.#onSynced(true);
  }

  #post(record: PausesRecord, invalid: number, pauses: Map<string, number>) {
    const { clock } = this.#session;
    const nowMs = clock.earliest();
    const known = Object.entries(record.bars);
    if (!invalid && !pauses.size && known.every(([, untilMs]) => untilMs > nowMs)) return undefined;
    for (const [name, untilMs] of pauses) known.push([name, clock.latest(untilMs)]);
    const kept = longest(known, nowMs);
    const value = {
      invalid: invalid ? recordInvalid(record.invalid, nowMs, invalid) : record.invalid,
      bars: Object.fromEntries(kept),
    };
    return { value, ttlMs: Math.max(INVALID_WINDOW_MS, (kept.at(-1)?.[1] ?? 0) - nowMs) };
  }
}

/** The pauses worth keeping, soonest first, so that of two with one name the later wins. */
function longest(pauses: [string, number][], nowMs: number): [string, number][] {
  return pauses
    .filter(([, untilMs]) => untilMs > nowMs)
    .sort((a, b) => a[1] - b[1])
    .slice(-MAX_PAUSES);
}
