// Makes a guild and a call in which one rule of one route applies.
import { createClient, memoryStore, Permission } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import schemas from "../../routes/schemas.json" with { type: "json" };
import { least } from "../testing/least.ts";

export const operations = Object.values(schemas.operations).filter((each) => each.permissions);

export async function startFakeAndBot() {
  const fake = await createFakeDiscord({ limits: false, permissions: true });
  const limits = { globalPerSecond: 1e6 };
  const bot = createClient({ token: "a", baseUrl: fake.baseUrl, store: memoryStore(), limits });
  return { fake, bot };
}

const TYPE = {
  text: 0,
  voice: 2,
  category: 4,
  news: 5,
  public: 11,
  private: 12,
  stage: 13,
  forum: 15,
};
const hi = { content: "hi" };
const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString();
const poll = { question: { text: "?" }, answers: [{ poll_media: { text: "a" } }] };

/** The kind of channel that a function is for, where that is not a text channel. */
const HOMES = [
  [/^threads\.(addMember|removeMember|join|leave|getMember|listMembers)/, "thread"],
  [/^(channels\.setVoiceStatus|soundboard\.send|members\.update$)/, "voice"],
  [/^(stageInstances|voice)\./, "stage"],
  [/^forumTags\./, "forum"],
  [/^(channels\.follow|messages\.crosspost)/, "news"],
];

function kindOfChannel(name, { when = [] }) {
  if (when.includes("privateThread")) return "privateThread";
  if (when.includes("locked")) return "locked";
  if (when.includes("inChannel")) return "voice";
  const asked = ["thread", "voice", "stage", "forum"].find((kind) => when.includes(kind));
  const home = HOMES.find(([pattern]) => pattern.test(name))?.[1];
  return asked ?? home ?? "text";
}

/** While it sets things up, the bot also has a role with Administrator. */
async function seed({ fake, bot, botPermissions, rule }) {
  // The guild in which the fake makes up invites and webhooks, as other people's.
  const [{ id }] = await bot.guilds.list();
  const parent_id = fake.id();
  const guild = fake.addGuild({
    id,
    botPermissions,
    roles: [
      { name: "set-up", permissions: String(Permission.Administrator) },
      { name: "low" },
      { name: "managed", managed: true },
      { name: "admin", permissions: String(Permission.Administrator) },
      { name: "high", position: 50 },
    ],
    channels: [
      { id: parent_id, name: "text" },
      ...["voice", "stage", "forum", "news", "category"].map((name) => ({
        name,
        type: TYPE[name],
      })),
      ...[TYPE.public, TYPE.private].map((type) => ({
        name: `thread ${type}`,
        type,
        parent_id,
        owner_id: fake.id(),
      })),
    ],
  });
  const byName = (list) => Object.fromEntries(list.map((each) => [each.name, each.id]));
  const [roles, channels] = [byName(guild.roles), byName(guild.channels)];
  fake.addMember(id, { user: { id: fake.botId }, roles: [roles["set-up"]] });
  const member = (...held) => fake.addMember(id, { roles: held }).user.id;
  const users = { low: member(), high: member(roles.high), admin: member(roles.admin) };
  if (rule.feature) await bot.guilds.update(id, { features: [rule.feature] });
  return { id, roles, channels, users };
}

async function threadOf(kind, isOthers, bot, { channels }) {
  const type = kind === "privateThread" ? TYPE.private : TYPE.public;
  const id = isOthers
    ? channels[`thread ${type}`]
    : (await bot.threads.create(channels.text, { name: "thread", type })).id;
  await bot.threads.join(id);
  if (kind === "locked") await bot.channels.update(id, { locked: true });
  return id;
}

function eventIn(kind, channel_id) {
  const event = { name: "event", privacy_level: 2, scheduled_start_time: inHours(1) };
  if (kind !== "text") return { ...event, entity_type: kind === "stage" ? 1 : 2, channel_id };
  const external = { entity_metadata: { location: "here" }, scheduled_end_time: inHours(2) };
  return { ...event, entity_type: 3, ...external };
}

