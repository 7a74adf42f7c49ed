// The things that bots do, each as the steps of one event handler.
import type { Call, Guild, Step, Writer } from "./program.ts";
import type { RouteName } from "./routes.ts";

interface Kind {
  weight: number;
  write(writer: Writer, guild: Guild): Step[];
}

const inTurn = (...calls: Call[]): Step[] => calls.map((call) => ({ calls: [call] }));
const together = (...calls: Call[]): Step[] => [{ calls }];

/** As one `Promise.all`, or as a loop that awaits each call. */
const job = ({ random }: Writer, calls: Call[]) =>
  random.chance(0.7) ? together(...calls) : inTurn(...calls);

const post = ({ call, text }: Writer, guild: Guild, channel: string, more = {}) =>
  call(guild, "messages.create", [channel], { content: text("post"), ...more });

const log = ({ call, text }: Writer, guild: Guild) =>
  call(guild, "webhooks.execute", guild.webhook, { content: text("post") });

const ANSWER = [{ interaction: "id" }, { interaction: "token" }] as const;
const HOOK = [{ interaction: "applicationId" }, { interaction: "token" }] as const;

export const SCRIPTS: Record<string, Kind> = {
  reply: {
    weight: 5,
    write(writer, guild) {
      const { random, call, text } = writer;
      const channel = random.pick(guild.channels);
      const typing = random.times(0, 1, () => call(guild, "channels.triggerTyping", [channel]));
      const reply = post(writer, guild, channel);
      const edits = random.times(0, 2, () => ({
        afterMs: random.whole(0, 1500),
        calls: [
          call(guild, "messages.update", [channel, reply], { embeds: [{ title: text("t") }] }),
        ],
      }));
      return [...inTurn(...typing, reply), ...edits];
    },
  },

  "stream of edits": {
    weight: 2,
    write({ random, call, text, message }, guild) {
      const channel = random.pick(guild.channels);
      const path = [channel, message(guild, channel)];
      const afterMs = random.pick([0, 100, 400, 1000]);
      return random.times(3, 8, () => ({
        afterMs,
        unawaited: true,
        calls: [call(guild, "messages.update", path, { content: text("edit") })],
      }));
    },
  },

  poll: {
    weight: 1,
    write(writer, guild) {
      const { random, call } = writer;
      const channel = random.pick(guild.channels);
      const poll = post(writer, guild, channel);
      const react = (emoji: string) => call(guild, "reactions.add", [channel, poll, emoji]);
      const pin = call(guild, "pins.add", [channel, poll]);
      return [...inTurn(poll), ...job(writer, [pin, ...["👍", "👎", "🎉"].map(react)])];
    },
  },

  interaction: {
    weight: 5,
    write({ random, call, text }) {
      const said = () => ({ content: text("post") });
      const isDeferred = random.chance(0.6);
      const body = isDeferred ? { type: 5 } : { type: 4, data: said() };
      const answer = call(undefined, "interactions.respond", [...ANSWER], body);
      const later = [
        ...(isDeferred ? [call(undefined, "interactions.updateOriginal", [...HOOK], said())] : []),
        ...random.times(0, 1, () =>
          call(undefined, "interactions.createFollowup", [...HOOK], said()),
        ),
      ].map((each) => ({
        afterMs: random.pick([0, 300, 2000, 6000]),
        calls: [Object.assign(each, { needs: answer })],
      }));
      return [...inTurn(answer), ...later];
    },
  },

  moderation: {
    weight: 3,
    write(writer, guild) {
      const { random, call, text, member, message } = writer;
      const channel = random.pick(guild.channels);
      const user = [guild.id, member(guild)];
      const timeout = { communication_disabled_until: "2027-01-02T00:00:00.000Z" };
      const sanction = random.pick([
        () => [call(guild, "members.kick", user)],
        () => [call(guild, "bans.create", user, {})],
        () => [call(guild, "members.update", user, timeout)],
        () => [
          call(guild, "members.update", user, { nick: text("nick") }),
          call(guild, "members.update", user, { nick: text("nick"), ...timeout }),
          call(guild, "members.addRole", [...user, guild.roles[0]]),
        ],
      ]);
      const remove = call(guild, "messages.delete", [channel, message(guild, channel)]);
      return job(writer, [remove, ...sanction(), log(writer, guild)]);
    },
  },

  "last word on a message": {
    weight: 2,
    write(writer, guild) {
      const { random, call, text, message } = writer;
      const [channel, archive] = guild.channels;
      const path = [channel, message(guild, channel)];
      const forward = { message_reference: { type: 1, channel_id: channel, message_id: path[1] } };
      const first = random.pick([
        () => call(guild, "messages.create", [archive], forward),
        () => post(writer, guild, channel, { message_reference: { message_id: path[1] } }),
        () => call(guild, "messages.crosspost", path),
        () => call(guild, "messages.update", path, { content: text("edit") }),
      ])();
      return together(first, call(guild, "messages.delete", path));
    },
  },

  "parallel reads": {
    weight: 4,
    write({ random, call, member, message }, guild) {
      const channel = random.pick(guild.channels);
      const reads = [
        () => call(guild, "members.get", [guild.id, member(guild)]),
        () => call(guild, "messages.get", [channel, message(guild, channel)]),
        () => call(guild, "channels.get", [random.pick(guild.channels)]),
        () => call(guild, "roles.list", [guild.id]),
        () => call(guild, "guilds.get", [guild.id]),
      ];
      const read = random.chance(0.6) ? random.pick(reads) : () => random.pick(reads)();
      return together(...random.times(2, 10, read));
    },
  },

  "role job": {
    weight: 2,
    write(writer, guild) {
      const { random, call, member } = writer;
      const swaps = random.chance(0.3);
      const calls = random.times(2, swaps ? 4 : 10, () => {
        const user = [guild.id, member(guild)];
        const add = call(guild, "members.addRole", [...user, guild.roles[1]]);
        if (!swaps) return [add];
        return [add, call(guild, "members.removeRole", [...user, random.pick(guild.roles)])];
      });
      return job(writer, calls.flat());
    },
  },

  "posts to one place": {
    weight: 2,
    write(writer, guild) {
      const { random } = writer;
      const channel = random.pick(guild.channels);
      const send = random.pick([() => log(writer, guild), () => post(writer, guild, channel)]);
      return job(writer, random.times(2, 8, send));
    },
  },

  "job across guilds": {
    weight: 3,
    write(writer) {
      const { random, call, member, guilds } = writer;
      const each = random.pick([
        (guild: Guild) => guild.channels.map((channel) => post(writer, guild, channel)),
        (guild: Guild) => random.times(1, 3, () => log(writer, guild)),
        (guild: Guild) => [call(guild, "roles.list", [guild.id])],
        (guild: Guild) =>
          random.times(1, 3, () => call(guild, "members.get", [guild.id, member(guild)])),
      ]);
      return job(writer, guilds.flatMap<Call>(each));
    },
  },

  "channel edits": {
    weight: 3,
    write(writer, guild) {
      const { random, call, text } = writer;
      const channel = guild.channels[0];
      const edit = (body: Call["body"]) => call(guild, "channels.update", [channel], body);
      const unique = () => Number(text("").slice(1));
      const edits = [
        () => edit({ name: text("name") }),
        () => edit({ topic: text("topic") }),
        () => edit({ rate_limit_per_user: unique() }),
        () => edit({ rate_limit_per_user: unique(), nsfw: random.chance(0.5) }),
        () => {
          const body = { type: 0, allow: String(unique() << 10), deny: "0" };
          return call(guild, "channels.setOverwrite", [channel, random.pick(guild.roles)], body);
        },
      ];
      return job(
        writer,
        random.times(1, 4, () => random.pick(edits)()),
      );
    },
  },

  ticket: {
    weight: 2,
    write({ random, call, text }, guild) {
      const name = text("ticket");
      const room = random.chance(0.5)
        ? call(guild, "channels.create", [guild.id], { name })
        : call(guild, "threads.create", [guild.channels[1]], { name, type: 11 });
      return inTurn(room, call(guild, "messages.create", [room], { content: text("post") }));
    },
  },
};

