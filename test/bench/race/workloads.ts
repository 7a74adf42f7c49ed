import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "routecord/testing";
import { snowflake, type Bot } from "../harness/bots.ts";
import { everydayWorkloads } from "./everyday.ts";
import { random, regular, repliesDuring } from "./replies.ts";
import {
  APPLICATION,
  CHANNEL,
  GUILD,
  interactionToken,
  nth,
  scalesOf,
  STANDARD,
  SUBJECT,
  time,
  timeAll,
  times,
  type Conditions,
  type Workload,
} from "./workload.ts";

const PROBE_AT_MS = 500;
const INTERACTIONS = 10;
const SILENCE_MS = 45_000;
const KNOWN_GUILDS = 5;
/** Discord refuses more on one message. */
const MAX_REACTIONS = 20;

/** The probe's figure, once the job around it has ended too. */
async function during(job: () => Promise<unknown>, probe: () => Promise<number>): Promise<number> {
  const [figure] = await Promise.all([sleep(PROBE_AT_MS).then(probe), job()]);
  return figure;
}

function workloads(conditions: Conditions) {
  const { sized, rate } = scalesOf(conditions);
  const roleWindow: Workload["limit"] = [
    "members.addRole",
    { model: "fixed_window", ...rate(10, 2000) },
  ];
  const announce = (bot: Bot, n: number) => bot.post(nth(n), { content: "news" });
  const announceAll = (bot: Bot, count: number) => timeAll(sized(count), (n) => announce(bot, n));
  const readAll = (bot: Bot, count: number) => timeAll(sized(count), (n) => bot.getChannel(nth(n)));
  const fanout = (bot: Bot) => announceAll(bot, 300);
  const say = (bot: Bot, n: number) => bot.post(CHANNEL, { content: String(n) });
  const placeOfMessage = ({ body }: Call) => Number((body as { content: string }).content);
  const chatAtMs = [
    ...times(sized(5), () => 0),
    ...times(sized(8), (n) => ((n + 1) * 1100 * conditions.period) / conditions.size),
  ];
  const reactions = Math.min(sized(10), MAX_REACTIONS);
  const besideJob = { heavy: true, calls: sized(500), roundTrips: 1 } as const;
  const perSecond = (replies: number) => replies * conditions.size;
  // Each is of another role, so that no client can send one request for them all.
  const readRoles = (bot: Bot) => timeAll(sized(40), (n) => bot.getRole(GUILD, nth(n)));
  const burst = {
    calls: sized(40) + 1,
    roundTrips: 1,
    async run(bot: Bot) {
      await bot.getRole(GUILD, SUBJECT);
      await sleep(2000);
      return readRoles(bot);
    },
  };

  return {
    /** 40 role reads in one guild, with no route limit. */
    reads: {
      targetMs: 135,
      attachedToo: true,
      calls: sized(40),
      run: readRoles,
    },
    /** 10 role changes on different members, at 10 per 2 s. */
    window: {
      limit: roleWindow,
      calls: sized(10),
      run: (bot) => timeAll(sized(10), (n) => bot.addRole(GUILD, nth(n), SUBJECT)),
    },
    /** 30 role adds and removes in turn, which share that window. */
    family: {
      targetMs: 4400,
      limit: roleWindow,
      calls: sized(30),
      run: (bot) =>
        timeAll(sized(30), (n) => bot[n % 2 ? "removeRole" : "addRole"](GUILD, nth(n), SUBJECT)),
    },
    /** 6 edits of a command, with 5 tokens and one more every 4 s. */
    token: {
      targetMs: 4300,
      limit: ["commands.update", { model: "token_bucket", ...rate(5, 20_000) }],
      calls: sized(5) + 1,
      placeOf: ({ body }) => Number((body as { description: string }).description),
      run: (bot) =>
        timeAll(sized(5) + 1, (n) =>
          bot.editCommand(APPLICATION, SUBJECT, { description: String(n) }),
        ),
    },
    /** The mean time of a message: 5 at once, then 8 at one per 1.1 s, at 5 per 5 s. */
    chat: {
      targetMs: 180,
      limit: ["messages.create", { model: "token_bucket", ...rate(5, 5000) }],
      calls: chatAtMs.length,
      placeOf: placeOfMessage,
      startsAtMs: chatAtMs,
      async run(bot) {
        const each = await Promise.all(
          chatAtMs.map(async (atMs, n) => {
            if (atMs > 0) await sleep(atMs);
            return time(() => say(bot, n));
          }),
        );
        return each.reduce((sum, ms) => sum + ms) / each.length;
      },
    },
    /** 10 reactions on one message, at one per 250 ms. */
    reactions: {
      targetMs: 2850,
      limit: ["reactions.add", { model: "single", perMs: 250 * conditions.period }],
      calls: reactions,
      placeOf: ({ params }) => Number(/\d+/.exec(Object.values(params).at(-1)!)),
      run: (bot) => timeAll(reactions, (n) => bot.react(CHANNEL, SUBJECT, `emoji${n}:${nth(n)}`)),
    },
    /** 300 messages to 300 channels. */
    fanout: { heavy: true, calls: sized(300), run: fanout },
    /** The worst of 10 callbacks with their follow-ups, behind that fanout. */
    interactions: {
      targetMs: 230,
      heavy: true,
      calls: sized(300) + INTERACTIONS * 2,
      roundTrips: 2,
      run: (bot) =>
        during(
          () => fanout(bot),
          () =>
            timeAll(INTERACTIONS, async (n) => {
              const token = interactionToken(n);
              await bot.respond(nth(n), token, { type: 5 });
              await bot.followUp(APPLICATION, token, { content: "done" });
            }),
        ),
    },
    /** One message, with no priority set, during 300 reads of 300 channels. */
    urgent: {
      targetMs: 800,
      heavy: true,
      calls: sized(300) + 1,
      roundTrips: 1,
      run: (bot) =>
        during(
          () => readAll(bot, 300),
          () => time(() => say(bot, 0)),
        ),
    },
    /** Another edit of a channel whose third rename is parked. */
    sublimit: {
      targetMs: 110,
      limit: ["channels.update", { model: "fixed_window", ...rate(10, 2000) }],
      // Short enough that every client parks the rename instead of giving it up.
      hiddenLimit: ["channels.update", { limit: 2, perMs: 25_000 }],
      calls: 3,
      roundTrips: 1,
      async run(bot) {
        await bot.editChannel(CHANNEL, { name: "first" });
        await bot.editChannel(CHANNEL, { name: "second" });
        bot.editChannel(CHANNEL, { name: "third" }).catch(() => {});
        await sleep(conditions.roundTripMs + 2 * conditions.jitterMs + 200);
        return time(() => bot.editChannel(CHANNEL, { nsfw: true }));
      },
    },
    /** 12 messages where the index says token bucket, and the truth is a window of 5 per 2 s. */
    stale: {
      targetMs: 4450,
      limit: ["messages.create", { model: "fixed_window", ...rate(5, 2000) }],
      calls: sized(12),
      placeOf: placeOfMessage,
      run: (bot) => timeAll(sized(12), (n) => say(bot, n)),
    },
    /** The 95th percentile of 2 replies a second, during 500 messages to other channels. */
    broadcast: {
      ...besideJob,
      targetMs: 130,
      jobTargetMs: 12_600,
      run: (bot) => repliesDuring(bot, regular(perSecond(2)), () => announceAll(bot, 500)),
    },
    /** The same for 4 replies a second, during 500 reads. */
    busy: {
      ...besideJob,
      targetMs: 130,
      jobTargetMs: 12_600,
      run: (bot) => repliesDuring(bot, regular(perSecond(4)), () => readAll(bot, 500)),
    },
    /** 8 role changes in a new guild, after the same in five others. */
    newguild: {
      targetMs: 105,
      limit: roleWindow,
      calls: sized(8) * (KNOWN_GUILDS + 1),
      roundTrips: 1,
      async run(bot) {
        const change = (guild: number) =>
          timeAll(sized(8), (n) =>
            bot.addRole(snowflake(10 + guild), nth(n), snowflake(20 + guild)),
          );
        for (let guild = 0; guild < KNOWN_GUILDS; guild++) await change(guild);
        return change(KNOWN_GUILDS);
      },
    },
    /** One message over TLS, after 45 s of silence. */
    quiet: {
      targetMs: 95,
      edge: "http/1.1",
      calls: 2,
      roundTrips: 1,
      async run(bot) {
        await say(bot, 0);
        await sleep(SILENCE_MS);
        return time(() => say(bot, 1));
      },
    },
    /** 40 role reads over TLS, 2 s after one call. */
    burst: { ...burst, edge: "http/1.1" },
    ...everydayWorkloads(conditions),

    /** That burst through an HTTP/2 dispatcher. */
    "burst-h2": { ...burst, variant: true, edge: "h2" },
    /** `broadcast`, with 4 replies a second that arrive at random. */
    random: {
      ...besideJob,
      variant: true,
      run: (bot, seed) =>
        repliesDuring(bot, random(perSecond(4), seed), () => announceAll(bot, 500)),
    },
    /** 2 replies a second, during 250 messages and 250 reads that begin half a second later. */
    "two-jobs": {
      ...besideJob,
      variant: true,
      calls: sized(250) * 2,
      run: (bot) =>
        repliesDuring(bot, regular(perSecond(2)), () =>
          during(
            () => announceAll(bot, 250),
            () => readAll(bot, 250),
          ),
        ),
    },
    /** `broadcast`, with the job fed by 100 workers that each await one call at a time. */
    pool: {
      ...besideJob,
      variant: true,
      run(bot) {
        let next = 0;
        async function worker() {
          while (next < sized(500)) await announce(bot, next++);
        }
        return repliesDuring(bot, regular(perSecond(2)), () => timeAll(sized(100), worker));
      },
    },
  } satisfies Record<string, Workload>;
}

export type WorkloadName = keyof ReturnType<typeof workloads>;
export const WORKLOADS = Object.keys(workloads(STANDARD)) as WorkloadName[];

export function workload(name: WorkloadName, conditions: Conditions): Workload {
  return workloads(conditions)[name];
}
