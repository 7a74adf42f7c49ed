import {
  claim,
  type Counter,
  createCounter,
  fullAtMs,
  NO_ANSWER,
  pause,
  sureWaitMs,
  update,
  waitMs,
} from "../limiter/core/counter.ts";
import type { Outcome } from "../limiter/core/protocol.ts";

/** One bucket as Redis holds it. Instants are on Redis's clock. */
export interface BucketRecord {
  /** Its `inFlight` stays 0: calls that are out are in `claims`, where they can expire. */
  readonly counter: Counter;
  readonly claims: readonly (readonly [process: string, calls: number, expiresAtMs: number])[];
  /** Processes that were turned away, in order. Those behind them leave each room for one call. */
  readonly line: readonly (readonly [process: string, expiresAtMs: number])[];
  /** After a 429, only one call of all processes is out at a time until then. */
  readonly serialUntilMs?: number;
}

export const EMPTY_BUCKET: BucketRecord = { counter: createCounter(), claims: [], line: [] };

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
  const { process, nowMs, speculative, creditMs } = by;
  let counter = record === EMPTY_BUCKET ? (by.assumed ?? record.counter) : record.counter;
  const claims: BucketRecord["claims"][number][] = [];
  let othersOut = 0;
  for (const entry of record.claims) {
    const [owner, calls, expiresAtMs] = entry;
    if (owner === process) continue;
    if (expiresAtMs > nowMs) {
      claims.push(entry);
      othersOut += calls;
    } else {
      for (let lost = 0; lost < calls; lost++) counter = update(counter, NO_ANSWER, expiresAtMs);
    }
  }
  for (const { outcome, answeredAtMs, sentAtMs } of by.answers) {
    counter = update(counter, outcome, answeredAtMs, sentAtMs);
  }
  if (by.pause) counter = pause(counter, by.pause.untilMs);
  const serialUntilMs = Math.max(record.serialUntilMs ?? 0, by.pause?.serialUntilMs ?? 0);
  const isSerial = serialUntilMs > nowMs;

  let line = record.line.filter(([, expiresAtMs]) => expiresAtMs > nowMs);
  const place = line.findIndex(([owner]) => owner === process);
  const ahead = place < 0 ? line.length : place;
  const waitFor = (taken: number, inferring: boolean): number => {
    const out = othersOut + by.inFlight + taken;
    return isSerial && out ? Infinity : waitMs(claim(counter, out), nowMs, inferring, creditMs);
  };
  // Having had its own turn, a process leaves room for everyone else in the line.
  const reserved = (granted: number): number => (granted && place >= 0 ? line.length - 1 : ahead);
  let granted = 0;
  let certain = 0;
  while (granted < by.wanted && waitFor(reserved(granted) + granted, speculative) === 0) {
    if (waitFor(granted++, false) === 0) certain++;
  }

  let askInMs = waitFor(reserved(granted) + granted, speculative);
  const sureMs = sureWaitMs(counter, nowMs, speculative) - creditMs;
  if (askInMs === Infinity) askInMs = Math.max(POLL_MS, sureMs);
  // The room that is counted on may come back: a call ahead can be cancelled, or counted twice.
  else askInMs = Math.min(askInMs, Math.max(RECHECK_MS, sureMs));
  if (granted) line = line.filter(([owner]) => owner !== process);
  if (granted < by.wanted) {
    const entry = [process, nowMs + askInMs + LINE_GRACE_MS] as const;
    line = granted || place < 0 ? [...line, entry] : line.with(place, entry);
  }
  if (by.inFlight + granted) claims.push([process, by.inFlight + granted, nowMs + CLAIM_LIFE_MS]);

  const pausedForMs = isSerial ? Math.max(0, counter.pausedUntilMs - nowMs) : 0;
  const neededUntilMs = Math.max(nowMs, fullAtMs(counter), counter.pausedUntilMs, serialUntilMs);
  return {
    record: { counter, claims, line, ...(isSerial && { serialUntilMs }) },
    grant: { granted, certain, waitMs: askInMs, sureWaitMs: sureMs, pausedForMs },
    ttlMs: neededUntilMs - nowMs + LINGER_MS,
  };
}
