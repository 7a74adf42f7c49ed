// A call's way through Redis:
// 1. `lease.ts` asks for a share of the global limit. Counted call by call, it would be one key
//    that every process contends for.
// 2. When the limiter would send the call, it outputs a `claim`. This file first looks for a pause
//    that another process has met, in a local copy that is at most 250 ms old.
// 3. It then claims room in the bucket's record. `bucket-record.ts` runs the limiter's own
//    arithmetic on that record, so Redis supplies only a compare-and-set and the time.
// 4. It answers `granted`, and the call gets its turn, or `deferred`, and the call waits again.
// 5. Discord's answer, and any pause that it starts, are written back.
// The first answer to an interaction skips these waits, and so does every call while Redis is down.
import { randomUUID } from "node:crypto";
import type { PauseScope } from "../limiter/core/protocol/pause-scopes.ts";
import type { LimitedRoute } from "../limiter/core/protocol/protocol.ts";
import type {
  Claim,
  SharedEvidence,
  StoreInput,
  StoreOutput,
} from "../limiter/core/state/store-protocol.ts";
import type { LocalLimiter, SharedLimits } from "../limiter/shared-limits.ts";
import { BucketHashes } from "./bucket-hashes.ts";
import type { Grant } from "./bucket-record.ts";
import { Lease } from "./lease.ts";
import {
  endsAtSuccess,
  pauseNames,
  resourcesName,
  sharedScopesOf,
  WIDENED_SCOPES,
} from "./pause-names.ts";
import { EVIDENCE_MS } from "./pause-record.ts";
import { PauseWatcher } from "./pause-watcher.ts";
import { ResourcePauses } from "./resource-pauses.ts";
import type { RedisSession, SessionState } from "./session.ts";
import { SharedBucket } from "./shared-bucket.ts";
import { SharedPauses } from "./shared-pauses.ts";
import { StoreError } from "./store-error.ts";

/** Idle buckets are remembered up to this many, as knowing a record saves a trip to Redis. */
const REMEMBERED_BUCKETS = 1_024;

type Deferral = Omit<StoreInput & { type: "deferred" }, "type" | "ticket">;

/** The limiter in this process decides first. This then claims each call that it lets go in Redis. */
export class RedisLimits implements SharedLimits {
  readonly #local: LocalLimiter;
  readonly #session: RedisSession;
  readonly #prefix: string;
  readonly #hashes: BucketHashes;
  readonly #pauses: SharedPauses;
  readonly #watcher: PauseWatcher;
  readonly #resources: ResourcePauses;
  readonly #leases = new Map<string, Lease>();
  readonly #buckets = new Map<string, SharedBucket>();
  #forgetBucketsAt = REMEMBERED_BUCKETS;
  /** By ticket: claims that are not yet answered, and the bucket that each granted call is out on. */
  readonly #pending = new Map<number, Claim>();
  readonly #granted = new Map<number, SharedBucket>();
  #awaitingPauses: Claim[] = [];
  #announced: SessionState = "up";

  constructor(local: LocalLimiter, session: RedisSession, prefix: string) {
    this.#local = local;
    this.#session = session;
    this.#prefix = prefix;
    this.#hashes = new BucketHashes(session, `${prefix}:routes`);
    this.#pauses = new SharedPauses(session, `${prefix}:notices`, this.#hashes, (ok) =>
      this.#onPausesRead(ok),
    );
    this.#watcher = new PauseWatcher(this.#pauses, (input) => local.feed(input));
    this.#resources = new ResourcePauses(session, `${prefix}:pause`);
    session.onChange(() => {
      for (const lease of this.#leases.values()) lease.applyShare();
    });
  }

