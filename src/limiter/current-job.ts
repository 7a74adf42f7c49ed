/**
 * A job is the calls made in one turn of the event loop. A call made on getting another's answer
 * continues that one's job, so a pool of workers is one job too.
 */
let current: number | undefined;
let last = 0;

const { process: host } = globalThis as { process?: { nextTick?(task: () => void): void } };

export function currentJob(): number {
  if (current === undefined) continueJob(++last);
  return current!;
}

export function continueJob(job: number): void {
  if (current === undefined) void Promise.resolve().then(endAfterMicrotasks);
  current = job;
}

/** From a microtask, `nextTick` runs once all the others have. Without it, a job is one run of code. */
function endAfterMicrotasks(): void {
  if (host?.nextTick) host.nextTick(end);
  else end();
}

function end(): void {
  current = undefined;
}
