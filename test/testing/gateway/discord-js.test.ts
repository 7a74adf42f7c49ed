import { ButtonStyle, ChannelType, GatewayIntentBits, PermissionFlagsBits } from "discord.js";
import { describe, expect, test } from "vitest";
import { createBot, logIn, startGuild } from "./bots.ts";

const names = (manager) => manager.cache.map(({ name }) => name);

/** The arguments of each time that the client emits this event. */
function heard(client, event) {
  const all = [];
  client.on(event, (...args) => void all.push(args));
  return all;
}

describe.each([
  ["plain", false],
  ["attached", true],
])("discord.js, %s,", (_, attached) => {
  test("answers a message that comes straight after it logs in", async () => {
    const { fake, channelId } = await startGuild();
    const { Guilds, GuildMessages } = GatewayIntentBits;
    const client = createBot(fake, { attached, intents: [Guilds, GuildMessages] });
    client.on("messageCreate", async (message) => {
      if (message.content.endsWith("ping")) await message.reply("pong");
    });
    await client.login("test");

    await fake.interact("gateway", { channelId }).say(`<@${fake.botId}> ping`);
    await fake.idle();
    expect(fake.transcript(channelId)).toBe("user1: @bot ping\nbot (to user1): pong");
  });

  test("keeps a cache that follows what another client does", async () => {
    const { fake, guild: seeded, alice } = await startGuild();
    const watcher = await logIn(fake, { attached });
    const guild = (await logIn(fake, { attached })).guilds.cache.get(seeded.id);
    const seen = watcher.guilds.cache.get(seeded.id);
    expect([seen.name, seen.memberCount, names(seen.channels)]).toEqual(["Guild", 2, ["general"]]);

    await guild.setName("Renamed");
    const role = await guild.roles.create({ name: "Staff" });
    await role.edit({ name: "Mods" });
    await guild.members.addRole({ user: alice.id, role });
    const channel = await guild.channels.create({ name: "tickets", type: ChannelType.GuildText });
    await channel.permissionOverwrites.create(role, { ViewChannel: true });
    const message = await channel.send("hello");
    await message.edit("edited");
    await message.react("👍");
    await message.pin();
    const thread = await message.startThread({ name: "talk" });
    await thread.members.add(alice.id);
    await fake.idle();

    const seenChannel = seen.channels.cache.get(channel.id);
    const seenMessage = seenChannel.messages.cache.get(message.id);
    expect(seen.name).toBe("Renamed");
    expect(names(seen.members.cache.get(alice.id).roles).toSorted()).toEqual(["@everyone", "Mods"]);
    expect(seenChannel.permissionsFor(alice.id).has("ViewChannel")).toBe(true);
    expect(seenMessage).toMatchObject({ content: "edited", pinned: true });
    expect(seenChannel.lastPinTimestamp).toBeGreaterThan(0);
    expect(seenMessage.reactions.cache.get("👍")).toMatchObject({ count: 1, me: true });
    expect([...seenMessage.thread.members.cache.keys()]).toEqual([fake.botId, alice.id]);

    await role.delete();
    await channel.delete();
    await guild.members.ban(alice.id);
    await fake.idle();
    expect([names(seen.roles), names(seen.channels)]).toEqual([["@everyone"], ["general"]]);
    expect([seen.memberCount, seen.members.cache.has(alice.id)]).toEqual([1, false]);
    expect(seen.bans.cache.has(alice.id)).toBe(true);
  });

  test("follows emojis, invites, events, votes and the audit log", async () => {
    const { fake, guild: seeded, channelId, alice } = await startGuild();
    const guild = (await logIn(fake, { attached })).guilds.cache.get(seeded.id);
    const plan = (name) =>
      guild.scheduledEvents.create({
        name,
        scheduledStartTime: Date.now() + 3_600_000,
        scheduledEndTime: Date.now() + 7_200_000,
        privacyLevel: 2,
        entityType: 3,
        entityMetadata: { location: "Here" },
      });
    const early = await plan("Early");
    const watcher = await logIn(fake, { attached });
    const seen = watcher.guilds.cache.get(seeded.id);
    const entries = heard(watcher, "guildAuditLogEntryCreate");
    expect(names(seen.scheduledEvents)).toEqual(["Early"]);

    await early.delete();
    await (await plan("Late")).setName("Later");
    await guild.emojis.create({ name: "wave", attachment: Buffer.from("x"), reason: "Why not" });
    const channel = guild.channels.cache.get(channelId);
    const invite = await channel.createInvite({ maxUses: 3 });
    await (await channel.createInvite({ unique: true })).delete();
    const poll = {
      question: { text: "Tea?" },
      answers: [{ text: "Yes" }, { text: "No" }],
      duration: 1,
    };
    const { id } = await channel.send({ poll });
    fake.addVote(id, 1, alice.id);
    fake.addVote(id, 2, alice.id);
    await fake.idle();

    expect([names(seen.scheduledEvents), names(seen.emojis)]).toEqual([["Later"], ["wave"]]);
    expect(seen.invites.cache.map(({ code, maxUses }) => [code, maxUses])).toEqual([
      [invite.code, 3],
    ]);
    const { answers } = seen.channels.cache.get(channelId).messages.cache.get(id).poll;
    expect(answers.map(({ voteCount }) => voteCount)).toEqual([0, 1]);
    expect(entries.map(([{ reason }]) => reason)).toContain("Why not");
  });

  test("gets a user's command, click and modal", async () => {
    const { fake, channelId, alice } = await startGuild();
    const client = await logIn(fake, { attached });
    const row = (component) => ({ type: 1, components: [component] });
    client.on("interactionCreate", async (interaction) => {
      if (interaction.isChatInputCommand()) {
        const button = { type: 2, style: ButtonStyle.Danger, custom_id: "why", label: "Why?" };
        const content = `Warn ${interaction.options.getMember("target").displayName}`;
        await interaction.reply({ content, components: [row(button)] });
      } else if (interaction.isButton()) {
        const input = { type: 4, style: 1, custom_id: "reason", label: "Reason" };
        await interaction.showModal({ custom_id: "form", title: "Why", components: [row(input)] });
      } else {
        await interaction.deferReply();
        await interaction.editReply(interaction.fields.getTextInputValue("reason"));
      }
    });

    const asked = await alice.command("warn", { target: { user: alice.id } });
    const opened = await alice.click((await asked.message()).id, "why");
    await (await alice.submit(opened, { reason: "spam" })).message();
    expect(fake.messages(channelId).map(({ content }) => content)).toEqual(["Warn alice", "spam"]);
    await fake.idle();
  });

  test("resumes after a dropped connection, and misses nothing", async () => {
    const { fake, alice } = await startGuild();
    const client = await logIn(fake, { attached });
    const [messages, resumes] = [heard(client, "messageCreate"), heard(client, "shardResume")];
    fake.disconnect();
    await alice.say("one");
    await alice.say("two");
    await fake.idle();
    expect(messages.map(([{ content }]) => content)).toEqual(["one", "two"]);
    expect(resumes).toHaveLength(1);
  });
});

