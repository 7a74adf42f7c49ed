import { leadersOf, leaveLane } from "./lanes.ts";
import type { Lane, Limiter } from "./state.ts";
import { pauseAhead } from "./pause-ahead.ts";

/** How long a call may have waited, and still hold the calls behind it `briefly`. */
const BRIEFLY_MS = 3_000;

/** Takes calls that have held others back for long enough off the front of a lane. */
export function reviewLane(limiter: Limiter, lane: Lane): void {
  const { nowMs } = limiter;
  const { call, holds } = lane.first!;
  const pause = call.attempt
    ? undefined
    : pauseAhead(limiter, call.identity, call.route, leadersOf(call));
  const leftMs = holds === "briefly" ? call.queuedAtMs + BRIEFLY_MS - nowMs : BRIEFLY_MS;
  const isOver = holds === "briefly" ? (pause?.ms ?? 0) >= leftMs : pause?.kind === "hidden";
  if (isOver) leaveLane(limiter, lane.first!);
  else limiter.deadlines.add(lane, nowMs + leftMs);
}
