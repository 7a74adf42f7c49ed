// Puts this whole process on a virtual clock, so it must be loaded before any client or undici.
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers";
import promises from "node:timers/promises";

/** The date at which every run begins. */
export const EPOCH_MS = Date.UTC(2027, 0, 1);

const realTurn = promises.setImmediate;
let nowMs = 0;
/** The next to fire is last. */
let pending: Timer[] = [];

class Timer {
  atMs = 0;
  readonly task: () => void;
  readonly delayMs: number;
  readonly repeats: boolean;

  constructor(task: () => void, delayMs: number, repeats = false) {
    this.task = task;
    this.delayMs = delayMs;
    this.repeats = repeats;
    this.refresh();
  }

  refresh() {
    clear(this);
    this.atMs = nowMs + this.delayMs;
    pending.splice(pending.findLastIndex(({ atMs }) => atMs > this.atMs) + 1, 0, this);
    return this;
  }

  ref = () => this;
  unref = () => this;
  hasRef = () => true;
  [Symbol.dispose] = () => clear(this);
}

function clear(timer: Timer | undefined): void {
  const at = pending.lastIndexOf(timer!);
  if (at >= 0) pending.splice(at, 1);
}

/** As in Node, a timer waits a whole number of milliseconds, and at least one. */
const whole = (ms: number) => (ms >= 1 && ms < 2 ** 31 ? Math.trunc(ms) : 1);

const virtual = {
  setTimeout: (task, ms, ...args) => new Timer(() => task(...args), whole(ms)),
  setInterval: (task, ms, ...args) => new Timer(() => task(...args), whole(ms), true),
  setImmediate: (task, ...args) => new Timer(() => task(...args), 0),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};
Object.assign(globalThis, virtual);
Object.assign(timers, virtual);
syncBuiltinESMExports();
performance.now = () => nowMs;
Date.now = () => EPOCH_MS + Math.floor(nowMs);
AbortSignal.timeout = (ms) => {
  const controller = new AbortController();
  setTimeout(() => controller.abort(new DOMException("Timed out", "TimeoutError")), ms);
  return controller.signal;
};

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => new Timer(resolve, ms));
}

/** Fires timers in order until `work` settles, or the time is `untilMs`. */
export async function runClock(work: Promise<unknown>, untilMs: number): Promise<void> {
  let isOver = false;
  const end = () => (isOver = true);
  const horizon = new Timer(end, untilMs - nowMs);
  const ended = work.finally(end);
  ended.catch(() => {});
  // A real turn of the event loop lets every promise and `nextTick` run before time moves.
  for (await realTurn(); !isOver; await realTurn()) {
    const timer = pending.pop()!;
    nowMs = timer.atMs;
    if (timer.repeats) timer.refresh();
    timer.task();
  }
  clear(horizon);
  await Promise.race([ended, realTurn()]);
}

/** Drops every timer and goes back to 0, so that a run does not depend on those before it. */
export function resetClock(): void {
  pending = [];
  nowMs = 0;
}
