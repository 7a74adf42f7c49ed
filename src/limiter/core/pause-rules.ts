// One answer is evidence about one thing. A pause starts as narrow as its evidence, widens when
// another answer agrees with no success between, and ends when a probe succeeds.
import { routeStateOf } from "./buckets.ts";
import { tellStore } from "./calls.ts";
import type { Fault } from "./faults.ts";
import { isOutage, subjectOf } from "./pause-scopes.ts";
import {
  addEvidence,
  dropEvidence,
  endPause,
  findPause,
  serialWindowMs,
  startPause,
  type Witness,
} from "./pauses.ts";
import { candidacyOf, pausesOn } from "./queues.ts";
import { CREDENTIAL_PAUSE_MS, type PauseScope } from "./store-protocol.ts";

const OUTAGE_BACKOFF_MS = { first: 125, longest: 2_000 };
/** Fewer calls than this are no backlog, and each spends its own retries. */
const BACKLOG = 3;
/** A call that failed lets the next call of its job go first. */
const PLACES_LOST = 5;
const BLOCKED_CALLBACKS = 3;
const MAX_BLOCK_DOUBLINGS = 7;

/** `waitMs` is the wait that a 429 named. */
const RULES: Record<Fault, (witness: Witness, waitMs: number) => void> = {
  unreachable: (witness) => onFailure(witness, true),
  failed: (witness) => onFailure(witness, false),
  blocked: (witness, waitMs) => onBlock(witness, () => waitMs),
  blocked_untimed: (witness, waitMs) =>
    onBlock(witness, (scope) => doubled(witness, scope, waitMs)),
  global_limit: (witness, waitMs) => startPause(witness, "identity", waitMs),
  hidden_limit: onHiddenLimit,
  bucket_limit: (witness, waitMs) => startPause(witness, "bucket", waitMs),
  unauthorized: onUnauthorized,
  dead_webhook: (witness) => startPause(witness, "credential", CREDENTIAL_PAUSE_MS),
};

const OUTAGES: readonly PauseScope[] = ["route_outage", "host_outage"];
const BLOCKS_AND_OUTAGES: readonly PauseScope[] = [...OUTAGES, "path", "callbacks", "host"];
const ALL: readonly PauseScope[] = [
  ...BLOCKS_AND_OUTAGES,
  "resource",
  "bucket",
  "credential_route",
  "credential",
];

/** Ends the pauses that an attempt's result speaks against, and starts those that it calls for. */
export function applyPauseRules(witness: Witness, fault: Fault | undefined, waitMs = 0): void {
  const { limiter, call } = witness;
  if (call.candidacy?.refused) staySerial(witness);
  const cleared = scopesClearedBy(fault);
  if (limiter.shared) tellStore(limiter, { type: "cleared", scopes: cleared, route: call.route });
  if (limiter.pauses.size || limiter.evidence.size) {
    for (const scope of cleared) dropEvidence(witness, scope);
    for (const pause of pausesOn(limiter, call.route)) {
      // Any success proves a token good. Against other pauses, one that was sent earlier says nothing.
      const counts = call.attempt!.probes.includes(pause) || (pause.rejects && !call.route.webhook);
      if (counts && cleared.includes(pause.scope!)) endPause(witness, pause);
    }
  }
  if (fault) RULES[fault](witness, waitMs);
}

/**
 * A bucket's clean window starts only once the calls that it refused are through. In one burst
 * after another, the same calls would be refused until they had no retries left.
 */
function staySerial(witness: Witness): void {
  const { call, bucket } = witness;
  if (call.attempt!.sentAtMs < (bucket.serial?.untilMs ?? 0)) startPause(witness, "bucket", 0);
}

/** Even a refusal from Discord shows that it can be reached. */
function scopesClearedBy(fault: Fault | undefined): readonly PauseScope[] {
  if (fault === "unreachable" || fault === "failed") return [];
  if (fault === "blocked" || fault === "blocked_untimed") return OUTAGES;
  return fault ? BLOCKS_AND_OUTAGES : ALL;
}

/** True when this is the `needed`th different subject. The evidence is then used up. */
function widens(
  witness: Witness,
  scope: PauseScope,
  subject: string | number,
  needed = 2,
): boolean {
  const isEnough = addEvidence(witness, scope, subject).subjects.size >= needed;
  if (isEnough) dropEvidence(witness, scope);
  return isEnough;
}

