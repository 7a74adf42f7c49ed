import { pause as pauseCounter } from "../counters/counter.ts";
import { MEMORY_MS } from "../queues/expiry.ts";
import { meetWait } from "../calls/max-wait.ts";
import { note, tellStore } from "../state/outputs.ts";
import { pauseKey, type PauseScope } from "../protocol/pause-scopes.ts";
import { markDirty } from "../queues/queues.ts";
import { markIdentityDirty } from "../queues/route-queues.ts";
import { type Bucket, type Call, Evidence, type Limiter, ScopedPause } from "../state/state.ts";
import { unschedule } from "../state/timeline.ts";

/** The bounds on how long a bucket must go without a 429 before it sends in parallel again. */
const CLEAN_WINDOW_MS = { least: 1_000, most: 60_000 };

/** The call whose answer, or whose turn at the store, brought a pause to light. */
export interface Witness {
  readonly limiter: Limiter;
  readonly call: Call;
  readonly bucket: Bucket;
}

export function findPause({ limiter, call }: Witness, scope: PauseScope): ScopedPause | undefined {
  return limiter.pauses.get(pauseKey(scope, call.route)!);
}

/** Pauses a scope here, and has the store tell the other processes. */
export function startPause(witness: Witness, scope: PauseScope, forMs: number): void {
  const { limiter, call, bucket } = witness;
  applyPause(witness, scope, forMs);
  const serialMs = scope === "bucket" ? serialWindowMs(limiter, bucket) : 0;
  if (forMs + serialMs > 0)
    tellStore(limiter, { type: "paused", scope, forMs, serialMs, route: call.route });
}

/** Pauses a scope in this process. A pause never shortens, and covers the witness or nothing. */
export function applyPause(witness: Witness, scope: PauseScope, forMs: number): void {
  meetWait(witness.limiter, forMs);
  if (scope === "bucket") return pauseBucket(witness, forMs);
  if (scope === "identity") return pauseIdentity(witness, forMs);
  const { limiter, call } = witness;
  const { nowMs } = limiter;
  const key = pauseKey(scope, call.route);
  if (key === undefined) return;
  const pause = limiter.pauses.getOrInsert(key, new ScopedPause(scope, key, nowMs));
  markDirty(limiter, pause);
  markIdentityDirty(limiter, call.identity);
  const begins = pause.untilMs <= nowMs;
  pause.untilMs = Math.max(pause.untilMs, nowMs + forMs);
  if (!begins) return;
  if (pause.kind === "refusal" && forMs > 0) note(limiter, { type: "credential_paused", forMs });
  if (scope === "host") note(limiter, { type: "globally_frozen", forMs });
  pause.strikes++;
}

function pauseBucket({ limiter, bucket }: Witness, forMs: number): void {
  const { limit = 1, refill } = bucket.counter;
  const refillMs = refill.stepMs * (refill.model === "token_bucket" ? limit : 1);
  const longestMs = Math.max(
    forMs,
    refillMs,
    serialWindowMs(limiter, bucket),
    CLEAN_WINDOW_MS.least,
  );
  const windowMs = Math.min(longestMs, CLEAN_WINDOW_MS.most);
  markDirty(limiter, bucket);
  bucket.counter = pauseCounter(bucket.counter, limiter.nowMs + forMs);
  bucket.serial = { untilMs: bucket.counter.pausedUntilMs + windowMs, windowMs };
}

/** Zero unless the bucket is sending one call at a time. */
export function serialWindowMs({ nowMs }: Limiter, { serial }: Bucket): number {
  return serial && serial.untilMs > nowMs ? serial.windowMs : 0;
}

function pauseIdentity({ limiter, call: { identity } }: Witness, forMs: number): void {
  if (limiter.nowMs + forMs <= identity.pausedUntilMs) return;
  identity.pausedUntilMs = limiter.nowMs + forMs;
  note(limiter, { type: "globally_frozen", forMs });
  markIdentityDirty(limiter, identity);
}

export function removePause(limiter: Limiter, pause: ScopedPause): void {
  pause.ended = true;
  limiter.pauses.delete(pause.key);
  markDirty(limiter, pause);
}

/** Records one more thing that speaks for pausing a scope, and returns all that does. */
export function addEvidence(
  witness: Witness,
  scope: PauseScope,
  subject: string | number,
): Evidence {
  const { limiter, call } = witness;
  const key = pauseKey(scope, call.route)!;
  const evidence = limiter.evidence.getOrInsert(key, new Evidence(key));
  limiter.expiries.add(evidence, limiter.nowMs + MEMORY_MS);
  evidence.subjects.add(subject);
  return evidence;
}

/** Adds evidence, and says whether this is the `needed`th different subject. That uses it up. */
export function countEvidence(
  witness: Witness,
  scope: PauseScope,
  subject: string | number,
  needed = 2,
): boolean {
  const isEnough = addEvidence(witness, scope, subject).subjects.size >= needed;
  if (isEnough) dropEvidence(witness, scope);
  return isEnough;
}

export function dropEvidence({ limiter, call }: Witness, scope: PauseScope): void {
  removeEvidence(limiter, pauseKey(scope, call.route)!);
}

export function removeEvidence(limiter: Limiter, key: string): void {
  const evidence = limiter.evidence.get(key);
  if (!evidence) return;
  limiter.evidence.delete(key);
  unschedule(evidence);
}
