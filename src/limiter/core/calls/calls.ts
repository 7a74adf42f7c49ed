import { isOverBudget } from "../counters/invalid-budget.ts";
import { stopFailing } from "../failures/rescue.ts";
import { joinBehind, leaveLanes } from "../order/lanes.ts";
import type { Refusal } from "../protocol/protocol.ts";
import { expireLater } from "../queues/expiry.ts";
import { leaveJob } from "../queues/jobs.ts";
import { dequeue, enqueue, pausesOn } from "../queues/queues.ts";
import type { Call, Limiter, Merged, Pool } from "../state/state.ts";
import { unschedule } from "../state/timeline.ts";

/** So many replacing edits may be refused before those that they replaced go in their own order. */
const MAX_REFUSALS = 3;

export function poolOf(limiter: Limiter, call: Call): Pool {
  const { maxPending } = call.route.limits ?? limiter.limits;
  let pool = limiter.pools.get(maxPending);
  if (!pool) limiter.pools.set(maxPending, (pool = { maxPending, waiting: 0, longest: undefined }));
  return pool;
}

export function countWaiting(limiter: Limiter, call: Call, change: 1 | -1): void {
  const pool = poolOf(limiter, call);
  limiter.waiting += change;
  call.identity.waiting += change;
  call.job.waiting += change;
  pool.waiting += change;
  if (pool.waiting < pool.maxPending / 2) pool.longest = undefined;
  limiter.byMaxWait?.count(call, change);
  if (limiter.byMaxWait && limiter.waiting === 0) {
    unschedule(limiter.byMaxWait);
    limiter.byMaxWait = undefined;
  }
}

export function isWaiting(limiter: Limiter, call: Call): boolean {
  return !call.attempt && limiter.calls.get(call.ticket) === call;
}

export function waitingCalls(limiter: Limiter): Call[] {
  return [...limiter.calls.values()].filter((call) => !call.attempt);
}

/** Forgets a call. One that was out must have been taken off its bucket first. */
export function finish(limiter: Limiter, call: Call): void {
  limiter.calls.delete(call.ticket);
  if (!call.attempt) {
    dequeue(limiter, call);
    countWaiting(limiter, call, -1);
  }
  if (call.merged?.leader === call) handOver(limiter, call, call.merged);
  leaveLanes(limiter, call);
  leaveJob(call);
  if (--call.state.calls === 0) {
    call.state.recent = undefined;
    stopFailing(limiter, call);
  }
  if (--call.identity.users === 0) expireLater(limiter, call.identity);
}

/**
 * The newest call that still waits for an ended leader goes after all, from that one's place. Going
 * on like that, a stream that had grown too long would send its last good edit after all the bad ones.
 */
function handOver(limiter: Limiter, leader: Call, merged: Merged): void {
  let isUnknown = merged.maybeApplied === leader;
  const unmerges =
    leader.merge!.type === "edit" && !!leader.attempt && ++merged.refusals >= MAX_REFUSALS;
  for (let heir; (heir = merged.members.pop());) {
    if (!isWaiting(limiter, heir)) {
      isUnknown ||= merged.maybeApplied === heir;
    } else if (isUnknown) {
      endMerged(limiter, heir, undefined);
    } else if (unmerges) {
      heir.merge = heir.merged = undefined;
      joinBehind(leader, heir);
    } else {
      merged.leader = heir;
      heir.place = leader.place;
      [heir.lanes, leader.lanes] = [leader.lanes, undefined];
      for (let entry = heir.lanes; entry; entry = entry.next) entry.call = heir;
      return enqueue(limiter, heir);
    }
  }
  if (limiter.merges.get(merged.key!) === merged) limiter.merges.delete(merged.key!);
}

export function endMerged(limiter: Limiter, call: Call, answer: unknown): void {
  limiter.outputs.push({ type: "merged", ticket: call.ticket, answer, owner: call.owner });
  finish(limiter, call);
}

export function reject(limiter: Limiter, call: Call, why: Refusal, waitMs?: number): void {
  const { ticket, owner } = call;
  const retry = waitMs !== undefined && { retryAfterMs: Math.ceil(waitMs) };
  limiter.outputs.push({
    type: "refuse",
    ticket,
    why,
    ...retry,
    ...(owner !== undefined && { owner }),
  });
  finish(limiter, call);
}

/** Rejects a waiting call that is sure to be invalid or to come too late, and says whether it did. */
export function rejectIfHopeless(limiter: Limiter, call: Call): boolean {
  const { nowMs } = limiter;
  if (isOverBudget(limiter, call.route, call.identity.limits.invalidBudget)) {
    reject(limiter, call, "invalid_budget_spent");
    return true;
  }
  for (const { kind, untilMs } of pausesOn(limiter, call.route)) {
    if (untilMs <= nowMs || (kind === "wait" && !call.route.callback)) continue;
    reject(limiter, call, kind === "wait" ? "wait_too_long" : "credential_paused", untilMs - nowMs);
    return true;
  }
  return false;
}
