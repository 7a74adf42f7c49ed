import { dequeue, enqueue, lowerPatience, patienceOf } from "./gates.ts";
import type { Call, Limiter } from "./state.ts";

/** Puts a new call in its lane by age, and at its gate unless another call is ahead of it. */
export function joinLane(limiter: Limiter, call: Call): void {
  const name = call.route.lane;
  if (name === undefined) return enqueue(limiter, call);
  const lane = call.identity.lanes.get(name);
  if (!lane) {
    call.lane = { first: call, last: call, size: 1, patienceMs: patienceOf(call) };
    call.identity.lanes.set(name, call.lane);
    return enqueue(limiter, call);
  }
  call.lane = lane;
  lane.size++;
  lane.patienceMs = Math.min(lane.patienceMs, patienceOf(call));

  // Only a retry is older than calls already here. It cannot pass one that is out.
  let behind = call.sequence < lane.last.sequence ? lane.first : undefined;
  while (behind && (behind.sentAtMs !== undefined || behind.sequence < call.sequence))
    behind = behind.behind;
  const ahead = behind ? behind.ahead : lane.last;
  call.ahead = ahead;
  call.behind = behind;
  if (behind) behind.ahead = call;
  else lane.last = call;
  if (ahead) {
    ahead.behind = call;
    lowerPatience(lane.first.gate!, lane.patienceMs);
  } else {
    dequeue(limiter, lane.first);
    lane.first = call;
    enqueue(limiter, call);
  }
}

/** Takes a call that is over out of its lane, and lets the next one up. */
export function leaveLane(limiter: Limiter, call: Call): void {
  const { lane, ahead, behind } = call;
  if (!lane) return;
  lane.size--;
  if (ahead) ahead.behind = behind;
  if (behind) behind.ahead = ahead;
  else if (ahead) lane.last = ahead;
  if (ahead) return;
  if (behind) {
    lane.first = behind;
    enqueue(limiter, behind);
  } else {
    call.identity.lanes.delete(call.route.lane!);
  }
}
