// One client, in a process of its own, for one measurement.
import { setTimeout as sleep } from "node:timers/promises";
import { createBot, snowflake, type Bot, type ClientName } from "../harness/bots.ts";
import type { Connection } from "../harness/peers.ts";
import { serve } from "../harness/serve.ts";
import { workload, type Conditions, type WorkloadName } from "./workloads.ts";

const IN_FLIGHT = 64;
const WARM_UP_CALLS = 4000;
const TIMED_CALLS = 6000;
const QUEUED_CALLS = 10_000;

let bot: Bot;

async function keepBusy(calls: number): Promise<void> {
  let left = calls;
  await Promise.all(
    Array.from({ length: IN_FLIGHT }, async (_, n) => {
      const channel = snowflake(n);
      while (left-- > 0) await bot.post(channel, { content: "hello" });
    }),
  );
}

async function settledHeap(): Promise<number> {
  await sleep(300);
  globalThis.gc!();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

const racer = {
  /** Loads the client, and opens no connection. */
  async load(client: ClientName, connection: Connection) {
    bot = await createBot(client, connection);
  },

  run: (name: WorkloadName, conditions: Conditions) => workload(name, conditions).run(bot),

  async cpuMicrosecondsPerCall() {
    await keepBusy(WARM_UP_CALLS);
    const before = process.cpuUsage();
    await keepBusy(TIMED_CALLS);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / TIMED_CALLS;
  },

  /** The fake must leave the first call stuck, so that the others wait behind it. */
  async heapBytesPerCall(distinct: boolean) {
    const channels = Array.from({ length: QUEUED_CALLS }, (_, n) =>
      snowflake(distinct ? n + 1 : 0),
    );
    const calls: unknown[] = channels.map(() => null);
    void bot.post(snowflake(0), { content: "hello" });
    const before = await settledHeap();
    channels.forEach((channel, n) => (calls[n] = bot.post(channel, { content: "hello" })));
    // Naming both arrays here keeps them alive through the second measurement.
    return ((await settledHeap()) - before) / Math.min(calls.length, channels.length);
  },
};

export type Racer = typeof racer;
serve(racer);
