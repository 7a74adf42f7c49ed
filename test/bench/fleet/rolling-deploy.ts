// Processes of another checkout and of this one, on one Redis.
import { setTimeout as sleep } from "node:timers/promises";
import { startRedis } from "../../redis/redis-server.ts";
import { snowflake } from "../harness/bots.ts";
import { TOKEN } from "../harness/peers.ts";
import { type Remote, startProcess } from "../harness/processes.ts";
import type { Host } from "../harness/remote-fake.ts";
import type { FleetWorker } from "./worker.ts";

interface Pair {
  /** Each makes `count` calls at once, and names their results. */
  first: Caller;
  second: Caller;
  fake: (method: "setLimit" | "fail" | "block" | "revoke", ...args: unknown[]) => Promise<unknown>;
}
type Caller = (name: string, count: number, args: (n: number) => unknown[]) => Promise<string[]>;

/** Longer than any process goes without reading the shared pauses and hashes. */
const CATCH_UP_MS = 1_200;
const [ID, OTHER_ID] = [snowflake(1), snowflake(2)];
const INVALID_BUDGET = 40;
const LONG = { status: 429, retry_after: 600 };

const together = async (...jobs: Promise<string[]>[]) => (await Promise.all(jobs)).flat();

/** The first process meets a pause, and the second should then send nothing. */
const pause =
  (arrange: (fake: Pair["fake"]) => Promise<unknown>, name: string, ...args: unknown[]) =>
  async ({ first, second, fake }: Pair) => {
    await arrange(fake);
    await first(name, 1, () => args);
    await sleep(CATCH_UP_MS);
    return second(name, 5, () => args);
  };

/** The first process meets a fault on two routes, and the second should then call no third. */
const widePause =
  (arrange: (fake: Pair["fake"]) => Promise<unknown>) =>
  async ({ first, second, fake }: Pair) => {
    await arrange(fake);
    for (const name of ["guilds.get", "channels.get"]) await first(name, 1, () => [ID]);
    await sleep(CATCH_UP_MS);
    return second("roles.list", 5, () => [ID]);
  };

const bucket =
  (model: string) =>
  async ({ first, second, fake }: Pair) => {
    await fake("setLimit", "members.addRole", { model, limit: 10, perMs: 500 });
    return together(
      first("members.addRole", 30, (n) => [ID, snowflake(100 + n), ID]),
      second("members.removeRole", 30, (n) => [ID, snowflake(200 + n), ID]),
    );
  };

/** For each: what to do, and the most requests that it takes if everything is shared. */
const CASES: Record<string, [run: (pair: Pair) => Promise<string[]>, requests: number]> = {
  "fixed window": [bucket("fixed_window"), 60],
  "token bucket": [bucket("token_bucket"), 60],
  "global limit": [
    ({ first, second }) =>
      together(
        first("channels.get", 150, (n) => [snowflake(100 + n)]),
        sleep(500).then(() => second("channels.get", 50, (n) => [snowflake(300 + n)])),
      ),
    200,
  ],
  hash: [
    async ({ first, second, fake }) => {
      const limit = { model: "fixed_window", limit: 3, perMs: 600_000, hash: "both" };
      for (const name of ["messages.get", "messages.list"]) await fake("setLimit", name, limit);
      await first("messages.list", 1, () => [OTHER_ID]);
      await first("messages.get", 1, () => [OTHER_ID, ID]);
      await first("messages.list", 3, () => [ID]);
      await sleep(CATCH_UP_MS);
      return second("messages.get", 5, () => [ID, ID]);
    },
    5,
  ],
  "global pause": [
    pause((fake) => fake("fail", "guilds.get", { ...LONG, scope: "global" }), "guilds.get", ID),
    1,
  ],
  "paused bucket": [
    pause((fake) => fake("fail", "guilds.get", { ...LONG, scope: "shared" }), "guilds.get", ID),
    1,
  ],
  "paused rename": [
    pause(
      (fake) => fake("fail", "channels.update", { ...LONG, scope: "user" }),
      "channels.update",
      ID,
      { name: "a" },
    ),
    1,
  ],
  "blocked path": [
    pause((fake) => fake("block", { forMs: 600_000, retryAfter: true }), "guilds.get", ID),
    1,
  ],
  "dead webhook": [
    pause((fake) => fake("revoke", "hook"), "webhooks.execute", ID, "hook", { content: "hi" }),
    1,
  ],
  "banned address": [widePause((fake) => fake("block", { forMs: 600_000, retryAfter: true })), 2],
  "dead token": [widePause((fake) => fake("revoke", TOKEN)), 2],
  "paused message": [
    pause(
      (fake) => fake("fail", "messages.get", { ...LONG, scope: "shared" }),
      "messages.get",
      ID,
      ID,
    ),
    1,
  ],
  "guild commands": [
    async ({ first, second, fake }) => {
      await fake("setLimit", "guildCommands.replaceAll", {
        model: "fixed_window",
        limit: 5,
        perMs: 1000,
      });
      return together(
        ...[first, second].map((by) => by("guildCommands.replaceAll", 10, () => [ID, ID, []])),
      );
    },
    20,
  ],
  "job after job": [
    async ({ first, second }) => {
      await second("channels.get", 1, () => [ID]);
      await first("channels.get", 90, (n) => [snowflake(100 + n)]);
      return second("channels.get", 90, (n) => [snowflake(300 + n)]);
    },
    181,
  ],
  "invalid budget": [
    async ({ first, second, fake }) => {
      await fake("fail", "channels.get", { status: 403, code: 50001 });
      await first("channels.get", INVALID_BUDGET, (n) => [snowflake(100 + n)]);
      await sleep(CATCH_UP_MS);
      return second("channels.get", 5, (n) => [snowflake(300 + n)]);
    },
    INVALID_BUDGET,
  ],
};

export async function rollingDeploy(host: Host, baseline: string) {
  const redis = await startRedis();
  const script = new URL("worker.ts", import.meta.url);
  const [old, own] = await Promise.all(
    [baseline, undefined].map((checkout) => startProcess<FleetWorker>(script, { checkout })),
  );

  async function measure(run: (pair: Pair) => Promise<string[]>, workers: Remote<FleetWorker>[]) {
    const baseUrl = await host.call("open", { latency: { roundTripMs: 40, jitterMs: 10 } });
    for (const worker of workers)
      await worker.call("join", "routecord", baseUrl, 50, redis.url, INVALID_BUDGET);
    const [first, second] = workers.map(
      (worker): Caller =>
        (name, count, args) =>
          worker.call(
            "callAll",
            name,
            Array.from({ length: count }, (_, n) => args(n)),
          ),
    );
    const fake: Pair["fake"] = (...args) => host.call("invoke", baseUrl, ...args);
    const names = await run({ first: first!, second: second!, fake });
    const { requests, rateLimited } = (await host.call("close", baseUrl)).stats;
    return { requests, rateLimited, results: [...new Set(names)].join() };
  }

  const results: Record<string, string> = {};
  for (const [name, [run, expected]] of Object.entries(CASES)) {
    for (const [order, workers] of Object.entries({ baseline: [old!, own!], this: [own!, old!] })) {
      const { requests, rateLimited, results: names } = await measure(run, workers);
      if (requests > expected) process.exitCode = 1;
      results[`${name}, ${order} first`] =
        `${requests} requests, ${rateLimited} 429s: ${names}${requests > expected ? ", NOT SHARED" : ""}`;
    }
  }
  await Promise.all([old!.stop(), own!.stop(), redis.stop()]);
  return results;
}
