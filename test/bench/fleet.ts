// Several processes on one token.
//   node -C routecord-source test/bench/fleet.ts [fleet] [peers] [replies] [saturation] [latency] [outages]
// With --baseline DIR, another built checkout runs `fleet` and `saturation` too, and joins this
// one in `rolling`. --runs N repeats `fleet`, `peers` and `replies` N times in place of 3.
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Redis } from "ioredis";
import { startRedis } from "../redis/redis-server.ts";
import { rollingDeploy } from "./fleet/rolling-deploy.ts";
import type { FleetWorker } from "./fleet/worker.ts";
import type { ClientName } from "./harness/bots.ts";
import { PEERS } from "./harness/peers.ts";
import { buildPackage, startProcess } from "./harness/processes.ts";
import { startFakeHost } from "./harness/remote-fake.ts";
import { median, writeResults } from "./harness/report.ts";
import { LEAD_IN_MS } from "./race/replies.ts";

const LATENCY = { roundTripMs: 80, jitterMs: 15 };
/** Three windows of 2 s, and a round trip. */
const FLOOR_MS = 6_080;

const { values, positionals: chosen } = parseArgs({
  allowPositionals: true,
  options: { baseline: { type: "string" }, runs: { type: "string", default: "3" } },
});
const baseline = values.baseline && resolve(values.baseline);
const RUNS = Number(values.runs);

buildPackage();
const host = await startFakeHost();

async function start(
  processes: number,
  { client = "routecord" as ClientName, globalPerSecond = 50, shared = true, latency = LATENCY },
) {
  const redis = await startRedis();
  const baseUrl = await host.call("open", { latency, globalPerSecond });
  await host.call("invoke", baseUrl, "setLimit", "members.addRole", {
    model: "fixed_window",
    limit: 10,
    perMs: 2_000,
  });
  // The one peer with a setting for it splits the global limit evenly.
  const ownLimit =
    client === "discord.js" ? Math.floor(globalPerSecond / processes) : globalPerSecond;
  const workers = await Promise.all(
    Array.from({ length: processes }, async () => {
      const worker = await startProcess<FleetWorker>(new URL("fleet/worker.ts", import.meta.url), {
        checkout: client === "baseline" ? baseline : undefined,
      });
      await worker.call("join", client, baseUrl, ownLimit, shared ? redis.url : undefined);
      return worker;
    }),
  );
  async function finish() {
    const admin = new Redis(redis.url);
    const [, commands = 0, microseconds = 0] =
      /cmdstat_evalsha:calls=(\d+),usec=(\d+)/.exec(await admin.info("commandstats")) ?? [];
    const cpuSeconds = [
      ...(await admin.info("cpu")).matchAll(/used_cpu_(?:sys|user):([\d.]+)/g),
    ].reduce((sum, [, s]) => sum + Number(s), 0);
    admin.disconnect();
    await Promise.all([...workers.map((worker) => worker.stop()), redis.stop()]);
    const { calls, stats } = await host.call("close", baseUrl);
    const redisCost = {
      commandsPerCall: round(Number(commands) / stats.requests),
      scriptUs: round(Number(microseconds) / Number(commands)),
      serverCpuUsPerCommand: round((cpuSeconds * 1e6) / Number(commands)),
    };
    return {
      applied: calls.filter((call) => call.applied),
      rateLimited: stats.rateLimited,
      redisCost,
    };
  }
  return { redis, baseUrl, workers, finish };
}

const round = (value: number) => Math.round(value * 100) / 100;
const senderOf = ({ body }: { body: unknown }) =>
  Number.parseInt((body as { content: string } | undefined)?.content ?? "");

type Fleet = Awaited<ReturnType<typeof start>>;

/**
 * Runs fleets side by side, which is fair for those that send no more than 50 calls a second.
 * All have started before any is timed, and their bursts are a third of a second apart.
 */
