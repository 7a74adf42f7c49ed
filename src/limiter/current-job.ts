import { afterMicrotasks } from "./timers.ts";

/**
 * A job is the calls made in one turn of the event loop. A call made on getting another's answer
 * continues that one's job, so a pool of workers is one job too.
 */
let current: number | undefined;
let last = 0;
let ended: PromiseWithResolvers<void> | undefined;

export function currentJob(): number {
  if (current === undefined) continueJob(++last);
  return current!;
}

export function continueJob(job: number | string): void {
  if (typeof job === "string") return;
  if (current === undefined) afterMicrotasks(end);
  current = job;
}

/** Resolves once this turn's microtasks have run. It must be called from one of them. */
export function endOfTurn(): Promise<void> {
  if (current === undefined) return new Promise(afterMicrotasks);
  return (ended ??= Promise.withResolvers()).promise;
}

function end(): void {
  ended?.resolve();
  current = ended = undefined;
}
