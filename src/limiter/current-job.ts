import { afterMicrotasks } from "./timers.ts";

/**
 * A job is the calls made in one turn of the event loop. A call made on getting another's answer
 * continues that one's job, so a pool of workers is one job too.
 */
let current: number | undefined;
let last = 0;

export function currentJob(): number {
  if (current === undefined) continueJob(++last);
  return current!;
}

export function continueJob(job: number | string): void {
  if (typeof job === "string") return;
  if (current === undefined) afterMicrotasks(end);
  current = job;
}

function end(): void {
  current = undefined;
}