test("a user's actions reach discord.js as their events", async () => {
  const { fake, channelId } = await startGuild();
  const client = await logIn(fake);
  const log = [];
  client.on("guildMemberAdd", ({ user }) => log.push(`${user.username} joined`));
  client.on("messageCreate", ({ content, member, mentions, attachments }) =>
    log.push(
      [
        member.displayName,
        content,
        mentions.repliedUser?.username,
        attachments.first()?.name,
      ].join(),
    ),
  );
  client.on("messageUpdate", (old, { content }) => log.push(`${old.content} to ${content}`));
  client.on("messageReactionAdd", ({ emoji, count }) => log.push(`+${emoji.name} ${count}`));
  client.on("messageReactionRemove", ({ emoji, count }) => log.push(`-${emoji.name} ${count}`));
  client.on("messageDelete", ({ content }) => log.push(`${content} deleted`));
  client.on("guildMemberRemove", ({ user }) => log.push(`${user.username} left`));

  const bob = fake.interact("gateway", { channelId, username: "bob" });
  await bob.join();
  const { id } = await bob.say("a");
  await bob.reply(id, "b", { files: [new File(["x"], "x.txt")] });
  await bob.edit(id, "c");
  await bob.react(id, "<:wave:123456789012345678>");
  await bob.unreact(id, "wave:123456789012345678");
  await bob.delete(id);
  await bob.leave();
  await fake.idle();
  expect(log).toEqual([
    "bob joined",
    "bob,a,,",
    "bob,b,bob,x.txt",
    "a to c",
    "+wave 1",
    "-wave 0",
    "c deleted",
    "bob left",
  ]);
});

