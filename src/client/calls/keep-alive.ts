import { MAX_TIMER_MS } from "../../limiter/timers.ts";

// A request that runs on after an abort does not hold the process open. But any call of the process
// may be waiting for its answer, with no timer or socket of its own, and must not be dropped.
let awaited = 0;
let unreferenced = 0;
let timer: ReturnType<typeof setInterval> | undefined;

/** A call has begun, or its caller has stopped waiting for it. */
export function countAwaited(change: 1 | -1): void {
  awaited += change;
  if (unreferenced > 0) update();
}

/** A request has stopped holding the process open, or such a request has ended. */
export function countUnreferenced(change: 1 | -1): void {
  unreferenced += change;
  update();
}

function update(): void {
  if (awaited > 0 && unreferenced > 0) timer ??= setInterval(() => {}, MAX_TIMER_MS);
  else {
    clearInterval(timer);
    timer = undefined;
  }
}