  onDemand(route: LimitedRoute): void {
    if (route.callback) return;
    const usage = this.#local.usage(route.identity ?? "");
    if (usage?.waiting && this.#session.state !== "down") this.#pauses.ensureFresh();
    if (route.global && usage) this.#leaseOf(route.identity ?? "").renewIfNeeded();
  }

  handle(output: StoreOutput): void {
    switch (output.type) {
      case "claim":
        return this.#claim(output);
      case "release":
        return this.#release(output);
      case "invalid_request":
        return this.#pauses.countInvalid();
      case "hash":
        if (!output.route.callback && this.#hashes.learn(output.route, output.hash))
          this.#pauses.flush();
        return;
      case "speculation_failed":
        return this.#hashes.forbidSpeculation(output.route);
      case "paused":
        return this.#sharePause(output);
      case "evidence":
        return this.#shareEvidence(output);
      case "cleared":
        return this.#shareSuccess(output);
    }
  }

  /** Writes what is left to say, and gives up this process's shares. */
  async drain(): Promise<void> {
    this.#watcher.stop();
    await Promise.all([
      this.#pauses.drain(),
      this.#resources.drain(),
      ...[...this.#buckets.values()].map((bucket) => bucket.drain()),
      ...[...this.#leases.values()].map((lease) => lease.close()),
    ]);
  }

  #sharePause(paused: StoreOutput & { type: "paused" }): void {
    const { scope, route, forMs, serialMs } = paused;
    const bucketName = this.#bucketName(paused);
    const untilMs = performance.now() + forMs;
    for (const name of pauseNames(scope, route, bucketName)) {
      if (scope === "bucket") this.#sharedBucket(bucketName).pause(forMs, serialMs);
      if (scope === "resource") {
        this.#resources.add(name, untilMs);
        this.#pauses.add(resourcesName(route), untilMs);
        // Processes of 0.1.0 look for a paused rename among the other pauses.
        if (route.sublimit === undefined) continue;
      }
      this.#pauses.add(name, untilMs);
    }
    this.#watchForEnd(scope, route, forMs);
  }

  #shareEvidence({ scope, route, subject, needed, forMs }: SharedEvidence): void {
    for (const name of pauseNames(scope, route))
      this.#pauses.addEvidence({ name, subject: subject ?? randomUUID(), needed, forMs });
    this.#watcher.watch(scope, route, EVIDENCE_MS);
  }

  #shareSuccess({ scopes, route }: StoreOutput & { type: "cleared" }): void {
    for (const scope of WIDENED_SCOPES) {
      if (!scopes.includes(scope)) continue;
      for (const name of pauseNames(scope, route)) this.#pauses.recordSuccess(name);
    }
  }

  #watchForEnd(scope: PauseScope, route: LimitedRoute, forMs: number): void {
    if (pauseNames(scope, route).some(endsAtSuccess)) this.#watcher.watch(scope, route, forMs);
  }

  #claim(claim: Claim): void {
    const { route, ticket } = claim;
    if (route.callback) return this.#claimCallback(claim);
    this.#pending.set(ticket, claim);
    this.onDemand(route);
    if (this.#session.state === "down") return void this.#grant(claim);
    if (!this.#pauses.ensureFresh()) return void this.#awaitingPauses.push(claim);

    const pause = this.#pauseOn(claim);
    if (pause) return this.#defer(claim, { pause });
    const mayBePaused = this.#pauses.hasAny && this.#pauses.pausedForMs(resourcesName(route));
    const [resource] = mayBePaused ? pauseNames("resource", route) : [];
    if (resource === undefined) return this.#claimBucket(claim);
    this.#resources.pausedForMs(resource).then(
      (forMs) => {
        if (forMs) this.#defer(claim, { pause: { scope: "resource", forMs } });
        else if (this.#isPending(claim)) this.#claimBucket(claim);
      },
      () => this.#onRedisFailed([claim]),
    );
  }

  /** A callback must be answered in three seconds, so it goes by the pauses as last read. */
  #claimCallback(claim: Claim): void {
    const { ticket } = claim;
    if (this.#session.state === "up") this.#pauses.ensureFresh();
    const pause = this.#pauseOn(claim);
    this.#local.feed(pause ? { type: "deferred", ticket, pause } : { type: "granted", ticket });
  }

  #pauseOn(claim: Claim): Deferral["pause"] {
    if (!this.#pauses.hasAny) return undefined;
    const bucketName = this.#bucketName(claim);
    for (const scope of sharedScopesOf(claim.route)) {
      for (const name of pauseNames(scope, claim.route, bucketName)) {
        const forMs = this.#pauses.pausedForMs(name);
        if (forMs) return { scope, forMs };
      }
    }
    return undefined;
  }

  #claimBucket(claim: Claim): void {
    const { route } = claim;
    if (!claim.metered) return void this.#grant(claim);
    const bucket = this.#sharedBucket(this.#bucketName(claim));
    bucket.claim({
      speculative: claim.speculative && this.#hashes.allowsSpeculation(route),
      creditMs: claim.creditMs,
      assumed: claim.assumed,
      onGrant: (grant, place) => this.#onGrant(claim, bucket, grant, place),
    });
  }

  /** Returns whether the call went out on this bucket. */
  #onGrant(claim: Claim, bucket: SharedBucket, grant: Grant | undefined, place: number): boolean {
    if (!this.#isPending(claim)) return false;
    if (!grant) {
      this.#onRedisFailed([claim]);
    } else if (grant.pausedForMs) {
      this.#defer(claim, { pause: { scope: "bucket", forMs: grant.pausedForMs } });
    } else if (place >= grant.granted) {
      this.#defer(claim, { askInMs: grant.waitMs, sureWaitMs: grant.sureWaitMs });
    } else {
      return this.#grant(claim, bucket, place >= grant.certain);
    }
    return false;
  }

