import { holdMs, occupied, slotCount } from "../counters/global-window.ts";
import type { Call, Group, Identity, Job, Limiter } from "../state/state.ts";

/**
 * Jobs take turns by place, as in fair queueing. A large job's calls stand `SPACING` apart, and other
 * calls one apart, just behind the call last sent. So a reply goes next, yet a flood of replies
 * still leaves a job one call in five. Small jobs go in the order of their calls, since one that
 * was passed in a full bucket would wait a whole window longer than with discord.js.
 */
const SPACING = 4;
/** A job's calls past this many are bulk. */
const SMALL_JOB = 10;
/** A job is spread out for this long after another job's call. */
export const OTHER_TRAFFIC_MS = 10_000;
/** A job that grew this recently may still be growing. */
const GROWING_MS = 1;
/** Sends are a little further apart than the limit demands, so that a slot is usually free. */
const SLACK = 1.03;
/** After a late timer, the job may catch up by this much. */
const CATCH_UP_MS = 20;

export function jobOf(group: Group, id: Job["id"] = 0): Job {
  let job = group.jobs.get(id);
  if (!job) {
    job = { id, group, size: 0, open: 0, waiting: 0, firstPlace: 0, lastPlace: 0, grewAtMs: 0 };
    group.jobs.set(id, job);
  }
  return job;
}

export function joinJob(call: Call, nowMs: number): void {
  const { job } = call;
  const { group } = job;
  // A backlog on one message is a job with its lane's name, and takes turns at any size.
  const isSmall = job.size < (typeof job.id === "string" ? 1 : SMALL_JOB);
  const afterOthers = isSmall ? group.lastSmallPlace + 1 : job.lastPlace + SPACING;
  call.place = job.lastPlace = Math.max(afterOthers, group.servedPlace + 1);
  if (job.size === 0) job.firstPlace = call.place;
  if (isSmall) group.lastSmallPlace = call.place;
  // It has turned out to be large, so later jobs do not wait for its first calls either.
  else if (job.size === SMALL_JOB && typeof job.id !== "string")
    group.lastSmallPlace = job.firstPlace;
  call.bulk = job.size++ >= SMALL_JOB;
  job.open++;
  job.grewAtMs = nowMs;
}

export function leaveJob({ job }: Call): void {
  if (--job.open === 0) job.group.jobs.delete(job.id);
}

/** The place in `leader`'s queue that is as near the front as `follower`'s is in its own. */
export function lentPlace(follower: Call, leader: Call): number {
  const ahead = Math.max(1, follower.place - follower.job.group.servedPlace);
  return leader.job.group.servedPlace + ahead;
}

export function recordSend(limiter: Limiter, { job, place, bulk, identity, route }: Call): void {
  const { nowMs } = limiter;
  const { pace } = identity;
  job.group.servedPlace = Math.max(job.group.servedPlace, place);
  if (!route.global) return;
  if (pace.job !== job.id) pace.otherAtMs = pace.jobAtMs;
  pace.job = job.id;
  pace.jobAtMs = nowMs;
  const perSecond = perSecondOf(identity);
  const slotMs = holdMs(perSecond) + Math.max(0, pace.tripMs - limiter.roundTrips.creditMs(nowMs));
  // Other processes draw on a reserve outside this one's share.
  const slack = pace.forOtherProcesses && nowMs - pace.otherAtMs > OTHER_TRAFFIC_MS ? 1 : SLACK;
  const gapMs = (slack * slotMs) / Math.max(1, slotCount(perSecond));
  pace.nextAtMs = Math.min(Math.max(pace.nextAtMs, nowMs - CATCH_UP_MS) + gapMs, nowMs + slotMs);
  if (bulk) pace.bulkByMs = nowMs + (SPACING + 1) * gapMs;
}

export function recordTrip({ pace }: Identity, tripMs: number): void {
  pace.tripMs += (Math.min(tripMs, 1_000) - pace.tripMs) / (pace.tripMs ? 16 : 1);
}

/**
 * How long a bulk call holds off. A job that took every global slot at once would leave none for
 * a second, so beside other traffic its sends are spread evenly. Alone, or if it fits, it bursts.
 */
export function pacingWaitMs({ nowMs }: Limiter, { identity, job }: Call): number {
  const { pace, window } = identity;
  const otherAtMs = pace.job === job.id ? pace.otherAtMs : pace.jobAtMs;
  const waitMs = Math.min(pace.nextAtMs, pace.bulkByMs) - nowMs;
  const isAlone = !pace.forOtherProcesses && nowMs - otherAtMs > OTHER_TRAFFIC_MS;
  if (waitMs <= 0 || isAlone) return 0;
  const perSecond = perSecondOf(identity);
  if (occupied(window, nowMs, perSecond) + job.waiting > slotCount(perSecond)) return waitMs;
  return Math.max(0, Math.min(waitMs, job.grewAtMs + GROWING_MS - nowMs));
}

/** Calls that were sent on a small share must not hold a job back for as long on a larger one. */
export function setShare({ nowMs }: Limiter, identity: Identity, perSecond: number): void {
  const { pace } = identity;
  const ratio = perSecondOf(identity) / perSecond;
  if (ratio < 1 && pace.nextAtMs > nowMs) pace.nextAtMs = nowMs + (pace.nextAtMs - nowMs) * ratio;
  identity.share = perSecond;
}

export function perSecondOf(identity: Identity): number {
  return identity.share ?? identity.limits.globalPerSecond;
}
