import { type InvalidLog, INVALID_WINDOW_MS, recordInvalid } from "../limiter/invalid-budget.ts";
import type { Directory } from "./directory.ts";
import { Flusher } from "./flusher.ts";
import type { Link } from "./link.ts";
import { SharedRecord } from "./shared-record.ts";

interface Notices {
  readonly invalid: InvalidLog;
  /** Freezes, holds, cooldowns and paused credentials, each until an instant on Redis's clock. */
  readonly bars: Readonly<Record<string, number>>;
}

/** No call goes on news older than this. */
const FRESH_MS = 250;
/** Past this many, the bars that end soonest stay with the process that met them. */
const MAX_BARS = 512;

/** What one process's refusals mean for every other. */
export class Noticeboard {
  hasBars = false;
  #readAtMs = -Infinity;
  #invalid = 0;
  /** Until instants on the local clock. */
  #bars = new Map<string, number>();
  readonly #link: Link;
  readonly #record: SharedRecord<Notices>;
  /** Synced in the same round, as a call needs both before it goes. */
  readonly #directory: Directory;
  readonly #flusher = new Flusher(() => this.#sync());
  readonly #onSynced: (ok: boolean) => void;

  constructor(link: Link, key: string, directory: Directory, onSynced: (ok: boolean) => void) {
    this.#link = link;
    this.#record = new SharedRecord<Notices>(link, key, { invalid: [], bars: {} });
    this.#directory = directory;
    this.#onSynced = onSynced;
  }

  /** False while it is being read afresh. */
  ensureFresh(): boolean {
    if (performance.now() < this.#readAtMs + FRESH_MS) return true;
    if (!this.#flusher.busy) this.#flusher.request();
    return false;
  }

  barredForMs(name: string): number {
    const untilMs = this.#record.value.bars[name];
    return untilMs === undefined
      ? 0
      : Math.max(0, Math.ceil(untilMs - this.#link.clock.earliest()));
  }

  /** On the local clock. */
  get invalid(): InvalidLog {
    const offsetMs = this.#link.clock.earliest(0);
    return this.#record.value.invalid.map(([atMs, count]) => [atMs - offsetMs, count]);
  }

  bar(name: string, untilMs: number): void {
    this.#bars.set(name, Math.max(untilMs, this.#bars.get(name) ?? 0));
    this.#flusher.request();
  }

  countInvalid(): void {
    this.#invalid++;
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
    const bars = this.#bars;
    this.#invalid = 0;
    this.#bars = new Map();
    try {
      await Promise.all([
        this.#record.change((notices) => ({
          result: undefined,
          write: this.#post(notices, invalid, bars),
        })),
        this.#directory.sync(),
      ]);
    } catch {
      // They count towards a ban whether or not Redis is there to hear of them.
      this.#invalid += invalid;
      return this.#onSynced(false);
    }
    this.#readAtMs = performance.now();
    this.hasBars = Object.keys(this.#record.value.bars).length > 0;
    this.#onSynced(true);
  }

  #post(notices: Notices, invalid: number, bars: Map<string, number>) {
    const { clock } = this.#link;
    const nowMs = clock.earliest();
    const known = Object.entries(notices.bars);
    const live = new Map(known.filter(([, untilMs]) => untilMs > nowMs));
    if (!invalid && !bars.size && live.size === known.length) return undefined;
    for (const [name, untilMs] of bars)
      live.set(name, Math.max(clock.latest(untilMs), live.get(name) ?? 0));
    const kept = [...live].sort((a, b) => b[1] - a[1]).slice(0, MAX_BARS);
    const value = {
      invalid: invalid ? recordInvalid(notices.invalid, nowMs, invalid) : notices.invalid,
      bars: Object.fromEntries(kept),
    };
    return { value, ttlMs: Math.max(INVALID_WINDOW_MS, (kept[0]?.[1] ?? 0) - nowMs) };
  }
}