  #grant(claim: Claim, bucket?: SharedBucket, speculative = false): boolean {
    const { route, ticket } = claim;
    // The lease may have run out while the event loop was blocked.
    if (route.global && this.#leaseOf(route.identity ?? "").applyShare() === 0) {
      this.#defer(claim);
      return false;
    }
    const { state, failure } = this.#session;
    if (state !== this.#announced) {
      this.#announced = state;
      this.#local.notify(
        ticket,
        state === "down"
          ? { type: "store_unavailable", reason: failure!.message }
          : { type: "store_restored" },
      );
    }
    this.#pending.delete(ticket);
    if (bucket) this.#granted.set(ticket, bucket);
    this.#local.feed({ type: "granted", ticket, ...(bucket && { speculative }) });
    return true;
  }

  #defer(claim: Claim, why?: Deferral): void {
    if (!this.#isPending(claim)) return;
    this.#pending.delete(claim.ticket);
    if (why?.pause) this.#watchForEnd(why.pause.scope, claim.route, why.pause.forMs);
    this.#local.feed({ type: "deferred", ticket: claim.ticket, ...why });
    this.onDemand(claim.route);
  }

  #isPending(claim: Claim): boolean {
    return this.#pending.get(claim.ticket) === claim;
  }

  /** Redis failed these calls. In an outage each is judged again, under the cautious share. */
  #onRedisFailed(claims: Claim[]): void {
    if (this.#session.state === "down") return claims.forEach((claim) => this.#defer(claim));
    const tickets = new Set(claims.map(({ ticket }) => ticket));
    this.#fail((ticket) => tickets.has(ticket));
  }

  #fail(matches: (ticket: number, route: LimitedRoute) => boolean): void {
    this.#local.fail(matches, () => new StoreError(this.#session.failure!.message));
  }

  /** Gives back a call's claim, with what its answer taught. */
  #release(release: StoreOutput & { type: "release" }): void {
    const { ticket, outcome, sentAtMs } = release;
    const bucket = this.#granted.get(ticket);
    this.#pending.delete(ticket);
    this.#granted.delete(ticket);
    bucket?.release();
    // The answer's hash may have given the bucket another name.
    if (bucket && outcome) this.#sharedBucket(this.#bucketName(release)).report(outcome, sentAtMs);
  }

  #onPausesRead(ok: boolean): void {
    this.#watcher.check();
    const claims = this.#awaitingPauses.filter((claim) => this.#isPending(claim));
    this.#awaitingPauses = [];
    if (!ok) return this.#onRedisFailed(claims);
    this.#local.feed({ type: "invalid_requests", log: this.#pauses.invalid });
    // What was read may have changed any decision, so the limiter makes each one again.
    for (const claim of claims) this.#defer(claim);
  }

  #leaseOf(name: string): Lease {
    let lease = this.#leases.get(name);
    if (lease) return lease;
    lease = new Lease(this.#session, `${this.#prefix}:global:${name}`, {
      usage: () => this.#local.usage(name),
      isClaiming: () => this.#pending.size > 0,
      setShare: (perSecond, paced) =>
        this.#local.feed({ type: "share", identity: name, perSecond, paced }),
      onEnd: () => this.#leases.delete(name),
      onFailure: () => {
        if (this.#session.state !== "down")
          this.#fail((_, route) => route.global && (route.identity ?? "") === name);
      },
    });
    this.#leases.set(name, lease);
    return lease;
  }

  #bucketName({ route }: { readonly route: LimitedRoute }): string {
    return `${route.identity ?? ""}:${this.#hashes.nameOf(route)}:${route.major}`;
  }

  #sharedBucket(name: string): SharedBucket {
    let bucket = this.#buckets.get(name);
    if (bucket) return bucket;
    if (this.#buckets.size >= this.#forgetBucketsAt) {
      for (const [key, { idle }] of this.#buckets) if (idle) this.#buckets.delete(key);
      this.#forgetBucketsAt = 2 * this.#buckets.size + REMEMBERED_BUCKETS;
    }
    // Braces in a key would send every bucket of a route to one node of a cluster.
    bucket = new SharedBucket(
      this.#session,
      `${this.#prefix}:bucket:${name.replaceAll(/[{}]/g, "")}`,
    );
    this.#buckets.set(name, bucket);
    return bucket;
  }
}
