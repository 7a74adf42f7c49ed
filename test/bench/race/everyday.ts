// What open-source bots really do. Much of it is work that a later call makes needless.
import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "routecord/testing";
import { snowflake, type Bot } from "../harness/bots.ts";
import {
  APPLICATION,
  CHANNEL,
  GUILD,
  interactionToken,
  nth,
  scalesOf,
  SUBJECT,
  time,
  timeAll,
  times,
  type Conditions,
  type Workload,
} from "./workload.ts";

const EDITS = 45;
const RENAMES = 12;
const VIEW_CHANNEL = "1024";
const WEBHOOK = [snowflake(5), "w".repeat(68)] as const;

/** Makes the calls on a timer without awaiting them, and times the last. */
async function timeLast(count: number, apartMs: number, call: (n: number) => Promise<unknown>) {
  const each = await Promise.all(
    times(count, (n) => sleep(n * apartMs).then(() => time(() => call(n)))),
  );
  return each.at(-1)!;
}

/** Each edit and rename sets its own number. The neighbour's sets none. */
const numberOf = ({ body }: Call) => Number(Object(body).content ?? Object(body).name);

const endsAt = (last: number, applied: Call[]) =>
  applied.map(numberOf).findLast(Number.isInteger) === last;

export function everydayWorkloads(conditions: Conditions) {
  const { roundTripMs, period } = conditions;
  const { sized, rate } = scalesOf(conditions);
  const editLimit: Workload["limit"] = [
    "messages.update",
    { model: "token_bucket", limit: 5, perMs: 5000 * period },
  ];
  const stream = (bot: Bot) =>
    timeLast(EDITS, 50 * period, (n) => bot.edit(CHANNEL, SUBJECT, { content: String(n) }));
  const isStreamed = (applied: Call[]) => endsAt(EDITS - 1, applied);
  const webhookRate = rate(5, 2000);
  const users = sized(20);

  return {
    /** The last of 45 edits of a message, 50 ms apart, with 5 tokens and one more each second. */
    stream: {
      targetMs: 1050,
      attachedToo: true,
      // It is made at 2.2 s, and the next token comes at 3 s.
      floorMs: 800 * period + roundTripMs,
      limit: editLimit,
      calls: EDITS,
      placeOf: numberOf,
      isDone: isStreamed,
      run: stream,
    },
    /** An edit of another message in that channel, 1.1 s into the stream. */
    neighbour: {
      targetMs: 1200,
      attachedToo: true,
      // For a client that spent the token that came at 1 s.
      floorMs: 900 * period + roundTripMs,
      limit: editLimit,
      calls: EDITS + 1,
      placeOf: numberOf,
      isDone: (applied) =>
        isStreamed(applied) && applied.some(({ params }) => params.message_id === nth(0)),
      async run(bot) {
        const edit = () => time(() => bot.edit(CHANNEL, nth(0), { content: "other" }));
        const [ms] = await Promise.all([sleep(1100 * period).then(edit), stream(bot)]);
        return ms;
      },
    },
    /** The last of 12 renames, 200 ms apart, under a hidden limit of 2 per 6 s. */
    counter: {
      targetMs: 4200,
      attachedToo: true,
      // It is made at 2.2 s, and the limit lifts at 6 s.
      floorMs: 3800 * period + roundTripMs,
      hiddenLimit: ["channels.update", { limit: 2, perMs: 6000 * period }],
      calls: RENAMES,
      placeOf: numberOf,
      isDone: (applied) => endsAt(RENAMES - 1, applied),
      run: (bot) =>
        timeLast(RENAMES, 200 * period, (n) => bot.editChannel(CHANNEL, { name: String(n) })),
    },
    /** 50 page loads at once, each reading a guild, its roles and its channels (10 per 2 s). */
    dashboard: {
      targetMs: 125,
      attachedToo: true,
      roundTrips: 1,
      limit: ["channels.list", { model: "fixed_window", ...rate(10, 2000) }],
      calls: sized(50) * 3,
      isDone: (applied) => new Set(applied.map(({ name }) => name)).size === 3,
      run: (bot) =>
        timeAll(sized(50), () =>
          Promise.all([bot.getGuild(GUILD), bot.listRoles(GUILD), bot.listChannels(GUILD)]),
        ),
    },
    /** 20 users open a support ticket at once. Each step awaits the one before. */
    ticket: {
      // The first log is the sixth step, and the rest wait for the webhook's tokens.
      floorMs:
        6 * roundTripMs + ((users - webhookRate.limit) * webhookRate.perMs) / webhookRate.limit,
      limit: ["webhooks.execute", { model: "token_bucket", ...webhookRate }],
      hiddenLimit: ["webhooks.execute", rate(30, 60_000)],
      calls: users * 6,
      async run(bot) {
        const startMs = performance.now();
        let answeredMs = 0;
        const ms = await timeAll(users, async (n) => {
          const token = interactionToken(n);
          await bot.respond(nth(n), token, { type: 5 });
          const channel = await bot.createChannel(GUILD, {
            name: `ticket-${n}`,
            permission_overwrites: [
              { id: GUILD, type: 0, deny: VIEW_CHANNEL },
              { id: nth(1000 + n), type: 1, allow: VIEW_CHANNEL },
            ],
          });
          const welcome = await bot.post(channel.id, { content: "How can we help?" });
          await bot.pin(channel.id, welcome.id);
          await bot.editReply(APPLICATION, token, { content: `Your ticket: <#${channel.id}>` });
          answeredMs = performance.now() - startMs;
          await bot.postByWebhook(...WEBHOOK, { content: `Ticket ${n} is open` });
        });
        return { ms, answeredMs };
      },
    },
  } satisfies Record<string, Workload>;
}
