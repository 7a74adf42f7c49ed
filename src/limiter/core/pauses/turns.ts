// How each kind of pause lets its calls go.
import { rejectIfHopeless } from "../calls/calls.ts";
import { meetWait, waitsFirst } from "../calls/max-wait.ts";
import { maxOutageOf } from "../failures/rescue.ts";
import { expireLater } from "../queues/expiry.ts";
import { pauseAhead } from "../queues/pause-ahead.ts";
import { requeue } from "../queues/queues.ts";
import type { Call, Limiter, Pause } from "../state/state.ts";
import { NO_WAIT_MS } from "../state/timeline.ts";

/** A call chosen as a probe may have to wait at its bucket, so another is chosen this much later. */
const NEXT_CANDIDATE_MS = 100;
/** If it is sure to wait longer than this, another is chosen at once. */
const MAX_CANDIDATE_WAIT_MS = 2_000;
/** The longest that a kept or braked call waits for the one before it. */
const LONGEST_GAP_MS = 2_000;

export function reviewPause(limiter: Limiter, pause: Pause): void {
  const { nowMs } = limiter;
  pause.dirty = true;
  if (pause.untilMs - nowMs < NO_WAIT_MS) pause.untilMs = Math.min(pause.untilMs, nowMs);
  while (pause.first) {
    const call = pause.first;
    if (pause.ended) requeue(limiter, call);
    else if (rejectIfHopeless(limiter, call)) continue;
    else if (nextTurnAtMs(pause) <= nowMs) giveTurn(limiter, pause, call);
    else if (waitsFirst(limiter, call)) break;
  }
  pause.dirty = false;

  let atMs = nextTurnAtMs(pause);
  if (pause.first && pause.kind === "rescue") {
    meetWait(limiter, nowMs - pause.sinceMs);
    const overdueAtMs = pause.sinceMs + maxOutageOf(pause.first);
    if (overdueAtMs > nowMs) atMs = Math.min(atMs, overdueAtMs);
  }
  if (atMs === Infinity) return;
  if (pause.first) limiter.deadlines.add(pause, atMs);
  else if ("key" in pause && !pause.ended) expireLater(limiter, pause);
}

function nextTurnAtMs(pause: Pause): number {
  if (pause.kind !== "wait" && pause.kind !== "refusal") return pause.untilMs;
  return pause.probe ? Infinity : Math.max(pause.untilMs, pause.nextCandidateAtMs);
}

/** Lets one call go on to its bucket. */
function giveTurn(limiter: Limiter, pause: Pause, call: Call): void {
  const { nowMs } = limiter;
  switch (pause.kind) {
    case "backoff":
      return requeue(limiter, call);
    case "rescue":
      // One that is overdue stays, to be given up with the calls behind it. The next gets its turn.
      pause.untilMs = nowMs + 1;
      if (pause.sinceMs + maxOutageOf(call) <= nowMs) return;
      pause.untilMs = nowMs + LONGEST_GAP_MS;
      break;
    case "brake":
      pause.gapMs = Math.min(2 * pause.gapMs, LONGEST_GAP_MS);
      pause.untilMs = nowMs + pause.gapMs;
      break;
    default:
      // It becomes the probe when it is sent.
      if (pauseAhead(limiter, call.identity, call.route, []).ms <= MAX_CANDIDATE_WAIT_MS)
        pause.nextCandidateAtMs = nowMs + NEXT_CANDIDATE_MS;
  }
  call.chosen = pause.kind;
  requeue(limiter, call);
}
