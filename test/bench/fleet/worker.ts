// One process of a fleet.
import { createClient } from "routecord";
import { redisStore } from "routecord/redis";
import { type Bot, type ClientName, createBot, snowflake } from "../harness/bots.ts";
import { loopbackOrigin, TOKEN } from "../harness/peers.ts";
import { serve } from "../harness/serve.ts";
import { random, regular, startReplies } from "../race/replies.ts";

let bot: Pick<Bot, "post" | "addRole" | "getChannel">;
let discord: ReturnType<typeof createClient> | undefined;
let stopReplies: ReturnType<typeof startReplies>;

const times = (count: number, call: (index: number) => Promise<unknown>) =>
  Array.from({ length: count }, (_, index) => call(index));
const failures = async (calls: Promise<unknown>[]) =>
  (await Promise.allSettled(calls)).filter(({ status }) => status === "rejected").length;

const worker = {
  /** Without `redisUrl`, the client limits itself alone. */
  async join(
    name: ClientName,
    baseUrl: string,
    globalPerSecond: number,
    redisUrl?: string,
    invalidBudget = 9000,
  ) {
    await discord?.close();
    if (!redisUrl) return void (bot = await createBot(name, { baseUrl, globalPerSecond }));
    loopbackOrigin(baseUrl);
    // Loaded before the clock starts, as every peer's modules are.
    await import("ioredis");
    discord = createClient({
      token: TOKEN,
      baseUrl,
      limits: { globalPerSecond, invalidBudget },
      store: redisStore({ url: redisUrl }),
    });
    bot = {
      post: discord.messages.create,
      addRole: discord.members.addRole,
      getChannel: discord.channels.get,
    };
  },

  /** Messages to a channel each, and role changes in the one guild. Returns how many calls failed. */
  job: (id: number, messages: number, roleChanges: number) =>
    failures([
      ...times(messages, (n) => bot.post(snowflake(id * 1e6 + n), { content: `${id} ${n}` })),
      ...times(roleChanges, (n) =>
        bot.addRole(snowflake(0), snowflake(id * 1e6 + n), snowflake(1)),
      ),
    ]),

  /** Keeps this many messages waiting or out until the time is up. */
  async saturate(id: number, depth: number, forMs: number) {
    const untilMs = performance.now() + forMs;
    let n = 0;
    return failures(
      times(depth, async () => {
        while (performance.now() < untilMs)
          await bot.post(snowflake(id * 1e6 + n), { content: `${id} ${n++}` });
      }),
    );
  },

  /** With a seed, they arrive at random. */
  startReplies(perSecond: number, seed?: number) {
    stopReplies = startReplies(bot, seed ? random(perSecond, seed) : regular(perSecond));
  },
  stopReplies: () => stopReplies(),

  /** Calls a function, such as `messages.list`, once for each list of arguments. Names each result. */
  callAll(name: string, argumentLists: unknown[][]) {
    const call = name.split(".").reduce((owner, key) => Reflect.get(owner, key), discord as object);
    return Promise.all(
      argumentLists.map((args) =>
        (call as (...args: unknown[]) => Promise<unknown>)(...args).then(
          () => "ok",
          (error: Error & { why?: string }) => error.why ?? error.name,
        ),
      ),
    );
  },

  die: () => process.kill(process.pid, "SIGKILL"),

  /** The time of each of a run of calls, one at a time. */
  async sequence(calls: number, channels: number, gapMs: number) {
    const durationsMs = [];
    for (let n = 0; n < calls; n++) {
      const startedAtMs = performance.now();
      await bot.post(snowflake(n % channels), { content: "hi" });
      durationsMs.push(performance.now() - startedAtMs);
      await new Promise((resolve) => setTimeout(resolve, gapMs));
    }
    return durationsMs;
  },
};

export type FleetWorker = typeof worker;
serve(worker);
