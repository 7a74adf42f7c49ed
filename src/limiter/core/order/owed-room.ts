// A bucket's room goes to its calls in order. If a later call took it while an earlier one waited a
// moment for its lane or its retry, the earlier one would wait a whole window.
import { roomAtMs } from "../counters/counter.ts";
import { callBefore } from "../queues/route-queues.ts";
import type { Bucket, Call } from "../state/state.ts";

/** The earlier call may be cancelled, which its bucket does not hear of. */
const RECHECK_MS = 250;

/** How long the bucket's first call must wait for room that is not owed to others. */
export function owedRoomWaitMs({ counter, active }: Bucket, first: Call, nowMs: number): number {
  if (!active || counter.remaining === undefined) return 0;
  const isOwed = (call: Call): boolean =>
    call.state.group === first.state.group &&
    call.route.major === first.route.major &&
    callBefore(call, first);
  const owed = new Set(active.filter((call) => !call.attempt && isOwed(call)));
  for (const call of active) {
    for (let entry = call.lanes; entry; entry = entry.next) {
      let next = entry.behind;
      for (; next && !next.clear && isOwed(next.call); next = next.behind)
        if (owed.add(next.call).size >= (counter.limit ?? 0)) break;
    }
  }
  const atMs = roomAtMs(counter, counter.inFlight + owed.size + 1, first.state.speculative);
  return owed.size > 0 ? Math.min(atMs - nowMs, RECHECK_MS) : 0;
}