export async function caseFor(setting) {
  const { fake, bot, operation, rule, breaksCheck } = setting;
  const { name } = operation;
  const { when = [], check } = rule;
  const guild = await seed(setting);
  const isOthers = when.includes("others") || (check === "own" && breaksCheck);
  const kind = kindOfChannel(name, rule);
  const isOthersThread = isOthers && !name.startsWith("messages.");
  const channelId = guild.channels[kind] ?? (await threadOf(kind, isOthersThread, bot, guild));
  const roleId =
    guild.roles[(breaksCheck && { aboveRoles: "high", unmanagedRoles: "managed" }[check]) || "low"];
  const userId =
    guild.users[
      (breaksCheck && { aboveMember: "high", notAdministrator: "admin" }[check]) || "low"
    ];
  const bits = String(breaksCheck ? Permission.Stream : Permission.ViewChannel);
  const author = { id: isOthers ? userId : fake.botId };
  const hasMessage = /^(messages|pins|polls|reactions)\.|FromMessage/.test(name);
  let messageId;
  if (hasMessage && name.startsWith("polls.") && !isOthers) {
    messageId = (await bot.messages.create(channelId, { poll })).id;
  } else if (hasMessage) {
    const fields = {
      ...hi,
      author,
      pinned: true,
      ...(name.startsWith("polls.") && { poll: { ...poll, expiry: inHours(1) } }),
    };
    messageId = fake.addMessage(channelId, fields).id;
  }

  const smallest = (target) =>
    least(operations.find((each) => each.name === target).body, () => fake.id());
  /** The bot's own, or one that the fake has never seen. Discord says who made it, and so do we. */
  async function made(getter, create, field = "id") {
    if (!isOthers) return (await create())[field];
    const makers = { user: author, inviter: author, creator_id: author.id };
    if (getter) fake.on(getter, () => ({ ...makers, guild_id: guild.id }));
    return fake.id();
  }
  const params = {
    guild_id: () => guild.id,
    channel_id: () => channelId,
    message_id: () => messageId,
    user_id: () => (name === "members.add" ? fake.id() : userId),
    role_id: () => roleId,
    overwrite_id: () => roleId,
    emoji_name: () => "👍",
    emoji: () => "👍",
    emoji_id: () =>
      made("emojis.get", () => bot.emojis.create(guild.id, smallest("emojis.create"))),
    sticker_id: () =>
      made("stickers.getForGuild", () =>
        bot.stickers.create(guild.id, smallest("stickers.create")),
      ),
    sound_id: () =>
      made(
        "soundboard.get",
        () => bot.soundboard.create(guild.id, smallest("soundboard.create")),
        "sound_id",
      ),
    guild_scheduled_event_id: () =>
      made("scheduledEvents.get", () =>
        bot.scheduledEvents.create(guild.id, eventIn(kind, channelId)),
      ),
    webhook_id: () => made(undefined, () => bot.webhooks.create(channelId, { name: "hook" })),
    ...(name.startsWith("invites.") && {
      code: () => made("invites.get", () => bot.invites.create(channelId, {}), "code"),
    }),
  };
  const args = [];
  for (const param of operation.params) {
    args.push((await params[param.name]?.()) ?? least(param.shape, () => fake.id()));
  }
  if (/^bans\.(get|delete)/.test(name)) await bot.bans.create(guild.id, userId);

  const overwrite = { id: roleId, type: 0, allow: bits };
  const fields = {
    "message.embeds": { message: { embeds: [{ title: "a" }] } },
    archived: { archived: true },
    channel_id: { channel_id: channelId },
    communication_disabled_until: { communication_disabled_until: inHours(1) },
    content: hi,
    deaf: { deaf: true },
    embeds: { embeds: [{ title: "a" }] },
    files: { files: [new File(["a"], "a.txt")] },
    flags: { flags: 0 },
    lock_permissions: { parent_id: guild.channels.category, lock_permissions: true },
    locked: { locked: true },
    mute: { mute: true },
    name: { name: "new" },
    nick: { nick: "new" },
    permission_overwrites: { permission_overwrites: [overwrite] },
    permissions: { permissions: bits },
    poll: { poll },
    rate_limit_per_user: { rate_limit_per_user: 5 },
    request_to_speak_timestamp: { request_to_speak_timestamp: inHours(0) },
    role_ids: { role_ids: [roleId] },
    roles: { roles: [roleId] },
    tts: { tts: true },
  };
  const conditions = {
    community: { features: ["COMMUNITY"] },
    externalSound: { source_guild_id: fake.id() },
    newCategory: { parent_id: guild.channels.category },
    newPrivateThread: { type: TYPE.private },
    reply: { message_reference: { message_id: messageId } },
    voiceMessage: { content: undefined, flags: 8192, attachments: undefined, files: [voiceFile()] },
  };
  const bases = {
    "bans.bulkCreate": { user_ids: [userId, fake.addMember(guild.id).user.id] },
    "channels.follow": { webhook_channel_id: guild.channels.text },
    "channels.setOverwrite": { type: 0, allow: bits },
    "channels.reorder": { id: channelId, position: 3 },
    "messages.bulkDelete": { messages: [messageId, fake.id()] },
    "messages.create": hi,
    "messages.update": { flags: 4 },
    "roles.reorder": { id: roleId, position: breaksCheck ? 40 : 3 },
    "scheduledEvents.create": {
      entity_metadata: undefined,
      scheduled_end_time: undefined,
      ...eventIn(kind, channelId),
    },
    "stageInstances.create": { channel_id: channelId },
    "threads.create":
      kind === "forum" ? { message: hi } : { message: undefined, type: TYPE.public },
    "voice.updateCurrentState": { channel_id: channelId },
    "voice.updateState": { channel_id: channelId },
  };
  if (operation.body) {
    const field = (rule.sets ?? rule.with)?.[0];
    if (field && !fields[field]) throw new Error(`There is no sample of ${field}`);
    const smallestBody = smallest(name);
    const parts = [
      bases[name],
      fields[field],
      ...when.map((each) => conditions[each]),
      rule.equals,
    ];
    const body = Object.assign({}, ...parts);
    args.push(Array.isArray(smallestBody) ? [body] : { ...smallestBody, ...body });
  }
  if (operation.query) args.push(least(operation.query, () => fake.id()));

  await bot.roles.delete(guild.id, guild.roles["set-up"]);
  const [resource, verb] = name.split(".");
  return () => bot[resource][verb](...args);
}

function voiceFile() {
  const data = new Uint8Array(8);
  return { name: "voice.ogg", data, contentType: "audio/ogg", duration_secs: 1, waveform: "AAAA" };
}
