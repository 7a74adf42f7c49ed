import { holdMs } from "../limiter/core/counters/global-window.ts";
import type { Usage } from "../limiter/core/state/store-protocol.ts";
import { Flusher } from "./flusher.ts";
import type { RedisSession } from "./session.ts";
import { SharedRecord } from "./shared-record.ts";
import { isReserveKept, type LeaseEntry, reserveOf, shareOf } from "./shares.ts";

/** Renewals come sooner while there is a reserve to refill, and while slots change hands. */
const RENEW_MS = { usual: 250, reserve: 100, handover: 25 };
const USABLE_MS = 1_000;
/** A call that leaves as the lease runs out may take a second to arrive, and counts for one more. */
const LAST_CALL_MS = 2_000;
/**
 * Of the renewals that overlap, only one gets through. So on a distant Redis they come this many
 * round trips apart for each process, and a lease lasts for four of them.
 */
const TRIPS_PER_PROCESS = 2;
const BACKLOG_CALLS = 10;
/** A process that is leaving hands back its slots in batches, this far apart. */
const BATCH_MS = 100;
/** Others keep a reserve for a process for this long after its last call. */
const RECENT_MS = 10_000;
/** Calls waiting at a bucket that still count as demand, so that a slot is there when it opens. */
const WAITING_DEMAND = 2;
/** Cut off from Redis, a process assumes at least this many others like it. */
const ASSUMED_PROCESSES = 4;
/** A restarted Redis knows no leases, until every process has had time to write its own again. */
const REJOIN_MS = 1_500;

export interface LeaseHolder {
  /** Undefined once the limiter has forgotten the identity. */
  usage(): Usage | undefined;
  /** A call has its slot, but has yet to get room in its bucket from Redis. */
  isClaiming(): boolean;
  setShare(perSecond: number, paced: boolean): void;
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
  /** It leaves a reserve for other processes, and spreads its jobs so that it can refill it soon. */
  #reserving = false;
  /** The last renewal gave all that was asked, so that asking for more may work. */
  #canGrow = true;
  #processes = 1;
  /** Steady traffic has none, and would otherwise give up its share after every call. */
  #hadBacklog = false;
  #closing = false;
  #ended = false;
  #timer: NodeJS.Timeout | undefined;
  readonly #session: RedisSession;
  readonly #holder: LeaseHolder;
  readonly #record: SharedRecord<readonly LeaseEntry[]>;
  readonly #flusher = new Flusher(() => this.#renew());

  constructor(session: RedisSession, key: string, holder: LeaseHolder) {
    this.#session = session;
    this.#holder = holder;
    this.#record = new SharedRecord<readonly LeaseEntry[]>(session, key, []);
  }

