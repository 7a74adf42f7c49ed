import { CLOSE, Violation } from "./protocol.ts";

const PAYLOADS = { limit: 120, perMs: 60_000 };
const MEMBER_LIST_MS = 30_000;

/** What a bot may send on one connection. */
export class PayloadLimit {
  #count = 0;
  #resetAtMs = -Infinity;

  take(nowMs: number): void {
    if (nowMs >= this.#resetAtMs) [this.#count, this.#resetAtMs] = [0, nowMs + PAYLOADS.perMs];
    if (++this.#count > PAYLOADS.limit) throw new Violation(CLOSE.rateLimited, "Rate limited.");
  }
}

/** How often a bot may ask for all the members of one guild. */
export class MemberListLimit {
  readonly #nextAtMs = new Map<string, number>();

  /** Returns 0 if it may now, and otherwise the wait. */
  take(token: string, guildId: string, nowMs: number): number {
    const key = `${guildId} ${token}`;
    const waitMs = (this.#nextAtMs.get(key) ?? 0) - nowMs;
    if (waitMs > 0) return waitMs;
    this.#nextAtMs.set(key, nowMs + MEMBER_LIST_MS);
    return 0;
  }
}
