/**
 * Returns a function that runs tasks, in order, in the async context that is current now. An
 * `await` restores its context on every runtime, so this needs no `node:async_hooks`.
 */
export function captureContext(): (task: () => void) => void {
  const tasks: (() => void)[] = [];
  let wake: () => void;
  void (async () => {
    for (;;) {
      await new Promise<void>((resolve) => (wake = resolve));
      while (tasks.length > 0) tasks.shift()!();
    }
  })();
  return (task) => {
    tasks.push(task);
    wake();
  };
}
