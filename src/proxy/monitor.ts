import type { ClientEvent } from "../client/calls/events.ts";
import type { Head } from "../http/transport.ts";
import type { Notice } from "../limiter/core/protocol/protocol.ts";
import type { Metrics } from "./metrics.ts";
import type { Reply } from "./replies.ts";

/** The one label for all routes that the index lacks: their paths are endless, and may hold secrets. */
export const UNINDEXED = "other";

const SCOPES = ["user", "shared", "global"];
const REPEAT_AFTER_MS = 10_000;

/** Tells the operator what happens, in metrics where there are any, and in the log. */
export class Monitor {
  readonly #metrics: Metrics | undefined;
  readonly #log: (line: string) => void;
  readonly #loggedAtMs = new Map<string, number>();

  constructor(metrics: Metrics | undefined, log: (line: string) => void) {
    this.#metrics = metrics;
    this.#log = log;
  }

  onEvent(event: ClientEvent): void {
    if (event.type === "sent") this.#metrics?.queueWait.observe(event.waitedMs / 1000);
    else if (event.type === "notice") this.#noticed(event.notice);
    else if (event.type === "replaced" || event.type === "joined")
      this.#metrics?.merged.inc({ type: event.type });
  }

  answered(route: string, { status, headers }: Head, durationMs: number): void {
    const metrics = this.#metrics;
    metrics?.upstreamDuration.observe(durationMs / 1000);
    if (status !== 429) return;
    const scope = SCOPES.find((known) => known === headers.get("x-ratelimit-scope")) ?? "none";
    metrics?.rateLimits.inc({ route, scope });
  }

  passed(route: string, status: number): void {
    this.#metrics?.requests.inc({ route, status });
  }

  refused(route: string, { status, why }: Reply): void {
    this.passed(route, status);
    this.#metrics?.errors.inc({ why });
  }

  hungUp(): void {
    this.#metrics?.hangUps.inc();
  }

  #noticed(notice: Notice): void {
    const { type } = notice;
    this.#metrics?.notices.inc({ type });
    if (type === "bucket_learned" || type === "shared_throttle") return;
    this.#say(type, JSON.stringify(notice));
  }

  storeFailed({ message }: Error): void {
    this.#say("store_failed", `The store of limits failed: ${message}`);
  }

  /** A flood of one kind is one line. */
  #say(kind: string, line: string): void {
    const nowMs = performance.now();
    if (nowMs - (this.#loggedAtMs.get(kind) ?? -Infinity) < REPEAT_AFTER_MS) return;
    this.#loggedAtMs.set(kind, nowMs);
    this.#log(line);
  }
}
