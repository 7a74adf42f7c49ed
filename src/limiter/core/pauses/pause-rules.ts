// One answer is evidence about one thing. A pause starts as narrow as its evidence, widens when
// another answer agrees with no success between, and ends when a probe succeeds.
// A new kind needs a test of the `Outcome` in faults.ts, a scope in pause-scopes.ts, a rule here and
// a case in pause-table.test.ts. Other processes hear of it if pause-names.ts gives it a prefix.
import { isHiddenLimit, refusesCredential } from "../protocol/faults.ts";
import {
  BLOCKED_SCOPES,
  ENDED_BY_SUCCESS,
  pauseKey,
  type PauseScope,
  subjectOf,
} from "../protocol/pause-scopes.ts";
import type { Outcome, Throttled } from "../protocol/protocol.ts";
import { pausesOn } from "../queues/queues.ts";
import { tellStore } from "../state/outputs.ts";
import { CREDENTIAL_PAUSE_MS } from "../state/store-protocol.ts";
import {
  addEvidence,
  findPause,
  removeEvidence,
  removePause,
  serialWindowMs,
  startPause,
  type Witness,
} from "./pauses.ts";

const BLOCKED_CALLBACKS = 3;
const MAX_BLOCK_DOUBLINGS = 7;

/** Ends the pauses that an answer speaks against, and starts those that it calls for. */
export function applyPauseRules(witness: Witness, outcome: Outcome): void {
  const { route, refused } = witness.call;
  if (refused) staySerial(witness);
  if (outcome.type === "throttled" && outcome.cloudflare) return onBlock(witness, outcome);
  const isRefusal = outcome.type === "throttled" || refusesCredential(route, outcome);
  endPauses(witness, isRefusal ? BLOCKED_SCOPES : ENDED_BY_SUCCESS);
  if (!isRefusal) return;
  if (outcome.type !== "throttled") onUnauthorized(witness);
  else if (isHiddenLimit(route, outcome)) onHiddenLimit(witness, outcome.retryAfterMs);
  else
    startPause(witness, outcome.scope === "global" ? "identity" : "bucket", outcome.retryAfterMs);
}

function endPauses(witness: Witness, scopes: readonly PauseScope[]): void {
  const { limiter, call } = witness;
  if (limiter.shared) tellStore(limiter, { type: "cleared", scopes, route: call.route });
  if (limiter.evidence.size)
    for (const scope of scopes) removeEvidence(limiter, pauseKey(scope, call.route)!);
  for (const pause of pausesOn(limiter, call.route)) {
    // Any success proves a token good. Against other pauses, one that was sent earlier says nothing.
    const isProven = pause.kind === "refusal" && !call.route.webhook;
    if ((isProven || call.attempt!.probes.includes(pause)) && scopes.includes(pause.scope))
      removePause(limiter, pause);
  }
}

/**
 * A bucket's clean window starts only once the calls that it refused are through. In one burst
 * after another, the same calls would be refused until they had no retries left.
 */
function staySerial(witness: Witness): void {
  const { call, bucket } = witness;
  if (call.attempt!.sentAtMs < (bucket.serial?.untilMs ?? 0)) startPause(witness, "bucket", 0);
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
  if (addEvidence(witness, scope, subject ?? call.sequence, needed).subjects.size >= needed)
    startPause(witness, scope, forMs);
  else tellStore(limiter, { type: "evidence", scope, route: call.route, subject, needed, forMs });
}

function onUnauthorized(witness: Witness): void {
  const { limiter, call } = witness;
  const { route } = call;
  const [scope, forMs] = ["credential_route", CREDENTIAL_PAUSE_MS] as const;
  if (route.webhook) return startPause(witness, "credential", forMs);
  const isSecond = !!findPause(witness, scope);
  startPause(witness, scope, isSecond ? forMs : 0);
  if (!isSecond) tellStore(limiter, { type: "evidence", scope, route, needed: 2, forMs });
  if (!route.bearer) widen(witness, "credential", route.key, forMs);
}

function onBlock(witness: Witness, { cloudflare, retryAfterMs }: Throttled): void {
  const { route } = witness.call;
  const waitMs = (scope: PauseScope): number =>
    cloudflare === "timed" ? retryAfterMs : doubled(witness, scope, retryAfterMs);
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
  call.refused = true;
  if (resource === undefined) return startPause(witness, "bucket", waitMs);
  startPause(witness, "resource", waitMs);
  if (call.route.sublimit !== undefined) return;

  // The bucket waits only as long as both resources must, and each then waits out the rest alone.
  const evidence = addEvidence(witness, "bucket", resource, 2);
  const earlierMs = evidence.untilMs - limiter.nowMs;
  evidence.untilMs = limiter.nowMs + waitMs;
  const windowMs = serialWindowMs(limiter, bucket);
  if (evidence.subjects.size >= 2) {
    startPause(witness, "bucket", Math.min(waitMs, Math.max(0, earlierMs, windowMs)));
  } else if (windowMs) {
    // If the bucket opened just before the resource, another call would take this one's turn.
    startPause(witness, "bucket", waitMs <= 2 * windowMs ? waitMs : windowMs);
  }
}
