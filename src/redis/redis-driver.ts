import { identityOf, knownRoute } from "../limiter/core/buckets.ts";
import { hashOf, pause } from "../limiter/core/counter.ts";
import { Driver } from "../limiter/driver.ts";
import { touchIdentity } from "../limiter/core/gates.ts";
import { countInvalid } from "../limiter/core/invalid-budget.ts";
import { isInvalid, setInvalid } from "../limiter/core/penalties.ts";
import type { LimitedRoute, Outcome } from "../limiter/core/protocol.ts";
import { forBucket, NO_ANSWER, refund } from "../limiter/core/settle.ts";
import type { Bucket, Call } from "../limiter/core/state.ts";
import { begin, conclude, requeue } from "../limiter/core/step.ts";
import type { Waiter } from "../limiter/store.ts";
import { unschedule } from "../limiter/core/timeline.ts";
import { barsOn, raisesBar } from "./bars.ts";
import type { Verdict } from "./bucket-record.ts";
import { Directory } from "./directory.ts";
import { Lease } from "./lease.ts";
import type { Link, LinkState } from "./link.ts";
import { Noticeboard } from "./noticeboard.ts";
import { SharedBucket } from "./shared-bucket.ts";
import { StoreError } from "./store-error.ts";

/** Idle buckets are remembered up to this many, as knowing a record saves a trip to Redis. */
const REMEMBERED_BUCKETS = 1_024;

/** An interaction must be answered in three seconds, and shares no limit with anything. */
const isCallback = (route: LimitedRoute): boolean =>
  !route.global && route.key.endsWith("/callback");

/** The in-process limiter decides first; then Redis has the last word on each call that it lets go. */
export class RedisDriver extends Driver {
  readonly #link: Link;
  readonly #prefix: string;
  readonly #directory: Directory;
  readonly #board: Noticeboard;
  readonly #leases = new Map<string, Lease>();
  readonly #buckets = new Map<string, SharedBucket>();
  #forgetBucketsAt = REMEMBERED_BUCKETS;
  /** The bucket in Redis that each call is out on. */
  readonly #claims = new Map<Waiter, SharedBucket>();
  /** Calls that the limiter has let go, but that have not left yet. */
  readonly #gated = new Set<Waiter>();
  #awaitingNews: Waiter[] = [];
  #announced: LinkState = "up";

  constructor(link: Link, prefix: string) {
    super();
    this.#link = link;
    this.#prefix = prefix;
    this.#directory = new Directory(link, `${prefix}:routes`);
    this.#board = new Noticeboard(link, `${prefix}:notices`, this.#directory, (ok) =>
      this.#onNews(ok),
    );
    link.onChange(() => {
      for (const name of this.#leases.keys()) this.#applyShare(name);
    });
  }

