import type { ServerResponse } from "node:http";
import { setTimeout } from "node:timers/promises";
import { requirePositive } from "./api/settings.ts";
import type { Gateway } from "./gateway/gateway.ts";
import type { Exchange } from "./service.ts";

export interface IdleOptions {
  /**
   * How long the bot must do nothing. Raise it for a bot that waits on other work, or that runs
   * `streamMessage` under rate limits. Default 50.
   */
  quietMs?: number | undefined;
  /** Default 4000, or 20,000 once the bot has had to wait for a rate limit, a retry or a reconnect. */
  timeoutMs?: number | undefined;
}

// Taken now, and not from `Date` or `performance`, since a test may mock all three.
const sleep = setTimeout;
const realMs = (): number => process.uptime() * 1000;

const TICK_MS = 5;
/** Below the 5 s after which test runners give up, so that our message is the one shown. */
const TIMEOUT_MS = 4000;
const LONG_TIMEOUT_MS = 20_000;
/** Libraries wait a little longer than they are told to. */
const MARGIN_MS = 100;
const RETRY_MS = 2000;
/** discord.js keeps to this by itself, whatever the fake's limits are. */
const GLOBAL = { limit: 50, perMs: 1000 };

/** A time in which the bot may be holding calls back, so that its silence proves nothing. */
interface Hold {
  untilMs: number;
  reason: string;
  /** A call was refused. Otherwise there may be nothing waiting at all. */
  isSure?: boolean;
}

/** What the bot is doing, as far as the fake can tell. */
export class Activity {
  #count = 0;
  #last = "";
  readonly #open = new Map<ServerResponse, () => string>();
  readonly #holds = new Map<string, Hold>();
  readonly #arrivalsMs: number[] = [];

  note(what: string): void {
    this.#count++;
    this.#last = what;
  }

  opened(response: ServerResponse, nameOf: () => string): void {
    this.#open.set(response, nameOf);
    response.once("close", () => {
      this.#open.delete(response);
      this.#count++;
    });
  }

  answered({ call, answer }: Exchange): void {
    const name = call.name ?? call.method;
    const nowMs = realMs();
    this.note(`a call to ${name}`);
    const hold = (key: string, forMs: number, reason: string, isSure = false): void => {
      const untilMs = Math.max(nowMs + forMs + MARGIN_MS, this.#holds.get(key)?.untilMs ?? 0);
      // Set anew, so that the oldest comes first.
      this.#holds.delete(key);
      this.#holds.set(key, { untilMs, reason, isSure });
    };
    for (const [key, { untilMs }] of this.#holds) {
      if (untilMs > nowMs) break;
      this.#holds.delete(key);
    }

    const request = `${call.method} ${call.url}`;
    const { status = 500, headers = {} } = answer ?? {};
    this.#holds.delete(request);
    if (status === 429) {
      const seconds = Number(headers["retry-after"]) || 1;
      hold(request, seconds * 1000, `${name} was told to wait ${seconds} s`, true);
    } else if (status >= 500 || (call.fault && call.fault !== "slow")) {
      hold(request, RETRY_MS, `${name} failed, and may be retried`);
    } else if (headers["x-ratelimit-remaining"] === "0") {
      const forMs = Number(headers["x-ratelimit-reset-after"]) * 1000 || 0;
      hold(call.bucket ?? name, forMs, `${name} has used up its rate limit`);
    }
    if (call.headers.authorization && this.#arrivalsMs.push(nowMs) === GLOBAL.limit) {
      const leftMs = this.#arrivalsMs.shift()! + GLOBAL.perMs - nowMs;
      if (leftMs > 0) hold("global", leftMs, "the bot has used up its global limit");
    }
  }

  forget(): void {
    this.#holds.clear();
  }

  /** Quiet is counted in turns of the event loop, so that time in which nothing could run is not. */
  async idle(gateway: Gateway, { quietMs = 50, timeoutMs }: IdleOptions = {}): Promise<void> {
    requirePositive({ quietMs, timeoutMs: timeoutMs ?? TIMEOUT_MS });
    const startMs = realMs();
    const latestMs = startMs + (timeoutMs ?? LONG_TIMEOUT_MS + quietMs);
    let deadlineMs = startMs + (timeoutMs ?? TIMEOUT_MS + quietMs);
    let seen = this.#count;
    for (let quietForMs = 0; quietForMs < quietMs; quietForMs += TICK_MS) {
      await sleep(TICK_MS);
      const nowMs = realMs();
      const holds = [...this.#holds.values()].filter(
        // A limit that lasts for minutes is far more often just used up than waited for.
        ({ untilMs, isSure }) => untilMs > nowMs && (isSure || untilMs < startMs + LONG_TIMEOUT_MS),
      );
      const waits = [...holds.map(({ reason }) => reason), ...gateway.awaited()];
      if (waits.length > 0) deadlineMs = latestMs;
      const open = [...this.#open.values()].map((nameOf) => `${nameOf()} has had no answer`);
      const reasons = new Set([...open, ...waits, ...gateway.behind()]);
      if (reasons.size === 0 && seen === this.#count) continue;

      if (seen !== this.#count) reasons.add(`it keeps going, most lately with ${this.#last}`);
      [seen, quietForMs] = [this.#count, -TICK_MS];
      if (nowMs > deadlineMs || holds.some((hold) => hold.isSure && hold.untilMs > deadlineMs)) {
        const limitMs = Math.round(deadlineMs - startMs);
        throw new Error(
          `The bot is not idle within ${limitMs} ms: ${[...reasons].slice(0, 10).join("; ")}`,
        );
      }
    }
  }
}
