import {
  type InvalidLog,
  INVALID_WINDOW_MS,
  recordInvalid,
} from "../limiter/core/counters/invalid-budget.ts";
import { CREDENTIAL_PAUSE_MS } from "../limiter/core/state/store-protocol.ts";
import { endedName, endsAtSuccess, isNarrow } from "./pause-names.ts";

/** Instants are on Redis's clock. */
export interface PauseRecord {
  readonly invalid: InvalidLog;
  /** When each pause ends, by name. */
  readonly bars: Readonly<Record<string, number>>;
  /** Bad answers that are not yet enough for the pause of that name. */
  readonly evidence?: readonly (readonly [name: string, subject: string, atMs: number])[];
}

export const NO_PAUSES: PauseRecord = { invalid: [], bars: {} };

/** Every process reads the whole record, so it stays small. */
const MOST = { pauses: 512, evidence: 64 };
/** A bad answer counts for this long, if no success comes. */
export const EVIDENCE_MS = 60_000;
/** A success this shortly before a token's pause may have been the later of the two at Discord. */
const SAME_TIME_MS = 50;

export interface NewEvidence {
  readonly name: string;
  readonly subject: string;
  readonly atMs: number;
  readonly needed: number;
  readonly forMs: number;
}

/** Whether a call that the pause of this name would cover has succeeded since that instant. */
export type SucceededSince = (name: string, atMs: number) => boolean;

/** All that one process has to add. */
export interface PauseUpdate {
  readonly nowMs: number;
  readonly invalidRequests: number;
  readonly pauses: readonly (readonly [name: string, untilMs: number])[];
  readonly evidence: readonly NewEvidence[];
  readonly succeededSince: SucceededSince;
}

export function isEnded(name: string, untilMs: number, succeededSince: SucceededSince): boolean {
  return endsAtSuccess(name) && succeededSince(name, untilMs - CREDENTIAL_PAUSE_MS - SAME_TIME_MS);
}

/** Whether the record holds anything that these successes speak against. */
export function isOutdated(record: PauseRecord, succeededSince: SucceededSince): boolean {
  return (
    Object.entries(record.bars).some(([name, untilMs]) => isEnded(name, untilMs, succeededSince)) ||
    !!record.evidence?.some(([name, , atMs]) => succeededSince(name, atMs))
  );
}

/** Undefined when there is nothing to change. */
export function updatePauses(
  record: PauseRecord,
  update: PauseUpdate,
): { value: PauseRecord; ttlMs: number } | undefined {
  const { nowMs, invalidRequests, succeededSince } = update;
  const hasNews = invalidRequests || update.pauses.length || update.evidence.length;
  const hasExpired = Object.values(record.bars).some((untilMs) => untilMs <= nowMs);
  if (!hasNews && !hasExpired && !isOutdated(record, succeededSince)) return undefined;

  const pauses = new Map(Object.entries(record.bars));
  let evidence = (record.evidence ?? []).filter(([, , atMs]) => atMs + EVIDENCE_MS > nowMs);
  function start(name: string, untilMs: number): void {
    pauses.set(name, Math.max(untilMs, pauses.get(name) ?? 0));
    pauses.delete(endedName(name));
    evidence = evidence.filter(([other]) => other !== name);
  }
  function dropOutdatedEvidence(): void {
    const outdated = evidence.filter(([name, , atMs]) => succeededSince(name, atMs));
    for (const [name, , atMs] of outdated) pauses.set(endedName(name), atMs + EVIDENCE_MS);
    evidence = evidence.filter((entry) => !outdated.includes(entry));
  }

  dropOutdatedEvidence();
  for (const { name, subject, atMs, needed, forMs } of update.evidence) {
    pauses.delete(endedName(name));
    evidence = evidence.filter(([other, about]) => other !== name || about !== subject);
    evidence.push([name, subject, atMs]);
    if (evidence.filter(([other]) => other === name).length >= needed) start(name, atMs + forMs);
  }
  for (const [name, untilMs] of update.pauses) start(name, untilMs);
  for (const [name, untilMs] of [...pauses].filter((bar) => isEnded(...bar, succeededSince))) {
    pauses.delete(name);
    pauses.set(endedName(name), untilMs);
  }

  const kept = worthKeeping(pauses, nowMs);
  const invalid = invalidRequests
    ? recordInvalid(record.invalid, nowMs, invalidRequests)
    : record.invalid;
  return {
    value: { invalid, bars: Object.fromEntries(kept), evidence: evidence.slice(-MOST.evidence) },
    ttlMs: Math.max(INVALID_WINDOW_MS, ...kept.map(([, untilMs]) => untilMs - nowMs)),
  };
}

/** Past the limit, narrow pauses go before wide ones, and short ones before long. */
export function worthKeeping(pauses: Map<string, number>, nowMs: number): [string, number][] {
  const running = [...pauses].filter(([, untilMs]) => untilMs > nowMs).sort((a, b) => a[1] - b[1]);
  return [
    ...running.filter(([name]) => isNarrow(name)),
    ...running.filter(([name]) => !isNarrow(name)),
  ].slice(-MOST.pauses);
}
