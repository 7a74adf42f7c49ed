import { meetWait } from "../calls/max-wait.ts";
import { pause as pauseCounter } from "../counters/counter.ts";
import { pauseKey, type PauseScope } from "../protocol/pause-scopes.ts";
import { MEMORY_MS } from "../queues/expiry.ts";
import { markDirty } from "../queues/queues.ts";
import { markIdentityDirty } from "../queues/route-queues.ts";
import { note, tellStore } from "../state/outputs.ts";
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

/** Records a subject that speaks for pausing a scope. The `needed`th different one uses them all up. */
export function addEvidence(
  { limiter, call }: Witness,
  scope: PauseScope,
  subject: string | number,
  needed: number,
): Evidence {
  const key = pauseKey(scope, call.route)!;
  const evidence = limiter.evidence.getOrInsert(key, new Evidence(key));
  limiter.expiries.add(evidence, limiter.nowMs + MEMORY_MS);
  if (evidence.subjects.add(subject).size >= needed) removeEvidence(limiter, key);
  return evidence;
}

export function removeEvidence(limiter: Limiter, key: string): void {
  const evidence = limiter.evidence.get(key);
  if (!evidence) return;
  limiter.evidence.delete(key);
  unschedule(evidence);
}
