/** A longer delay overflows `setTimeout`, which then fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;
const SWEEP_MS = 1_000;

const { process: given } = globalThis as {
  process?: { versions?: { node?: string }; nextTick?(task: () => void): void };
};
/** The edge runtime of Next.js has a `process` with no `versions`, whose functions all throw. */
const host = given?.versions?.node ? given : undefined;

/** Asks for a tick in so long, or for none. `hasIdleState`: some time, to free what has expired. */
export type Wake = (inMs: number | undefined, hasIdleState: boolean) => void;

/** One timer, which holds the process open and so runs only while a call waits for it. */
export function wakeByTimer(tick: () => void): Wake {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let timerAtMs = Infinity;
  let isSweeping = false;

  function onTimer(): void {
    timer = undefined;
    timerAtMs = Infinity;
    tick();
  }

  function onSweep(): void {
    isSweeping = false;
    tick();
  }

  return (inMs, hasIdleState) => {
    const atMs = inMs === undefined ? Infinity : performance.now() + inMs;
    // One that fires early only costs a tick.
    if (atMs < timerAtMs - 1 || (inMs === undefined && timer !== undefined)) {
      clearTimeout(timer);
      timerAtMs = atMs;
      timer = inMs === undefined ? undefined : setTimeout(onTimer, Math.min(inMs, MAX_TIMER_MS));
    }
    if (hasIdleState && !isSweeping) {
      isSweeping = true;
      unref(setTimeout(onSweep, SWEEP_MS));
    }
  };
}

/** From a microtask, `nextTick` runs once all the others have. Workers have only the microtask. */
export function afterMicrotasks(task: () => void): void {
  void Promise.resolve().then(() => (host?.nextTick ? host.nextTick(task) : task()));
}

/** Deno's timers are numbers. */
function unref(timer: { unref?(): unknown } | number): void {
  if (typeof timer !== "number") timer.unref?.();
  else (globalThis as { Deno?: { unrefTimer(id: number): void } }).Deno?.unrefTimer(timer);
}
