import type { LaneUse, LimitedRoute } from "../protocol/protocol.ts";
import { lentPlace } from "../queues/jobs.ts";
import { dequeue, enqueue } from "../queues/queues.ts";
import { Call, type Identity, Lane, type LaneEntry, type Limiter } from "../state/state.ts";
import { unschedule } from "../state/timeline.ts";

/** Puts a new call in its lanes, and in its queue unless one of them holds it back. */
export function joinLanes(limiter: Limiter, call: Call): void {
  const { route, identity } = call;
  const isAlone = route.lane !== undefined && !route.moreLanes && !identity.lanes.has(route.lane);
  if (isAlone) identity.lanes.set(route.lane, call);
  else for (const use of laneUses(route)) join(limiter, call, use);
  if (isClear(call)) enqueue(limiter, call);
  else lendRank(limiter, call);
}

/** Puts a call right behind one that is out, in all of that one's lanes. */
export function joinBehind(leader: Call, call: Call): void {
  for (let ahead = leader.lanes; ahead; ahead = ahead.next) {
    const { lane, shared, behind } = ahead;
    call.lanes = { ...ahead, call, clear: shared, ahead, next: call.lanes };
    link(lane, ahead, call.lanes);
    link(lane, call.lanes, behind);
    lane.size++;
  }
}

/** Takes a call out of its lanes, and lets those up that waited for it. */
export function leaveLanes(limiter: Limiter, call: Call): void {
  const { route, identity } = call;
  if (identity.lanes.get(route.lane!) === call) identity.lanes.delete(route.lane!);
  while (call.lanes) leaveLane(limiter, call.lanes);
}

export function leaveLane(limiter: Limiter, entry: LaneEntry): void {
  const { call, lane, ahead, behind } = entry;
  let previous = call.lanes!;
  while (previous !== entry && previous.next !== entry) previous = previous.next!;
  if (previous === entry) call.lanes = entry.next;
  else previous.next = entry.next;
  link(lane, ahead, behind);
  if (--lane.size === 0)
    (limiter.lanes.get(lane.name) === lane ? limiter : call.identity).lanes.delete(lane.name);
  for (let next = behind; next && !next.clear && mayGo(next); next = next.behind) {
    next.clear = true;
    if (isClear(next.call)) enqueue(limiter, next.call);
  }
  watchLane(limiter, lane);
}

/** Has the step see whether the lane's first call should still hold the others back. */
function watchLane(limiter: Limiter, lane: Lane): void {
  if (lane.first?.holds && !lane.last!.clear) limiter.deadlines.add(lane, limiter.nowMs);
  else unschedule(lane);
}

export function watchLanes(limiter: Limiter, call: Call): void {
  for (let entry = call.lanes; entry; entry = entry.next) watchLane(limiter, entry.lane);
}

/** The calls at the front of the lanes that hold this call back, for however long they must wait. */
export function leadersOf(call: Call): Call[] {
  const leaders = [];
  for (let entry = call.lanes; entry; entry = entry.next)
    if (!entry.clear && !entry.lane.first!.holds) leaders.push(entry.lane.first!.call);
  return leaders;
}

export function laneSize(identity: Identity, name: string | undefined): number {
  const lane = identity.lanes.get(name!);
  return lane instanceof Call ? 1 : (lane?.size ?? 0);
}

export function laneUses({ lane, moreLanes = [] }: LimitedRoute): readonly LaneUse[] {
  return lane === undefined ? moreLanes : [{ name: lane }, ...moreLanes];
}

function isClear(call: Call): boolean {
  let entry = call.lanes;
  while (entry?.clear) entry = entry.next;
  return !entry;
}

function mayGo({ ahead, shared }: LaneEntry): boolean {
  return !ahead || (shared && ahead.shared && ahead.clear);
}

function link(lane: Lane, ahead: LaneEntry | undefined, behind: LaneEntry | undefined): void {
  if (ahead) ahead.behind = behind;
  else lane.first = behind;
  if (behind) behind.ahead = ahead;
  else lane.last = ahead;
}

function join(
  limiter: Limiter,
  call: Call,
  { name, shared = false, everyIdentity, holds }: LaneUse,
): void {
  const { lanes } = everyIdentity ? limiter : call.identity;
  let lane = lanes.get(name);
  if (!lane || lane instanceof Call) {
    const alone = lane;
    lanes.set(name, (lane = new Lane(name)));
    if (alone) join(limiter, alone, { name });
  }
  // A call that is in one lane twice would wait for itself.
  if (lane.last?.call === call) return;
  const behind = call.route.moreLanes ? undefined : firstYounger(lane, call);
  const ahead = behind ? behind.ahead : lane.last;
  const entry: LaneEntry = {
    call,
    lane,
    shared,
    holds,
    clear: false,
    ahead,
    behind,
    next: call.lanes,
  };
  link(lane, ahead, entry);
  link(lane, entry, behind);
  entry.clear = mayGo(entry);
  call.lanes = entry;
  lane.size++;
  if (behind?.clear) {
    behind.clear = false;
    dequeue(limiter, behind.call);
  }
  watchLane(limiter, lane);
}

/** Only a retry is older than calls already in a lane. It cannot pass one that may be out. */
function firstYounger(lane: Lane, call: Call): LaneEntry | undefined {
  if (!lane.last || lane.last.call.sequence < call.sequence) return undefined;
  const stays = (entry: LaneEntry): boolean =>
    !!entry.call.attempt || (entry.clear && entry.shared) || entry.call.sequence < call.sequence;
  let entry = lane.first;
  while (entry && stays(entry)) entry = entry.behind;
  return entry;
}

/** Whatever a call waits for gets its priority and its place, so that it waits no longer than it must. */
function lendRank(limiter: Limiter, newcomer: Call): void {
  const followers = [newcomer];
  for (const follower of followers) {
    for (let entry = follower.lanes; entry; entry = entry.next) {
      if (entry.clear) continue;
      // Calls that share a lane do not wait for each other, so each must be lent to.
      let { ahead } = entry;
      do {
        if (lend(limiter, follower, ahead!.call)) followers.push(ahead!.call);
      } while (!entry.shared && ahead!.shared && (ahead = ahead!.ahead)?.shared);
    }
  }
}

/** False if the leader ranked as high already. */
export function lend(limiter: Limiter, follower: Call, leader: Call): boolean {
  const priority = Math.max(leader.priority, follower.priority);
  const place = Math.min(leader.place, lentPlace(follower, leader));
  const bulk = leader.bulk && follower.bulk;
  if (priority === leader.priority && place === leader.place && bulk === leader.bulk) return false;
  const queue = leader.attempt ? undefined : leader.queue;
  if (queue) dequeue(limiter, leader);
  Object.assign(leader, { priority, place, bulk });
  if (queue) enqueue(limiter, leader, queue);
  return true;
}