  override submit(waiter: Waiter): void {
    const { route } = waiter;
    if (isCallback(route)) return super.submit(waiter);
    if (this.#link.state !== "down") this.#board.ensureFresh();
    if (!route.global) return super.submit(waiter);
    const identity = identityOf(this.limiter, route.identity);
    // If it was idle, the step must not free it, and its share with it.
    if (identity.users === 0) unschedule(identity);
    const lease = this.#leaseOf(identity.name);
    identity.share = lease.share((route.limits ?? this.limiter.limits).globalPerSecond);
    super.submit(waiter);
    lease.attend(identity);
  }

  override settle(
    waiter: Waiter,
    outcome: Outcome,
    roundTripMs?: number,
    retryInMs?: number,
  ): void {
    const call = this.limiter.calls.get(waiter.ticket);
    if (call?.sentAtMs === undefined) return super.settle(waiter, outcome, roundTripMs, retryInMs);
    const { route } = call;
    const hash = outcome.type === "throttled" ? undefined : hashOf(outcome);
    if (hash !== undefined && !isCallback(route) && this.#directory.learnHash(route, hash))
      this.#board.flush();
    if (outcome.type === "throttled" && outcome.scope === "user" && call.early) {
      this.#directory.forbidEarly(route);
    }
    this.#report(waiter, call, outcome);
    const bars = raisesBar(call, outcome)
      ? barsOn(this.limiter, call, this.#bucketName(route))
      : [];

    super.settle(waiter, outcome, roundTripMs, retryInMs);
    if (isInvalid(outcome)) this.#board.countInvalid();
    for (const bar of bars) {
      const untilMs = bar.untilMs() ?? 0;
      if (untilMs > this.limiter.nowMs) this.#board.bar(bar.name, untilMs);
    }
    this.#leases.get(call.identity.name)?.attend(call.identity);
  }

  override abandon(waiter: Waiter, unsent?: boolean, retryInMs?: number): void {
    const call = this.limiter.calls.get(waiter.ticket);
    const neverLeft = this.#gated.delete(waiter) || unsent;
    if (call) this.#report(waiter, call, neverLeft ? undefined : NO_ANSWER);
    super.abandon(waiter, neverLeft, retryInMs);
    if (call) this.#leases.get(call.identity.name)?.attend(call.identity);
  }

  /** Writes what is left to say, and gives up this process's shares. */
  async drain(): Promise<void> {
    await Promise.all([
      this.#board.drain(),
      ...[...this.#buckets.values()].map((bucket) => bucket.drain()),
      ...[...this.#leases.values()].map((lease) => lease.close()),
    ]);
  }

  protected override permit(waiter: Waiter): void {
    const call = this.limiter.calls.get(waiter.ticket)!;
    const { route } = call;
    if (isCallback(route)) return waiter.onSend();
    this.#gated.add(waiter);
    if (route.global) this.#leases.get(call.identity.name)?.attend(call.identity);
    if (this.#link.state === "down") return this.#send(waiter, call);
    if (!this.#board.ensureFresh()) return void this.#awaitingNews.push(waiter);

    const name = this.#bucketName(route);
    for (const bar of this.#board.hasBars ? barsOn(this.limiter, call, name) : []) {
      const forMs = this.#board.barredForMs(bar.name);
      if (forMs) return this.#defer(waiter, () => bar.impose(forMs));
    }
    const known = knownRoute(this.limiter, route);
    if (known.unmetered) return this.#send(waiter, call);
    const shared = this.#sharedBucket(name);
    shared.claim({
      early: known.early && this.#directory.allowsEarly(route),
      creditMs: this.limiter.roundTrips.creditMs(this.limiter.nowMs),
      onVerdict: (verdict, place) => this.#onVerdict(waiter, shared, verdict, place),
    });
  }

  #onVerdict(
    waiter: Waiter,
    shared: SharedBucket,
    verdict: Verdict | undefined,
    place: number,
  ): boolean {
    if (!this.#gated.has(waiter)) return false;
    if (!verdict) {
      this.#goWithout(waiter);
      return false;
    }
    if (place >= verdict.granted) {
      this.#defer(waiter, (bucket) => {
        const { nowMs } = this.limiter;
        bucket.counter = pause(bucket.counter, nowMs + verdict.sureWaitMs);
        bucket.deferredUntilMs = nowMs + verdict.waitMs;
      });
      return false;
    }
    const call = this.limiter.calls.get(waiter.ticket)!;
    call.early = place >= verdict.certain;
    this.#claims.set(waiter, shared);
    this.#send(waiter, call);
    return true;
  }

  #send(waiter: Waiter, call: Call): void {
    const { identity, route } = call;
    const share =
      route.global && this.#leases.get(identity.name)?.share(identity.limits.globalPerSecond);
    // The lease ran out while the event loop was blocked.
    if (share === 0) {
      this.#report(waiter, call, undefined);
      return this.#defer(waiter, () => (identity.share = 0));
    }
    this.#gated.delete(waiter);
    const { state, failure } = this.#link;
    if (state !== this.#announced) {
      this.#announced = state;
      waiter.onNotice(
        state === "down"
          ? { type: "store_unavailable", reason: failure!.message }
          : { type: "store_restored" },
      );
    }
    waiter.onSend();
  }

  /** Takes back a call that the limiter had let go, and tells the limiter why. */
  #defer(waiter: Waiter, explain?: (bucket: Bucket) => unknown): void {
    if (!this.#gated.delete(waiter)) return;
    const { limiter } = this;
    const call = limiter.calls.get(waiter.ticket)!;
    const bucket = call.gate as Bucket;
    const outputs = begin(limiter, performance.now());
    refund(limiter, call);
    explain?.(bucket);
    requeue(limiter, call, 0);
    conclude(limiter);
    this.deliver(outputs, waiter);
    this.#leases.get(call.identity.name)?.attend(call.identity);
  }

  /** Redis failed this call. In an outage it is judged again, under the cautious share. */
  #goWithout(waiter: Waiter): void {
    if (this.#link.state === "down") this.#defer(waiter);
    else this.#reject(waiter);
  }

  #reject(waiter: Waiter): void {
    this.abandon(waiter, true);
    // Each call puts its own stack on its error.
    waiter.onStoreError(new StoreError(this.#link.failure!.message));
  }

  /** Gives back a call's claim, with what its answer taught. */
  #report(waiter: Waiter, call: Call, outcome: Outcome | undefined): void {
    const claimed = this.#claims.get(waiter);
    if (!claimed) return;
    this.#claims.delete(waiter);
    claimed.release();
    // The answer's hash may have given the bucket another name.
    if (outcome)
      this.#sharedBucket(this.#bucketName(call.route)).report(
        forBucket(call.route, outcome),
        call.sentAtMs!,
      );
  }

  #onNews(ok: boolean): void {
    const { limiter } = this;
    const waiters = this.#awaitingNews.filter((waiter) => this.#gated.has(waiter));
    this.#awaitingNews = [];
    if (!ok) return waiters.forEach((waiter) => this.#goWithout(waiter));
    const { invalid } = this.#board;
    const nowMs = performance.now();
    if (countInvalid(invalid, nowMs) > countInvalid(limiter.invalid, nowMs)) {
      const [cause] = this.waiters.values();
      const outputs = begin(limiter, nowMs);
      setInvalid(limiter, invalid, (cause?.route.limits ?? limiter.limits).invalidBudget);
      conclude(limiter);
      this.deliver(outputs, cause);
    }
    for (const waiter of waiters) this.#defer(waiter);
  }

  #applyShare(name: string): void {
    const { limiter } = this;
    const outputs = begin(limiter, performance.now());
    const identity = limiter.identities.get(name);
    if (identity) {
      identity.share = this.#leases.get(name)?.share(identity.limits.globalPerSecond) ?? 0;
      touchIdentity(limiter, identity);
    }
    conclude(limiter);
    this.deliver(outputs, undefined);
  }

  #leaseOf(name: string): Lease {
    let lease = this.#leases.get(name);
    if (lease) return lease;
    lease = new Lease(this.#link, `${this.#prefix}:global:${name}`, {
      identity: () => this.limiter.identities.get(name),
      onShare: () => this.#applyShare(name),
      onEnd: () => this.#leases.delete(name),
      onFailure: () => {
        if (this.#link.state === "down") return;
        for (const waiter of this.waiters.values().reverse()) {
          const call = this.limiter.calls.get(waiter.ticket);
          if (call?.route.global && call.identity.name === name && call.sentAtMs === undefined)
            this.#reject(waiter);
        }
      },
    });
    this.#leases.set(name, lease);
    return lease;
  }

  #bucketName(route: LimitedRoute): string {
    return `${route.identity ?? ""}:${this.#directory.nameOf(route)}:${route.major}`;
  }

  #sharedBucket(name: string): SharedBucket {
    let bucket = this.#buckets.get(name);
    if (bucket) return bucket;
    if (this.#buckets.size >= this.#forgetBucketsAt) {
      for (const [key, { idle }] of this.#buckets) if (idle) this.#buckets.delete(key);
      this.#forgetBucketsAt = 2 * this.#buckets.size + REMEMBERED_BUCKETS;
    }
    // Braces in a key would send every bucket of a route to one node of a cluster.
    bucket = new SharedBucket(this.#link, `${this.#prefix}:bucket:${name.replaceAll(/[{}]/g, "")}`);
    this.#buckets.set(name, bucket);
    return bucket;
  }
}