/** Pauses a wide scope at the `needed`th subject, whichever processes have met them. */
function widen(
  witness: Witness,
  scope: PauseScope,
  subject: string | undefined,
  forMs: number,
  needed = 2,
): void {
  const { limiter, call } = witness;
  if (widens(witness, scope, subject ?? call.sequence, needed)) startPause(witness, scope, forMs);
  else tellStore(limiter, { type: "evidence", scope, route: call.route, subject, needed, forMs });
}

function onUnauthorized(witness: Witness): void {
  const { limiter, call } = witness;
  const { route } = call;
  const [scope, forMs] = ["credential_route", CREDENTIAL_PAUSE_MS] as const;
  const isSecond = !!findPause(witness, scope);
  startPause(witness, scope, isSecond ? forMs : 0);
  if (!isSecond) tellStore(limiter, { type: "evidence", scope, route, needed: 2, forMs });
  if (!route.bearer) widen(witness, "credential", route.key, forMs);
}

function onBlock(witness: Witness, waitMs: (scope: PauseScope) => number): void {
  const { route } = witness.call;
  const pause = (scope: PauseScope): void => startPause(witness, scope, waitMs(scope));
  if (route.callback) {
    // Each callback has a bucket of its own.
    pause("bucket");
    widen(witness, "callbacks", undefined, waitMs("callbacks"), BLOCKED_CALLBACKS);
  } else {
    pause("path");
    widen(witness, "host", subjectOf("path", route), waitMs("host"));
  }
}

/** Nobody knows how long an untimed block lasts, and each try counts against us. */
function doubled(witness: Witness, scope: PauseScope, waitMs: number): number {
  const { strikes = 0, untilMs = 0 } = findPause(witness, scope) ?? {};
  const earlier = untilMs > witness.limiter.nowMs ? strikes - 1 : strikes;
  return waitMs * 2 ** Math.min(earlier, MAX_BLOCK_DOUBLINGS);
}

function onHiddenLimit(witness: Witness, waitMs: number): void {
  const { limiter, call, bucket } = witness;
  const resource = subjectOf("resource", call.route);
  candidacyOf(call).refused = true;
  if (resource === undefined) return startPause(witness, "bucket", waitMs);
  startPause(witness, "resource", waitMs);
  if (call.route.sublimit !== undefined) return;

  // The bucket waits only as long as both resources must, and each then waits out the rest alone.
  const evidence = addEvidence(witness, "bucket", resource);
  const earlierMs = evidence.untilMs - limiter.nowMs;
  evidence.untilMs = limiter.nowMs + waitMs;
  const windowMs = serialWindowMs(limiter, bucket);
  if (widens(witness, "bucket", resource)) {
    startPause(witness, "bucket", Math.min(waitMs, Math.max(0, earlierMs, windowMs)));
  } else if (windowMs) {
    // If the bucket opened just before the resource, another call would take this one's turn.
    startPause(witness, "bucket", waitMs <= 2 * windowMs ? waitMs : windowMs);
  }
}

function onFailure(witness: Witness, isUnreachable: boolean): void {
  const { limiter, call } = witness;
  const { route, sequence } = call;
  if (route.callback) return;
  candidacyOf(call).failures++;
  // Otherwise it would spend all its retries before a slow bucket let any other call fail.
  call.place += PLACES_LOST;
  for (const { scope, strikes } of call.attempt!.probes) {
    if (!isOutage(scope)) continue;
    const { first, longest } = OUTAGE_BACKOFF_MS;
    startPause(witness, scope!, Math.min(longest, first * 2 ** (strikes - 1)));
  }
  const begin = (scope: PauseScope, subject: string | number, calls: number): void => {
    if (!findPause(witness, scope) && widens(witness, scope, subject) && calls >= BACKLOG)
      startPause(witness, scope, 0);
  };
  // A 5xx may be one call's own doing, but a failure to connect cannot be.
  if (isUnreachable) return begin("host_outage", ++limiter.sequence, limiter.calls.size);
  begin("route_outage", sequence, routeStateOf(limiter, route).calls);
  const routeIsOut = findPause(witness, "route_outage");
  const routes = addEvidence(witness, "host_outage", route.key).subjects.size;
  if (routes >= (routeIsOut ? 2 : 3)) begin("host_outage", route.key, limiter.calls.size);
}
