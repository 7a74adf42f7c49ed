import { Driver } from "./driver.ts";
import type { Outcome } from "./core/protocol.ts";
import { wakeAfter } from "./core/step.ts";
import type { Waiter } from "./store.ts";

const BUSY_POLL_MS = 10;
const IDLE_POLL_MS = 250;
/** Calls far back in a queue poll less often, as Workers limits and bills a request's CPU time. */
const POLL_MS_PER_CALL_AHEAD = 2;
/** A call whose timer has been silent this long belonged to a request that Workers has ended. */
const DEAD_AFTER_MS = 2_000;

/** The calls to one route and major, counted so that each knows about how many are ahead of it. */
interface Line {
  readonly key: string;
  joined: number;
  left: number;
}

/** Stands in for a call, and keeps what the limiter says until the call's own request collects it. */
interface Mailbox extends Waiter {
  mail: (() => void)[];
  polledAtMs: number;
  out: boolean;
  readonly line: Line;
  readonly place: number;
}

/**
 * On Cloudflare Workers, one request may not use another's timers or start its I/O, and a request
 * can be ended at any moment. So each call polls on a timer of its own, which also shows it alive.
 */
export class WorkersDriver extends Driver {
  readonly #mailboxes = new Map<Waiter, Mailbox>();
  readonly #lines = new Map<string, Line>();
  #reapedAtMs = 0;

  override submit(waiter: Waiter): void {
    const key = `${waiter.route.key} ${waiter.route.major}`;
    const line = this.#lines.get(key) ?? { key, joined: 0, left: 0 };
    this.#lines.set(key, line);
    const mailbox: Mailbox = {
      ticket: 0,
      route: waiter.route,
      mail: [],
      polledAtMs: 0,
      out: false,
      line,
      place: line.joined++,
      onSend: () =>
        mailbox.mail.push(() => {
          mailbox.out = true;
          waiter.onSend();
        }),
      onRefuse: (refusal) =>
        mailbox.mail.push(() => {
          this.#forget(waiter);
          waiter.onRefuse(refusal);
        }),
      // Only a call's own answer brings it a notice.
      onNotice: (notice) => waiter.onNotice(notice),
      onStoreError: (error) => waiter.onStoreError(error),
    };
    this.#mailboxes.set(waiter, mailbox);
    super.submit(mailbox);
    this.#poll(waiter, mailbox);
  }

  override settle(
    waiter: Waiter,
    outcome: Outcome,
    roundTripMs?: number,
    retryInMs?: number,
  ): void {
    const mailbox = this.#return(waiter, retryInMs);
    if (mailbox) super.settle(mailbox, outcome, roundTripMs, retryInMs);
  }

  override abandon(waiter: Waiter, unsent?: boolean, retryInMs?: number): void {
    const mailbox = this.#return(waiter, retryInMs);
    if (mailbox) super.abandon(mailbox, unsent, retryInMs);
  }

  protected override wakeIn(): void {}

  #return(waiter: Waiter, retryInMs: number | undefined): Mailbox | undefined {
    const mailbox = this.#mailboxes.get(waiter);
    if (mailbox) mailbox.out = false;
    else if (retryInMs !== undefined) setTimeout(() => this.submit(waiter), retryInMs);
    if (retryInMs === undefined) this.#forget(waiter);
    return mailbox;
  }

  #forget(waiter: Waiter): void {
    const line = this.#mailboxes.get(waiter)?.line;
    this.#mailboxes.delete(waiter);
    if (line && ++line.left === line.joined) this.#lines.delete(line.key);
  }

  #poll(waiter: Waiter, mailbox: Mailbox): void {
    if (this.#mailboxes.get(waiter) !== mailbox) {
      // It was taken for dead while it was only held up.
      if (mailbox.polledAtMs < 0 && !mailbox.out) this.submit(waiter);
      return;
    }
    const nowMs = (mailbox.polledAtMs = performance.now());
    this.#reap(nowMs);
    this.tick();
    mailbox.mail.shift()?.();
    const { limiter } = this;
    const busy = !mailbox.out && limiter.calls.size > limiter.waiting;
    const dueInMs = Math.min(busy ? BUSY_POLL_MS : Infinity, wakeAfter(limiter, nowMs) ?? Infinity);
    const ahead = mailbox.place - mailbox.line.left;
    const inMs = Math.min(Math.max(dueInMs, ahead * POLL_MS_PER_CALL_AHEAD), IDLE_POLL_MS);
    setTimeout(() => this.#poll(waiter, mailbox), inMs);
  }

  #reap(nowMs: number): void {
    if (nowMs < this.#reapedAtMs + IDLE_POLL_MS) return;
    this.#reapedAtMs = nowMs;
    for (const [waiter, mailbox] of this.#mailboxes) {
      if (nowMs < mailbox.polledAtMs + DEAD_AFTER_MS) continue;
      mailbox.polledAtMs = -1;
      this.#forget(waiter);
      waiter.onOrphaned?.();
      super.abandon(mailbox, !mailbox.out);
    }
  }
}