/** One call to each route that has buckets by channel, guild or webhook. */
export function useEveryRoute(writer: Writer, guild: Guild): Step[] {
  const { call, text, member, message } = writer;
  const [channel, other] = guild.channels;
  const [role] = guild.roles;
  const aMessage = () => [channel, message(guild, channel)];
  const aMember = () => [guild.id, member(guild)];
  const calls: [RouteName, string[], Call["body"]?][] = [
    ["bans.create", aMember(), {}],
    ["channels.create", [guild.id], { name: text("name") }],
    ["channels.get", [channel]],
    ["channels.setOverwrite", [channel, role], { type: 0, allow: "0", deny: "0" }],
    ["channels.triggerTyping", [other]],
    ["channels.update", [other], { nsfw: true }],
    ["guilds.get", [guild.id]],
    ["members.addRole", [...aMember(), role]],
    ["members.get", aMember()],
    ["members.kick", aMember()],
    ["members.removeRole", [...aMember(), role]],
    ["members.update", aMember(), { nick: text("nick") }],
    ["messages.crosspost", aMessage()],
    ["messages.delete", aMessage()],
    ["messages.get", aMessage()],
    ["messages.update", aMessage(), { content: text("edit") }],
    ["pins.add", aMessage()],
    ["reactions.add", [...aMessage(), "👍"]],
    ["roles.list", [guild.id]],
    ["threads.create", [other], { name: text("name"), type: 11 }],
  ];
  const all = calls.map((each) => call(guild, ...each));
  return together(...all, post(writer, guild, channel), log(writer, guild));
}
