// One client, in a process of its own, for one measurement.
import { setTimeout as sleep } from "node:timers/promises";
import { createBot, snowflake, type Bot, type ClientName } from "../harness/bots.ts";
import type { Connection } from "../harness/peers.ts";
import { serve } from "../harness/serve.ts";
import type { Conditions, Figures } from "./workload.ts";
import { workload, type WorkloadName } from "./workloads.ts";

const IN_FLIGHT = 64;
/** Long enough that compiling has ended, which otherwise adds a quarter to the fastest clients. */
const WARM_UP_MS = 3500;
const TIMED_MS = 1200;
const QUEUED_CALLS = 10_000;

let bot: Bot;

export type Call = "read" | "post";

/** Returns how many calls it made. No two that are open at once are alike, so none is merged. */
async function keepBusy(call: Call, forMs: number): Promise<number> {
  let calls = 0;
  const deadline = AbortSignal.timeout(forMs);
  await Promise.all(
    Array.from({ length: IN_FLIGHT }, async (_, n) => {
      const channel = snowflake(n);
      for (; !deadline.aborted; calls++) {
        await (call === "read" ? bot.getChannel(channel) : bot.post(channel, { content: "hello" }));
      }
    }),
  );
  return calls;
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

  async run(name: WorkloadName, conditions: Conditions, seed: number): Promise<Figures> {
    const figures = await workload(name, conditions).run(bot, seed);
    return typeof figures === "number" ? { ms: figures } : figures;
  },

  async cpuMicrosecondsPerCall(call: Call) {
    await keepBusy(call, WARM_UP_MS);
    const before = process.cpuUsage();
    const calls = await keepBusy(call, TIMED_MS);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / calls;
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