  /** Calls a second that this process may make now. */
  #usableShare(perSecond: number): number {
    const nowMs = performance.now();
    const cautious = Math.max(
      1,
      Math.floor(perSecond / Math.max(ASSUMED_PROCESSES, this.#processes)),
    );
    let slots = nowMs < this.#usableUntilMs ? this.#share : 0;
    if (this.#session.state === "down") slots = cautious;
    else if (nowMs < this.#session.restoredAtMs + REJOIN_MS) slots = Math.min(slots, cautious);
    return Math.min(slots, perSecond);
  }

  /** Tells the limiter its share, if that has changed, and returns it. */
  applyShare(): number {
    const usage = this.#holder.usage();
    const share = usage ? this.#usableShare(usage.perSecond) : 0;
    if (usage && (usage.share !== share || usage.paced !== this.#reserving))
      this.#holder.setShare(share, this.#reserving);
    return share;
  }

  /** Keeps the lease going, and renews it at once if calls are short of slots that may be free. */
  renewIfNeeded(): void {
    this.applyShare();
    const usage = this.#holder.usage();
    if (!usage) return;
    if (usage.waiting > BACKLOG_CALLS) this.#hadBacklog = true;
    else if (usage.waiting && !usage.share) this.#hadBacklog = false;
    // Only a waiting call may hold the process open.
    if (usage.waiting) this.#timer?.ref();
    else this.#timer?.unref();
    if (this.#flusher.busy) return;
    if (!this.#timer || this.#isShort(usage) || (usage.share > 0 && this.#hasEndedJob(usage)))
      this.#flusher.request();
  }

  /** Gives up all but the slots that are still occupied. */
  async close(): Promise<void> {
    this.#closing = true;
    this.#flusher.request();
    await this.#flusher.idle();
  }

  /** A call is ready, and would go with a larger share. In a global pause, calls are ready and slots free. */
  #isShort({ readyBuckets, slotsInUse, share }: Usage): boolean {
    return readyBuckets > 0 && this.#canGrow && slotsInUse >= share;
  }

  /** The process may exit now, and others would then wait for the whole of its lease to expire. */
  #hasEndedJob({ waiting, slotsInUse, perSecond }: Usage): boolean {
    const isLarge = this.#hadBacklog && slotsInUse > perSecond / 2;
    return isLarge && !waiting && this.#processes > 1 && !this.#holder.isClaiming();
  }

  async #renew(): Promise<void> {
    if (this.#ended) return;
    const closing = this.#closing;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    let renewMs = RENEW_MS.usual;
    try {
      const { share, demand, renewInMs, usableUntilMs } = await this.#record.change((entries) =>
        this.#decide(entries),
      );
      renewMs = renewInMs;
      this.#share = share;
      this.#usableUntilMs = usableUntilMs;
      this.#canGrow = share >= demand;
    } catch {
      this.#canGrow = false;
      this.#holder.onFailure();
    }
    let usage = this.#holder.usage();
    // A call that is out may come back for another attempt.
    if (!usage || (!usage.waiting && !usage.inFlight && (closing || !usage.slotsInUse))) {
      this.#ended = true;
      this.#usableUntilMs = 0;
      this.applyShare();
      return this.#holder.onEnd();
    }
    if (closing) this.#closing = false;
    this.#timer = setTimeout(() => this.#flusher.request(), renewMs);
    this.applyShare();
    usage = this.#holder.usage();
    if (!usage?.waiting) this.#timer.unref();
    // Calls that came during the write were not in its demand.
    else if (this.#isShort(usage) && usage.share === this.#share) this.#flusher.request();
  }

  #decide(entries: readonly LeaseEntry[]) {
    const { id, clock } = this.#session;
    const nowMs = clock.earliest();
    const usage = this.#holder.usage();
    const inUse = usage?.slotsInUse ?? 0;
    const perSecond = usage?.perSecond ?? 1;
    const slots = Math.max(1, Math.floor(perSecond));
    const others = entries.filter(([name, , , expiresAtMs]) => name !== id && expiresAtMs > nowMs);
    const hasReserve = isReserveKept(inUse, others, slots);
    this.#processes = new Set(others.map(([name]) => name)).size + 1;
    const isLeaving = this.#closing || (usage && this.#hasEndedJob(usage));
    const demand = usage && !isLeaving ? demandOf(usage, hasReserve) : 0;
    const reserve = reserveOf(demand, others, slots);
    const share = shareOf(id, demand, others, slots - reserve, nowMs);
    this.#reserving = share < demand && reserve > 0;
    // A process that gives up slots stops using them before it tells Redis. One that asks for more
    // waits for Redis to agree. So two processes never use the same slot.
    this.#share = Math.min(this.#share, share);
    this.applyShare();

    const held = Math.max(share, inUse);
    const isIdle = !held && !demand;
    const apartMs = TRIPS_PER_PROCESS * this.#processes * this.#session.roundTripMs;
    const usableMs = Math.max(USABLE_MS, 4 * apartMs);
    const leaseMs = isIdle ? RECENT_MS : Math.max(usableMs + LAST_CALL_MS, holdMs(perSecond));
    const own = isLeaving ? slotsByLifetime(usage) : new Map([[leaseMs, held]]);
    const value = [...others];
    for (const [forMs, count] of own) value.push([id, count, demand, clock.latest() + forMs]);
    const ttlMs = Math.max(0, ...value.map(([, , , atMs]) => atMs - nowMs));
    const isGiving = this.#reserving && held > share;
    const isOwed = share < demand && demand < slots / this.#processes;
    let renewInMs =
      this.#reserving || (hasReserve && (held || usage?.waiting))
        ? RENEW_MS.reserve
        : RENEW_MS.usual;
    if (isGiving || isOwed) renewInMs = RENEW_MS.handover;
    renewInMs = Math.max(renewInMs, apartMs);
    return {
      result: { share, demand, renewInMs, usableUntilMs: performance.now() + usableMs },
      write: { value, ttlMs },
    };
  }
}

/** The slots in use, counted by how soon they come free if no more calls are made. */
function slotsByLifetime(usage: Usage | undefined): Map<number, number> {
  const counts = new Map<number, number>();
  if (!usage?.slotsInUse) return counts;
  const { arrivedByMs, perSecond, slotsInUse } = usage;
  const nowMs = performance.now();
  const leftMs = arrivedByMs.map((atMs) => atMs + holdMs(perSecond) - nowMs).filter((ms) => ms > 0);
  while (leftMs.length < slotsInUse) leftMs.push(Math.max(LAST_CALL_MS, holdMs(perSecond)));
  for (const ms of leftMs) {
    const batchMs = Math.ceil(ms / BATCH_MS) * BATCH_MS;
    counts.set(batchMs, (counts.get(batchMs) ?? 0) + 1);
  }
  return counts;
}

/** Where there is a reserve to draw on, a process asks only for what it can use now. */
function demandOf(
  { slotsInUse, inFlight, waiting, readyBuckets }: Usage,
  hasReserve: boolean,
): number {
  // Other processes may have emptied a bucket that is ready here, so demand doubles as calls go.
  const ready = readyBuckets && readyBuckets + inFlight;
  const wanted = ready + (hasReserve ? 0 : WAITING_DEMAND);
  const needed = slotsInUse + Math.min(waiting, wanted);
  // A little room to grow saves a trip to Redis before the next call.
  return hasReserve ? needed : needed && Math.ceil(needed * 1.1) + 1;
}
