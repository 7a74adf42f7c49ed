import { bucketOf, findBucket, knownRoute } from "./buckets.ts";
import { sureWaitMs } from "./counter.ts";
import { holdMs, slotWaitMs } from "./global-window.ts";
import { insert, remove } from "./heap.ts";
import type { LimitedRoute } from "./protocol.ts";
import { Bucket, type Call, type Gate, Hold, type Identity, type Limiter, Turn } from "./state.ts";
import { unschedule } from "./timeline.ts";

/** The hold on every route, for an IP that Cloudflare has banned. */
export const EVERY_ROUTE = "";
const MAX_IDLE_TURNS = 512;

const priorityOf = (call: Call): number => call.route.priority || 0;
export const patienceOf = (call: Call): number => call.route.maxWaitMs ?? Infinity;

/** Priority, then age. */
export function callOrder(a: Call, b: Call): number {
  return priorityOf(b) - priorityOf(a) || a.sequence - b.sequence;
}

const callBefore = (a: Call, b: Call): boolean => callOrder(a, b) < 0;
const bucketBefore = (a: Bucket, b: Bucket): boolean => callBefore(a.first!, b.first!);

/** Priority, then the route that was served longest ago, then age. */
function turnBefore(a: Turn, b: Turn): boolean {
  const first = a.first!.first!;
  const second = b.first!.first!;
  return (
    (priorityOf(second) - priorityOf(first) ||
      a.servedAt - b.servedAt ||
      first.sequence - second.sequence) < 0
  );
}

export function sublimitKey(route: LimitedRoute): string {
  return `${route.key}\n${route.sublimit}\n${route.identity}\n${route.major}`;
}

/** The keys of the holds that would park a call on this route. */
export function holdKeys(route: LimitedRoute): string[] {
  const keys = [route.key];
  if (route.sublimit !== undefined) keys.push(sublimitKey(route));
  if (route.global) keys.push(EVERY_ROUTE);
  return keys;
}

/** The hold that parks calls on this route, if one does. */
export function holdOn(limiter: Limiter, route: LimitedRoute): Hold | undefined {
  if (!limiter.holds.size) return undefined;
  let longest: Hold | undefined;
  for (const key of holdKeys(route)) {
    const hold = limiter.holds.get(key);
    if (hold && hold.untilMs > (longest?.untilMs ?? limiter.nowMs)) longest = hold;
  }
  return longest;
}

/** A hold never shortens. */
export function holdUntil(limiter: Limiter, key: string, untilMs: number): Hold {
  const hold = limiter.holds.get(key) ?? new Hold(key, untilMs);
  limiter.holds.set(key, hold);
  hold.untilMs = Math.max(hold.untilMs, untilMs);
  touch(limiter, hold);
  return hold;
}

/** Takes a gate off every heap, so that it may change, and has the step look at it again. */
export function touch(limiter: Limiter, gate: Gate): void {
  if (gate.touched) return;
  gate.touched = true;
  limiter.touchedGates.push(gate);
  unschedule(gate);
  if (gate instanceof Bucket && gate.turn) leaveTurn(limiter, gate, gate.turn);
}

export function touchIdentity(limiter: Limiter, identity: Identity): void {
  if (identity.touched) return;
  identity.touched = true;
  limiter.touchedIdentities.push(identity);
}

export function enqueue(limiter: Limiter, call: Call, gate?: Gate): void {
  const { route } = call;
  gate ??=
    holdOn(limiter, route) ??
    bucketOf(limiter, knownRoute(limiter, route), call.identity, route.major);
  touch(limiter, gate);
  call.gate = gate;
  gate.first = insert(gate.first, call, callBefore);
  gate.size++;
  lowerPatience(gate, call.lane?.patienceMs ?? patienceOf(call));
}

export function lowerPatience(gate: Gate, patienceMs: number): void {
  if (patienceMs < (gate.patienceMs ?? Infinity)) gate.patienceMs = patienceMs;
}

