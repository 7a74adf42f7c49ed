import type { PauseScope } from "../limiter/core/protocol/pause-scopes.ts";
import type { LimitedRoute } from "../limiter/core/protocol/protocol.ts";
import type { StoreInput } from "../limiter/core/state/store-protocol.ts";
import { pauseNames } from "./pause-names.ts";
import { FRESH_MS, type SharedPauses } from "./shared-pauses.ts";

type PauseEnded = StoreInput & { type: "pause_ended" };

/** Tells the limiter when a success in another process has ended a pause that it holds. */
export class PauseWatcher {
  readonly #watched = new Map<string, { input: PauseEnded; untilMs: number }>();
  #timer: NodeJS.Timeout | undefined;
  readonly #pauses: SharedPauses;
  readonly #onEnded: (input: PauseEnded) => void;

  constructor(pauses: SharedPauses, onEnded: (input: PauseEnded) => void) {
    this.#pauses = pauses;
    this.#onEnded = onEnded;
  }

  /** A paused token's calls are rejected before they reach the store, so this needs a timer. */
  watch(scope: PauseScope, route: LimitedRoute, forMs: number): void {
    const input = { type: "pause_ended", scope, route } as const;
    for (const name of pauseNames(scope, route))
      this.#watched.set(name, { input, untilMs: performance.now() + forMs });
    this.#timer ??= setInterval(() => this.#pauses.ensureFresh(), FRESH_MS).unref();
  }

  /** Call after each attempt to read the shared pauses. */
  check(): void {
    for (const [name, { input, untilMs }] of this.#watched) {
      const hasEnded = this.#pauses.hasEnded(name);
      if (hasEnded || untilMs <= performance.now()) this.#watched.delete(name);
      if (hasEnded) this.#onEnded(input);
    }
    if (!this.#watched.size) this.stop();
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}