async function sideBySide<Result>(
  create: () => Promise<Fleet>,
  runs: ((fleet: Fleet) => Promise<Result>)[],
): Promise<Result[]> {
  const fleets = await Promise.all(runs.map(create));
  return Promise.all(runs.map((run, n) => sleep(n * 330).then(() => run(fleets[n]!))));
}

async function race(client: ClientName) {
  const create = () =>
    start(4, { client, shared: client === "routecord" || client === "baseline" });
  async function run({ workers, finish }: Fleet) {
    const startedAtMs = performance.now();
    const failed = await Promise.all(
      workers.map(async (worker, id) => {
        const failed = await worker.call("job", id + 1, id ? 0 : 200, 8);
        // As a script does, each process ends when its own work is done.
        void worker.stop();
        return failed;
      }),
    );
    const ms = performance.now() - startedAtMs;
    const { applied, rateLimited } = await finish();
    const roleChanges = applied.filter(({ name }) => name === "members.addRole");
    const atMs = (index: number) => roleChanges.at(index)!.arrivedAtMs;
    return {
      ms,
      // The 32 role changes take four windows, and each opens at its first request.
      windowsMs: [10, 20, 30].map((index) => Math.round(atMs(index) - atMs(index - 10))),
      failed: failed.reduce((a, b) => a + b),
      rateLimited,
    };
  }
  // discord.js spends 18 s waiting on its quarter of the limit, and so needs no processor.
  const runs =
    client === "discord.js"
      ? await sideBySide(
          create,
          Array.from({ length: RUNS }, () => run),
        )
      : [];
  while (runs.length < RUNS) runs.push(await run(await create()));
  return {
    ms: Math.round(median(runs.map(({ ms }) => ms))),
    eachMs: runs.map(({ ms }) => Math.round(ms)),
    windowsMs: runs.map(({ windowsMs }) => windowsMs.join(" ")),
    rateLimited: runs.map(({ rateLimited }) => rateLimited),
    failed: runs.map(({ failed }) => failed),
  };
}

/** One process sends 500 messages, while another replies. */
async function replies(perSecond: number, arrivals: "regular" | "random") {
  async function run({ workers: [sender, replier], finish }: Fleet, seed: number) {
    await replier!.call("startReplies", perSecond, arrivals === "random" ? seed : undefined);
    await sleep(LEAD_IN_MS);
    const startedAtMs = performance.now();
    const failed = await sender!.call("job", 1, 500, 0);
    const jobMs = performance.now() - startedAtMs;
    const { ms } = await replier!.call("stopReplies");
    return { ms, jobMs, failed, ...(await finish()) };
  }
  const runs = await sideBySide(
    () => start(2, {}),
    Array.from({ length: RUNS }, (_, n) => (fleet: Fleet) => run(fleet, n + 1)),
  );
  return {
    replyMs: Math.round(median(runs.map(({ ms }) => ms))),
    eachMs: runs.map(({ ms }) => Math.round(ms)),
    jobMs: Math.round(median(runs.map(({ jobMs }) => jobMs))),
    rateLimited: runs.map(({ rateLimited }) => rateLimited),
    failed: runs.map(({ failed }) => failed),
  };
}

/** Sixteen processes that each want more than their share. */
async function saturation(client: ClientName) {
  const [globalPerSecond, warmUpMs, forMs] = [1_200, 5_000, 15_000];
  const { workers, finish } = await start(16, { client, globalPerSecond });
  const failed = await Promise.all(
    workers.map((worker, id) => worker.call("saturate", id + 1, 150, warmUpMs + forMs)),
  );
  const { applied, rateLimited, redisCost } = await finish();
  const fromMs = applied[0]!.arrivedAtMs + warmUpMs;
  const steady = applied.filter(
    ({ arrivedAtMs }) => arrivedAtMs >= fromMs && arrivedAtMs < fromMs + forMs,
  );
  const shares = workers.map((_, id) => steady.filter((call) => senderOf(call) === id + 1).length);
  return {
    percentUsed: round((100 * steady.length) / ((globalPerSecond * forMs) / 1_000)),
    rateLimited,
    failed: failed.reduce((a, b) => a + b),
    fewestCalls: Math.min(...shares),
    mostCalls: Math.max(...shares),
    ...redisCost,
  };
}