test("a user needs no seeded guild, and has one DM channel with the bot", async () => {
  const { fake } = await startGuild();
  const client = await logIn(fake);
  const joins = heard(client, "guildMemberAdd");
  client.on("messageCreate", async ({ author, guild }) => {
    if (!author.bot) await author.send(guild ? "in a guild" : "in a DM");
  });
  const user = fake.interact("gateway", { username: "bob" });
  const inDm = fake.interact("gateway", { userId: user.id, guildId: null });
  await user.say("hello");
  await fake.idle();
  await inDm.say("again");
  await fake.idle();
  expect(fake.transcript(inDm.channelId)).toBe("bot: in a guild\nbob: again\nbot: in a DM");
  expect(joins).toEqual([]);
});

test.each([
  [undefined, true],
  [PermissionFlagsBits.ViewChannel, false],
  [
    PermissionFlagsBits.ViewChannel |
      PermissionFlagsBits.ManageMessages |
      PermissionFlagsBits.KickMembers,
    true,
  ],
])("with botPermissions of %s, deletable and kickable are %s", async (botPermissions, may) => {
  const { fake, alice } = await startGuild({}, { botPermissions });
  const messages = heard(await logIn(fake), "messageCreate");
  await alice.say("spam");
  await fake.idle();
  const [[{ deletable, member }]] = messages;
  expect([deletable, member.kickable]).toEqual([may, may]);
});

test("discord.js fetches a large guild's members in chunks", async () => {
  const { fake, guild } = await startGuild({}, { members: 2500 });
  const { members, large } = (await logIn(fake)).guilds.cache.get(guild.id);
  expect([large, members.cache.size]).toEqual([true, 1]);
  expect((await members.fetch()).size).toBe(2501);
  expect([...(await members.fetch({ query: "BO" })).keys()]).toEqual([fake.botId]);
});

test.each([
  [false, "shardReady"],
  [true, "shardResume"],
])(
  "after Invalid Session with resumable %s, discord.js comes back by %s",
  async (resumable, event) => {
    const { fake, guild, alice } = await startGuild();
    const client = await logIn(fake);
    const [returns, messages] = [heard(client, event), heard(client, "messageCreate")];
    fake.invalidateSession({ resumable });
    fake.addMember(guild.id);
    await fake.idle();
    await alice.say("back?");
    await fake.idle();
    expect([returns.length, messages.length]).toEqual([1, 1]);
    expect(client.guilds.cache.get(guild.id).memberCount).toBe(3);
  },
);

test("each shard of discord.js gets its own guilds", async () => {
  const { fake } = await startGuild({}, { id: String(6n << 22n) });
  const { channels } = fake.addGuild({ id: String(7n << 22n), channels: [{}] });
  const client = await logIn(fake, { shardCount: 2, ws: {} });
  const raw = heard(client, "raw");
  await fake.interact("gateway", { channelId: channels[0].id }).say("hello");
  await fake.idle();
  expect(client.guilds.cache.map(({ shardId }) => shardId).toSorted((a, b) => a - b)).toEqual([
    0, 1,
  ]);
  expect(raw.map(([{ t }, shard]) => [t, shard])).toEqual([["MESSAGE_CREATE", 1]]);
});

test("a bot stays logged in across a reset, and has only the new guilds", async () => {
  const { fake } = await startGuild();
  const client = await logIn(fake);
  const joins = heard(client, "guildCreate");
  fake.reset();
  const { channels } = fake.addGuild({ name: "Next", members: 3, channels: [{ name: "new" }] });
  await fake.idle();
  expect([names(client.guilds), names(client.channels)]).toEqual([["Next"], ["new"]]);
  expect(joins.map(([{ memberCount }]) => memberCount)).toEqual([4]);
  expect((await client.channels.cache.get(channels[0].id).send("hi")).author.id).toBe(
    client.user.id,
  );
});

test("a revoked token fails discord.js's login", async () => {
  const { fake } = await startGuild();
  fake.revoke("test");
  await expect(createBot(fake).login("test")).rejects.toMatchObject({ code: "TokenInvalid" });
});
