import { MAX_IN_FLIGHT } from "../limiter/core/counter.ts";
import { occupied } from "../limiter/core/global-window.ts";
import type { Identity } from "../limiter/core/state.ts";
import { Flusher } from "./flusher.ts";
import type { Link } from "./link.ts";
import { SharedRecord } from "./shared-record.ts";
import { type Member, shareOf } from "./shares.ts";

const RENEW_MS = 250;
const USABLE_MS = 1_000;
const EXPIRES_MS = 3_000;
/** Calls parked at a bucket that still count as demand, so that a slot is there when it opens. */
const PARKED_DEMAND = 4;
/** Cut off from Redis, a process assumes at least this many others like it. */
const ASSUMED_PROCESSES = 4;
/** A restarted Redis knows no leases, until every process has had time to write its own again. */
const REJOIN_MS = 1_500;

export interface LeaseHolder {
  /** The identity, if the limiter still has it. */
  identity(): Identity | undefined;
  /** The share has changed. */
  onShare(): void;
  onFailure(): void;
  onEnd(): void;
}

/**
 * This process's share of one identity's global limit. Counting each call in Redis collapses under
 * contention, so each process runs the ordinary window within a share that it renews.
 */
export class Lease {
  #share = 0;
  #usableUntilMs = 0;
  /** The last renewal gave all that was asked, so that asking for more may work. */
  #canGrow = true;
  #processes = 1;
  #closing = false;
  #ended = false;
  #timer: NodeJS.Timeout | undefined;
  readonly #link: Link;
  readonly #holder: LeaseHolder;
  readonly #record: SharedRecord<readonly Member[]>;
  readonly #flusher = new Flusher(() => this.#renew());

  constructor(link: Link, key: string, holder: LeaseHolder) {
    this.#link = link;
    this.#holder = holder;
    this.#record = new SharedRecord<readonly Member[]>(link, key, []);
  }

  /** Calls a second that this process may make now. */
  share(perSecond: number): number {
    const nowMs = performance.now();
    const cautious = Math.max(
      1,
      Math.floor(perSecond / Math.max(ASSUMED_PROCESSES, this.#processes)),
    );
    let slots = nowMs < this.#usableUntilMs ? this.#share : 0;
    if (this.#link.state === "down") slots = cautious;
    else if (nowMs < this.#link.restoredAtMs + REJOIN_MS) slots = Math.min(slots, cautious);
    return Math.min(slots, perSecond);
  }

  /** Keeps the lease going, and renews it at once if calls are short of slots that may be free. */
  attend(identity: Identity): void {
    // Only a waiting call may hold the process open.
    if (identity.waiting) this.#timer?.ref();
    else this.#timer?.unref();
    if (this.#flusher.busy) return;
    if (!this.#timer || this.#isShort(identity)) this.#flusher.request();
  }

  /** Gives up all but the slots that are still occupied. */
  async close(): Promise<void> {
    this.#closing = true;
    this.#flusher.request();
    await this.#flusher.idle();
  }

  /** A call is ready, and would go with a larger share. In a freeze, calls are ready and slots free. */
  #isShort(identity: Identity): boolean {
    return !!identity.nextTurn && this.#canGrow && slotsInUse(identity) >= (identity.share ?? 0);
  }

  async #renew(): Promise<void> {
    if (this.#ended) return;
    const closing = this.#closing;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const startedAtMs = performance.now();
    try {
      const { share, demand } = await this.#record.change((members) => this.#decide(members));
      this.#share = share;
      this.#usableUntilMs = startedAtMs + USABLE_MS;
      this.#canGrow = share >= demand;
    } catch {
      this.#canGrow = false;
      this.#holder.onFailure();
    }
    const identity = this.#holder.identity();
    // A call that is out may come back for another attempt.
    const idle = !identity?.waiting && !identity?.window.inFlight;
    if (!identity || (idle && (closing || !slotsInUse(identity)))) {
      this.#ended = true;
      this.#usableUntilMs = 0;
      this.#holder.onShare();
      return this.#holder.onEnd();
    }
    if (closing) this.#closing = false;
    this.#timer = setTimeout(() => this.#flusher.request(), RENEW_MS);
    this.#holder.onShare();
    if (!identity.waiting) this.#timer.unref();
    // Calls that came during the write were not in its demand.
    else if (this.#isShort(identity) && identity.share === this.#share) this.#flusher.request();
  }

  #decide(members: readonly Member[]) {
    const { id, clock } = this.#link;
    const nowMs = clock.earliest();
    const identity = this.#holder.identity();
    const inUse = identity ? slotsInUse(identity) : 0;
    const demand = identity && !this.#closing ? demandOf(identity, inUse) : 0;
    const perSecond = identity?.limits.globalPerSecond ?? 1;
    const others = members.filter(([name, , , expiresAtMs]) => name !== id && expiresAtMs > nowMs);
    const share = shareOf(id, demand, others, Math.max(1, Math.floor(perSecond)), nowMs);
    this.#processes = others.length + 1;
    // Lowered before the write and raised after it, a share is never more than others believe.
    this.#share = Math.min(this.#share, share);
    if (identity) identity.share = this.share(perSecond);

    const held = Math.max(share, inUse);
    const lifeMs = Math.max(this.#closing ? USABLE_MS : EXPIRES_MS, USABLE_MS / perSecond);
    const value =
      held || demand ? [...others, [id, held, demand, clock.latest() + lifeMs] as const] : others;
    return { result: { share, demand }, write: { value, ttlMs: Math.max(lifeMs, EXPIRES_MS) } };
  }
}

function slotsInUse(identity: Identity): number {
  return occupied(identity.window, performance.now(), identity.limits.globalPerSecond);
}

function demandOf(identity: Identity, inUse: number): number {
  let readyBuckets = 0;
  for (const turn of identity.turns.values()) readyBuckets += turn.size;
  const needed = inUse + Math.min(identity.waiting, readyBuckets * MAX_IN_FLIGHT + PARKED_DEMAND);
  // A little room to grow saves a trip to Redis before the next call.
  return needed && Math.ceil(needed * 1.1) + 1;
}
