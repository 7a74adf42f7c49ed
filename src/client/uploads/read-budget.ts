// An upload's streams are held in memory until its call ends, so that a retry can send them again.
// This decides when each call may read, so that a backlog of uploads does not hold all its files.

/** Calls that wait in the queue read until the process holds this much. */
const BUDGET_BYTES = 64 * 1024 * 1024;
/** A stream's size is unknown until it is read, so each gets this head start on the next. */
const STAGGER_MS = 10;

/** How close a call is to being sent. */
export type Urgency = "queued" | "near" | "sending";

const LIMITS: Record<Urgency, number> = {
  queued: BUDGET_BYTES,
  near: 2 * BUDGET_BYTES,
  sending: Infinity,
};

let heldBytes = 0;
let lastSequence = 0;
const open = new Map<number, ReadShare>();
/** Oldest first. */
const paused = new Set<ReadShare>();
let headStart: { share: ReadShare; timer: ReturnType<typeof setTimeout> } | undefined;

/** One call's part of the budget. */
export class ReadShare {
  readonly #sequence = ++lastSequence;
  #urgency: Urgency = "queued";
  #bytes = 0;
  #resumed: Promise<void> | undefined;
  #resolve: (() => void) | undefined;

  constructor() {
    open.set(this.#sequence, this);
    this.#pause();
    ReadShare.#resumeOldest();
  }

  /** Whether a call of this urgency may read now. */
  static hasRoom(urgency: Urgency): boolean {
    return heldBytes < LIMITS[urgency];
  }

  /** Await this before reading each chunk. */
  room(): Promise<void> | undefined {
    if (!this.#resumed && !ReadShare.hasRoom(this.#urgency)) this.#pause();
    return this.#resumed;
  }

  add(bytes: number): void {
    this.#bytes += bytes;
    heldBytes += bytes;
  }

  /** The call has its turn, so that of the next call is near. Returns whether it was paused. */
  raise(urgency: Urgency): boolean {
    const wasPaused = !!this.#resumed;
    this.#setUrgency(urgency);
    const next = open.get(this.#sequence + 1);
    if (next && next.#urgency === "queued") next.#setUrgency("near");
    return wasPaused;
  }

  /** The call will read no more. */
  finish(): void {
    paused.delete(this);
    if (headStart?.share === this) ReadShare.#endHeadStart();
  }

  /** The call is over, and its bytes are free. */
  release(): void {
    this.add(-this.#bytes);
    open.delete(this.#sequence);
    paused.delete(this);
    // Whoever's it is: on Workers, the timer of a request that has ended never fires.
    ReadShare.#endHeadStart();
  }

  #setUrgency(urgency: Urgency): void {
    this.#urgency = urgency;
    if (ReadShare.hasRoom(urgency)) this.#resume();
  }

  #pause(): void {
    this.#resumed = new Promise((resolve) => (this.#resolve = resolve));
    paused.add(this);
  }

  #resume(): void {
    paused.delete(this);
    this.#resumed = undefined;
    this.#resolve?.();
  }

  static #resumeOldest(): void {
    const [share] = paused;
    if (!share || headStart || !ReadShare.hasRoom("queued")) return;
    headStart = { share, timer: setTimeout(() => ReadShare.#endHeadStart(), STAGGER_MS) };
    share.#resume();
  }

  static #endHeadStart(): void {
    clearTimeout(headStart?.timer);
    headStart = undefined;
    ReadShare.#resumeOldest();
  }
}
