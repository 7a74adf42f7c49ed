// Each write that cannot be repeated is lost if it is sent into an outage, so they slow down.
import { brakeKeysOf, markDirty } from "../queues/queues.ts";
import { Brake, type Call, type Limiter } from "../state/state.ts";

/** `failed`: Discord may have had the request, and gave no good answer. */
export function recordForBrake(limiter: Limiter, call: Call, failed: boolean): void {
  const { brakes, nowMs } = limiter;
  if (failed ? call.route.repeatable !== false : brakes.size === 0) return;
  for (const key of brakeKeysOf(call)) {
    const brake = failed ? brakes.getOrInsert(key, new Brake(key, nowMs)) : brakes.get(key);
    if (!brake) continue;
    markDirty(limiter, brake);
    if (!failed) {
      brake.ended = true;
      brakes.delete(key);
    } else if (brake.failuresLeft > 0) {
      brake.failuresLeft--;
      brake.untilMs = nowMs + brake.gapMs;
    }
  }
}
