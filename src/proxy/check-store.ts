import { randomUUID } from "node:crypto";
import type { Scheduler } from "../limiter/store.ts";

/**
 * Takes a turn and gives it back unused. A store connects at its first call, and a proxy with a
 * wrong one should fail to start, not look healthy and refuse every request.
 */
export async function checkStore(scheduler: Scheduler): Promise<void> {
  const route = { key: "proxy start", major: randomUUID(), global: false, maxWaitMs: 0 };
  const ticket = scheduler.enqueue(route);
  const denial = await ticket.turn();
  ticket.abandon(true);
  if (denial?.type === "store_failed") throw denial.error;
}
