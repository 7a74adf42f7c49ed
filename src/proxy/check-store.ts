import { randomUUID } from "node:crypto";
import type { Scheduler, Waiter } from "../limiter/store.ts";

/**
 * Takes a turn and gives it back unused. A store connects at its first call, and a proxy with a
 * wrong one should fail to start, not look healthy and refuse every request.
 */
export function checkStore(scheduler: Scheduler): Promise<void> {
  return new Promise((resolve, reject) => {
    const waiter: Waiter = {
      ticket: 0,
      route: { key: "proxy start", major: randomUUID(), global: false, maxWaitMs: 0 },
      onSend() {
        scheduler.abandon(waiter, true);
        resolve();
      },
      onRefuse: () => resolve(),
      onNotice() {},
      onStoreError: reject,
    };
    scheduler.submit(waiter);
  });
}
