import {
  claim,
  type Counter,
  createCounter,
  pause,
  spend,
  sureWaitMs,
  update,
  waitMs,
} from "../limiter/core/counters/counter.ts";
import type { Outcome } from "../limiter/core/protocol/protocol.ts";

/** One bucket as Redis holds it. Instants are on Redis's clock. */
export interface BucketRecord {
  /** Its `inFlight` stays 0: calls that are out are in `claims`, where they can expire. */
  readonly counter: Counter;
  readonly claims: readonly (readonly [process: string, calls: number, expiresAtMs: number])[];
  readonly line: Line;
  /** After a 429, only one call of all processes is out at a time until then. */
  readonly serialUntilMs?: number;
}

/** Processes that were turned away, in order. Those behind them leave each room for one call. */
type Line = readonly (readonly [process: string, expiresAtMs: number])[];

export const EMPTY_BUCKET: BucketRecord = { counter: createCounter(), claims: [], line: [] };

/** Format v1 has these in every counter, and processes of 0.2.0 compute with them. */
const V1_FIELDS = { lost: 0, lostByMs: 0 };
/** After this, a process that has not written is taken for dead, and its calls for lost. */
const CLAIM_LIFE_MS = 3_000;
/** How often to ask while only another process's answer can open the bucket. */
const POLL_MS = 20;
const RECHECK_MS = 250;
const LINE_GRACE_MS = 250;
const LINGER_MS = 30_000;

export interface ReportedOutcome {
  readonly outcome: Outcome;
  readonly sentAtMs: number;
  readonly answeredAtMs: number;
}

export interface BucketPause {
  readonly untilMs: number;
  readonly serialUntilMs: number;
}

/** All that one process has to tell a bucket, and to ask of it. */
export interface BucketUpdate {
  readonly process: string;
  readonly nowMs: number;
  readonly answers: readonly ReportedOutcome[];
  readonly pause?: BucketPause | undefined;
  /** Its calls that are still out. */
  readonly inFlight: number;
  readonly wanted: number;
  readonly speculative: boolean;
  readonly creditMs: number;
  /** What the bucket holds if no process has called it. */
  readonly assumed?: Counter | undefined;
}

export interface Grant {
  readonly granted: number;
  /** Grants past this many rest on inferred tokens. */
  readonly certain: number;
  /** For the calls not granted: when to ask again, and how much of that is sure to be needed. */
  readonly waitMs: number;
  readonly sureWaitMs: number;
  /** What is left of a pause that a 429 began. */
  readonly pausedForMs: number;
}

export function updateBucket(
  record: BucketRecord,
  by: BucketUpdate,
): { record: BucketRecord; grant: Grant; ttlMs: number } {
  const { process, nowMs } = by;
  const current = withAnswers(withoutExpired(record, by), by);
  const grant = grantOf(current, by);

  const { counter, serialUntilMs = 0 } = current;
  const out = by.inFlight + grant.granted;
  const ownClaim = [process, out, nowMs + CLAIM_LIFE_MS] as const;
  const claims = out ? [...current.claims, ownClaim] : current.claims;
  const neededUntilMs = Math.max(nowMs, counter.resetAtMs, counter.pausedUntilMs, serialUntilMs);
  return {
    record: {
      ...current,
      counter: { ...V1_FIELDS, ...counter },
      claims,
      line: lineAfter(current.line, by, grant),
    },
    grant,
    ttlMs: neededUntilMs - nowMs + LINGER_MS,
  };
}

/** Leaves only other processes' live claims. A dead one's calls may have been counted. */
function withoutExpired(record: BucketRecord, by: BucketUpdate): BucketRecord {
  const { process, nowMs } = by;
  const others = record.claims.filter(([owner]) => owner !== process);
  let counter = record === EMPTY_BUCKET ? (by.assumed ?? record.counter) : record.counter;
  for (const [, calls, expiresAtMs] of others) {
    if (expiresAtMs > nowMs) continue;
    for (let lost = 0; lost < calls; lost++) counter = spend(counter, expiresAtMs);
  }
  return {
    ...record,
    counter,
    claims: others.filter(([, , expiresAtMs]) => expiresAtMs > nowMs),
    line: record.line.filter(([, expiresAtMs]) => expiresAtMs > nowMs),
  };
}

function withAnswers(record: BucketRecord, by: BucketUpdate): BucketRecord {
  const { claims } = record;
  let { counter, line } = record;
  for (const { outcome, answeredAtMs, sentAtMs } of by.answers)
    counter = update(counter, outcome, answeredAtMs, sentAtMs);
  if (by.pause) {
    counter = pause(counter, by.pause.untilMs);
    // The refused call goes first after the pause, or it could lose one race after another.
    const others = line.filter(([owner]) => owner !== by.process);
    line = [[by.process, by.pause.untilMs + LINE_GRACE_MS], ...others];
  }
  const serialUntilMs = Math.max(record.serialUntilMs ?? 0, by.pause?.serialUntilMs ?? 0);
  return { counter, claims, line, ...(serialUntilMs > by.nowMs && { serialUntilMs }) };
}

function grantOf({ counter, claims, line, serialUntilMs }: BucketRecord, by: BucketUpdate): Grant {
  const { nowMs, speculative, creditMs } = by;
  const isSerial = serialUntilMs !== undefined;
  const alreadyOut = claims.reduce((sum, [, calls]) => sum + calls, by.inFlight);
  /** How long a call must wait if this many more go before it. */
  function waitBehind(calls: number, inferring = speculative): number {
    const out = alreadyOut + calls;
    return isSerial && out ? Infinity : waitMs(claim(counter, out), nowMs, inferring, creditMs);
  }

  let granted = 0;
  let certain = 0;
  const nextWaitMs = () => waitBehind(granted + roomToLeave(line, by.process, granted));
  while (granted < by.wanted && nextWaitMs() === 0) {
    if (waitBehind(granted, false) === 0) certain++;
    granted++;
  }
  const sureMs = sureWaitMs(counter, nowMs, speculative) - creditMs;
  return {
    granted,
    certain,
    waitMs: askAgainInMs(nextWaitMs(), sureMs),
    sureWaitMs: sureMs,
    pausedForMs: isSerial ? Math.max(0, counter.pausedUntilMs - nowMs) : 0,
  };
}

function askAgainInMs(expectedMs: number, sureMs: number): number {
  if (expectedMs === Infinity) return Math.max(POLL_MS, sureMs);
  // The room that is counted on may come back: a call ahead can be cancelled, or counted twice.
  return Math.min(expectedMs, Math.max(RECHECK_MS, sureMs));
}

/** One call for each process ahead in the line, and after its own turn, for every other. */
function roomToLeave(line: Line, process: string, granted: number): number {
  const place = line.findIndex(([owner]) => owner === process);
  if (place < 0) return line.length;
  return granted ? line.length - 1 : place;
}

/** A process that got nothing keeps its place. One that got some and wants more goes to the back. */
function lineAfter(line: Line, { process, nowMs, wanted }: BucketUpdate, grant: Grant): Line {
  const kept = grant.granted ? line.filter(([owner]) => owner !== process) : line;
  if (grant.granted === wanted) return kept;
  const entry = [process, nowMs + grant.waitMs + LINE_GRACE_MS] as const;
  const place = kept.findIndex(([owner]) => owner === process);
  return place < 0 ? [...kept, entry] : kept.with(place, entry);
}
