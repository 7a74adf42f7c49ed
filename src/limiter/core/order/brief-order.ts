import { pauseKey } from "../protocol/pause-scopes.ts";
import { pauseAhead } from "../queues/pause-ahead.ts";
import type { Call, Lane, Limiter } from "../state/state.ts";
import { leadersOf, leaveLane } from "./lanes.ts";

/** How long a call may have waited, and still hold the calls behind it `briefly`. */
const BRIEFLY_MS = 3_000;

/** Takes calls that have held others back for long enough off the front of a lane. */
export function reviewLane(limiter: Limiter, lane: Lane): void {
  const { nowMs } = limiter;
  const { call, holds } = lane.first!;
  const { attempt, identity, route, queuedAtMs } = call;
  const leaders = leadersOf(call);
  const leftMs = holds === "briefly" ? queuedAtMs + BRIEFLY_MS - nowMs : BRIEFLY_MS;
  const isParked = (it: Call): boolean =>
    !it.attempt && (limiter.pauses.get(pauseKey("resource", it.route)!)?.untilMs ?? 0) > nowMs;
  const isOver =
    holds === "briefly"
      ? (attempt ? 0 : pauseAhead(limiter, identity, route, leaders).ms) >= leftMs
      : [call, ...leaders].some(isParked);
  if (isOver) leaveLane(limiter, lane.first!);
  else limiter.deadlines.add(lane, nowMs + leftMs);
}