export function dequeue(limiter: Limiter, call: Call): void {
  const { gate } = call;
  if (!gate) return;
  touch(limiter, gate);
  gate.first = remove(gate.first, call, callBefore);
  gate.size--;
  call.gate = undefined;
}

/** Lines a bucket up for a global slot. */
export function joinTurn(limiter: Limiter, bucket: Bucket): void {
  const { identity } = bucket;
  const { key } = bucket.first!.route;
  let turn = identity.turns.get(key);
  if (!turn) identity.turns.set(key, (turn = new Turn(key)));
  if (turn.first) identity.nextTurn = remove(identity.nextTurn, turn, turnBefore);
  turn.first = insert(turn.first, bucket, bucketBefore);
  turn.size++;
  bucket.turn = turn;
  identity.nextTurn = insert(identity.nextTurn, turn, turnBefore);
  touchIdentity(limiter, identity);
}

function leaveTurn(limiter: Limiter, bucket: Bucket, turn: Turn): void {
  const { identity } = bucket;
  identity.nextTurn = remove(identity.nextTurn, turn, turnBefore);
  turn.first = remove(turn.first, bucket, bucketBefore);
  turn.size--;
  bucket.turn = undefined;
  if (turn.first) identity.nextTurn = insert(identity.nextTurn, turn, turnBefore);
  else if (identity.turns.size > MAX_IDLE_TURNS) identity.turns.delete(turn.key);
  touchIdentity(limiter, identity);
}

/** Sends a route to the back of the line. */
export function endTurn(limiter: Limiter, identity: Identity, turn: Turn): void {
  identity.nextTurn = remove(identity.nextTurn, turn, turnBefore);
  turn.servedAt = ++limiter.sequence;
  identity.nextTurn = insert(identity.nextTurn, turn, turnBefore);
}

/** How long until the identity has a global slot: Infinity while that takes an answer first. */
export function globalWaitMs(limiter: Limiter, identity: Identity): number {
  const { nowMs } = limiter;
  const perSecond = identity.share ?? identity.limits.globalPerSecond;
  const slotMs = slotWaitMs(identity.window, nowMs + limiter.roundTrips.creditMs(nowMs), perSecond);
  return Math.max(slotMs, identity.frozenUntilMs - nowMs);
}

/** The rate-limit pause that calls of this identity are sure to sit through. */
export function identityPauseMs(limiter: Limiter, identity: Identity, global: boolean): number {
  const frozenMs = identity.frozenUntilMs - limiter.nowMs;
  // A store's share can grow at any moment.
  if (!global || identity.share !== undefined) return frozenMs;
  const waitMs = globalWaitMs(limiter, identity);
  return waitMs < Infinity ? waitMs : Math.max(frozenMs, holdMs(identity.limits.globalPerSecond));
}

/** The rate-limit pause that the first call at this gate is sure to sit through. */
export function gatePauseMs(limiter: Limiter, gate: Gate, route: LimitedRoute): number {
  if (gate instanceof Hold) return gate.key === undefined ? 0 : gate.untilMs - limiter.nowMs;
  return sureWaitMs(gate.counter, limiter.nowMs, knownRoute(limiter, route).early);
}

/** The longest pause that a new call is sure to meet, wherever it comes from. */
export function pauseAheadMs(limiter: Limiter, identity: Identity, route: LimitedRoute): number {
  const group =
    limiter.routes.get(route.key)?.group ?? limiter.groups.get(route.family ?? route.key);
  const own = holdOn(limiter, route) ?? (group && findBucket(group, identity, route.major));
  const leader = route.lane === undefined ? undefined : identity.lanes.get(route.lane)?.first;
  const leaderWaits = leader?.gate && leader.sentAtMs === undefined;
  return Math.max(
    0,
    identityPauseMs(limiter, identity, route.global),
    own ? gatePauseMs(limiter, own, route) : 0,
    leaderWaits ? gatePauseMs(limiter, leader.gate!, leader.route) : 0,
  );
}
