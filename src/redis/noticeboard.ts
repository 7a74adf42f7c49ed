import {
  countInvalid,
  type InvalidLog,
  INVALID_WINDOW_MS,
  recordInvalid,
} from "../limiter/core/invalid-budget.ts";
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
  /** What Redis has yet to be told, on the local clock. */
  #invalid: InvalidLog = [];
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
    link.onChange(() => {
      if (link.state === "up" && (this.#bars.size || this.#invalid.length)) this.flush();
    });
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
    const bars = this.#bars;
    this.#invalid = [];
    this.#bars = new Map();
    const count = countInvalid(invalid, performance.now());
    const [posted, synced] = await Promise.allSettled([
      this.#record.change((notices) => ({
        result: undefined,
        write: this.#post(notices, count, bars),
      })),
      this.#directory.sync(),
    ]);
    if (posted.status === "rejected") {
      // They hold whether or not Redis is there to hear of them.
      this.#invalid = [...invalid, ...this.#invalid];
      this.#bars = new Map(longest([...bars, ...this.#bars], performance.now()));
    }
    if (posted.status === "rejected" || synced.status === "rejected") return this.#onSynced(false);
    this.#readAtMs = performance.now();
    this.hasBars = Object.keys(this.#record.value.bars).length > 0;
    this.#onSynced(true);
  }

  #post(notices: Notices, invalid: number, bars: Map<string, number>) {
    const { clock } = this.#link;
    const nowMs = clock.earliest();
    const known = Object.entries(notices.bars);
    if (!invalid && !bars.size && known.every(([, untilMs]) => untilMs > nowMs)) return undefined;
    for (const [name, untilMs] of bars) known.push([name, clock.latest(untilMs)]);
    const kept = longest(known, nowMs);
    const value = {
      invalid: invalid ? recordInvalid(notices.invalid, nowMs, invalid) : notices.invalid,
      bars: Object.fromEntries(kept),
    };
    return { value, ttlMs: Math.max(INVALID_WINDOW_MS, (kept.at(-1)?.[1] ?? 0) - nowMs) };
  }
}

/** The bars worth keeping, soonest first, so that of two with one name the later wins. */
function longest(bars: [string, number][], nowMs: number): [string, number][] {
  return bars
    .filter(([, untilMs]) => untilMs > nowMs)
    .sort((a, b) => a[1] - b[1])
    .slice(-MAX_BARS);
}