const scenarios = {
  async fleet() {
    const raced = await race("routecord");
    const overTarget = raced.eachMs.filter((ms) => ms > 1.1 * FLOOR_MS).length;
    if (overTarget > 0) process.exitCode = 1;
    const own = { ...raced, overTarget };
    return baseline ? { ...own, baseline: await race("baseline") } : own;
  },

  ...(baseline && { rolling: () => rollingDeploy(host, baseline) }),

  async peers() {
    const results: Record<string, unknown> = {};
    for (const peer of PEERS) results[peer] = await race(peer);
    return results;
  },

  async replies() {
    return {
      ...(await replies(2, "regular")),
      "2 a second at random": await replies(2, "random"),
      "8 a second at random": await replies(8, "random"),
    };
  },

  async saturation() {
    const own = await saturation("routecord");
    return baseline ? { ...own, baseline: await saturation("baseline") } : own;
  },

  async latency() {
    const results: Record<string, unknown> = {};
    for (const [name, channels] of [
      ["one channel", 1],
      ["a new channel each", Infinity],
    ] as const) {
      const options = { globalPerSecond: 1_200, latency: { roundTripMs: 0, jitterMs: 0 } };
      const fleets = [await start(1, { ...options, shared: false }), await start(1, options)];
      const durationsMs: number[][] = [[], []];
      for (const { baseUrl } of fleets) {
        await host.call("invoke", baseUrl, "setLimit", "messages.create", {
          model: "fixed_window",
          limit: 5_000,
          perMs: 1_000,
        });
      }
      for (const [index, { workers }] of fleets.entries()) {
        durationsMs[index] = (await workers[0]!.call("sequence", 2_000, channels, 2)).slice(500);
      }
      const [inProcessMs, withRedisMs] = durationsMs.map((samples) => round(median(samples)));
      await fleets[0]!.finish();
      results[name] = {
        inProcessMs,
        withRedisMs,
        commandsPerCall: (await fleets[1]!.finish()).redisCost.commandsPerCall,
      };
    }
    return results;
  },

  async outages() {
    const troubles = ["kill -9 of a worker", "restart of Redis", "pause of Redis"] as const;
    const runs = troubles.map((trouble) => async ({ redis, workers, finish }: Fleet) => {
      const startedAtMs = performance.now();
      const jobs = Promise.allSettled(
        workers.map((worker, id) => worker.call("job", id + 1, 100, 8)),
      );
      await sleep(2_150);
      const killed = trouble === "kill -9 of a worker";
      if (killed) await workers[0]!.call("die").catch(() => {});
      else if (trouble === "pause of Redis") await sleep(2_000, redis.pause()).then(redis.resume);
      else
        await redis
          .stop()
          .then(() => sleep(2_000))
          .then(() => redis.start());
      const live = (await jobs).slice(killed ? 1 : 0);
      const ms = Math.round(performance.now() - startedAtMs);
      const { applied, rateLimited } = await finish();
      const urls = applied
        .map(({ url }) => url)
        .filter((url) => !killed || !/\/1200000000001\d{6}\//.test(url));
      const lost = live.length * 108 - new Set(urls).size;
      const doubled = urls.length - new Set(urls).size;
      const failed = live.filter((job) => job.status === "rejected" || job.value > 0).length;
      if (lost || doubled || failed) process.exitCode = 1;
      return [trouble, { ms, rateLimited, lost, doubled, failed }] as const;
    });
    return Object.fromEntries(await sideBySide(() => start(4, {}), runs));
  },
};

const results: Record<string, unknown> = {};
for (const [name, scenario] of Object.entries(scenarios)) {
  if (chosen.length && !chosen.includes(name)) continue;
  results[name] = await scenario();
  console.dir({ [name]: results[name] }, { depth: null });
}
await host.stop();
if (!chosen.length) await writeResults("fleet", results);
