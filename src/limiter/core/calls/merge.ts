// Calls that one request can serve. The others wait in its `Merged`, and share its answer.
import { roomAtMs } from "../counters/counter.ts";
import { leaveLanes, lend } from "../order/lanes.ts";
import { dequeue, enqueue, markDirty } from "../queues/queues.ts";
import { Backoff, type Bucket, type Call, type Limiter, Merged } from "../state/state.ts";
import { endMerged, finish, isWaiting } from "./calls.ts";

/** How long a read waits for an identical one that is out, so that more may join it. */
const GATHER_MS = 1_000;

/** Has a new read join an identical one that has never left, or else lead those that follow. */
export function joinRead(limiter: Limiter, call: Call, key: string): void {
  const earlier = limiter.merges.get(key);
  if (earlier && !earlier.hasLeft) {
    lend(limiter, call, earlier.leader);
    (call.merged = earlier).members.push(call);
    return;
  }
  limiter.merges.set(key, (call.merged = new Merged(call, key)));
  const out = earlier?.leader.attempt;
  if (out) earlier.next = new Backoff(out.sentAtMs, GATHER_MS);
  enqueue(limiter, call, out && earlier.next);
}

/** A post, or newer typing, makes earlier typing in its channel useless. */
export function replaceTyping(limiter: Limiter, call: Call, isTyping: boolean): void {
  if (!isTyping && limiter.merges.size === 0) return;
  const key = `typing ${call.route.identity} ${call.route.major}`;
  const earlier = limiter.merges.get(key);
  if (earlier) earlier.isUseless = true;
  if (earlier && !earlier.leader.attempt) endMerged(limiter, earlier.leader, undefined);
  if (isTyping) limiter.merges.set(key, (call.merged = new Merged(call, key)));
}

/** An attempt has ended. Returns whether that is the end of its call, whatever its caller asked. */
export function afterAttempt(limiter: Limiter, call: Call, answer: unknown): boolean {
  const { next, members, isUseless } = call.merged!;
  if (next) {
    next.ended = true;
    markDirty(limiter, next);
  }
  if (answer !== undefined) {
    for (const member of members)
      if (isWaiting(limiter, member)) endMerged(limiter, member, answer);
    finish(limiter, call);
  } else if (isUseless) {
    endMerged(limiter, call, undefined);
  }
  return answer !== undefined || isUseless;
}

/** It is an edit's turn. If a limit holds edits back, the last one that replaces it takes that turn. */
export function replaceEdit(limiter: Limiter, bucket: Bucket, first: Call): boolean {
  let later = successorOf(first);
  if (!later || !(first.wasHeld || lacksRoomForAll(limiter, bucket, first))) return false;
  const merged = (first.merged ??= new Merged(first, undefined));
  for (; later; later = successorOf(later)) {
    const earlier = merged.leader;
    const { job } = later;
    // Its job's later calls must not queue behind the places that the replaced ones had.
    if (job.lastPlace === later.place) job.lastPlace = Math.min(later.place, earlier.place);
    later.place = Math.min(later.place, earlier.place);
    later.priority = Math.max(later.priority, earlier.priority);
    later.bulk &&= earlier.bulk;
    later.chosen = earlier.chosen;
    later.wasHeld = true;
    later.merged = merged;
    merged.leader = later;
    merged.members.push(earlier);
    dequeue(limiter, earlier);
    leaveLanes(limiter, earlier);
  }
  return true;
}

/** The next write in the edit's lanes, if that waits for nothing else and replaces it. */
function successorOf(edit: Call): Call | undefined {
  let later: Call | undefined;
  for (let entry = edit.lanes; entry; entry = entry.next)
    if (!entry.shared) later ??= entry.behind?.call;
  if (later?.merge?.type !== "edit") return undefined;
  for (let entry = later.lanes; entry; entry = entry.next)
    if (!entry.clear && entry.ahead!.call !== edit) return undefined;
  return later.merge.replaces(edit.merge!) ? later : undefined;
}

function lacksRoomForAll({ nowMs }: Limiter, { counter }: Bucket, first: Call): boolean {
  const { unmetered, speculative } = first.state;
  if (unmetered || counter.remaining === undefined) return false;
  let calls = counter.inFlight + 1;
  for (let edit = successorOf(first); edit; edit = successorOf(edit))
    if (roomAtMs(counter, ++calls, speculative) > nowMs) return true;
  return false;
}
