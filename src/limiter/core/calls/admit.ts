import { joinLanes, laneUses } from "../order/lanes.ts";
import type { Submit } from "../protocol/protocol.ts";
import { identityOf, routeStateOf } from "../queues/buckets.ts";
import { jobOf, joinJob } from "../queues/jobs.ts";
import { enqueue } from "../queues/queues.ts";
import { Backoff, Call, type Limiter } from "../state/state.ts";
import { unschedule } from "../state/timeline.ts";
import { countWaiting, rejectIfHopeless } from "./calls.ts";
import { enforceMaxWait } from "./max-wait.ts";
import { joinRead, replaceTyping } from "./merge.ts";

/** Makes a retry older than any first attempt, and keeps retries in their own order. */
const RETRY_HEAD_START = 2 ** 50;

export function admit(limiter: Limiter, input: Submit): void {
  const { ticket, route, merge } = input;
  if (limiter.calls.has(ticket)) {
    limiter.outputs.push({ type: "refuse", ticket, why: "duplicate_ticket" });
    return;
  }
  const identity = identityOf(limiter, route.identity);
  if (identity.users++ === 0) unschedule(identity);
  identity.limits = route.limits ?? limiter.limits;
  const state = routeStateOf(limiter, route);
  state.calls++;
  const lane = route.takesTurns ? laneUses(route)[0]?.name : undefined;
  const job = jobOf(state.group, lane !== undefined && identity.lanes.has(lane) ? lane : input.job);
  const call = new Call(limiter, input, { state, identity, job });
  joinJob(call, limiter.nowMs);
  if (input.type === "retry") {
    call.sequence -= RETRY_HEAD_START;
    call.place = 0;
  }
  limiter.calls.set(ticket, call);
  countWaiting(limiter, call, 1);
  if (merge?.type === "read") joinRead(limiter, call, merge.key);
  else joinLanes(limiter, call);
  if (rejectIfHopeless(limiter, call) || enforceMaxWait(limiter, call) === undefined) return;
  if (merge?.type === "typing" || merge?.type === "post")
    replaceTyping(limiter, call, merge.type === "typing");
}

/** Has a call that was out wait again, in its old place. */
export function waitAgain(limiter: Limiter, call: Call, backoffMs: number, kept = false): void {
  call.attempt = undefined;
  countWaiting(limiter, call, 1);
  if (kept) call.keptAt = ++limiter.sequence;
  const backoff = backoffMs > 0 ? new Backoff(limiter.nowMs, backoffMs) : undefined;
  enqueue(limiter, call, kept ? call.state.rescue : backoff);
  if (!rejectIfHopeless(limiter, call)) enforceMaxWait(limiter, call);
}
