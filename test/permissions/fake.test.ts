import { Permission as P } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import { expect, test } from "vitest";
import { allow, deny, startGuild, TALK } from "./guild.ts";

const hi = { content: "hi" };
const idsOf = (list) => list.map(({ id }) => id);

test("nothing is refused by default, or in a guild that the bot owns or that was never seeded", async () => {
  const off = await startGuild(0n, undefined, { permissions: undefined });
  await off.bot.roles.create(off.guild.id, {});

  const { fake, bot } = await startGuild(0n);
  await bot.roles.create(fake.addGuild().id, {});
  await bot.members.kick(fake.id(), fake.id());
  await bot.messages.create(fake.id(), hi);
  await expect(createFakeDiscord({ permissions: true, store: false })).rejects.toThrow("store");
});

test("a refusal is Discord's, counts as invalid, and comes before a test's handler", async () => {
  const { fake, bot, guild } = await startGuild(0n);
  fake.on("roles.create", () => expect.unreachable());
  await expect(bot.roles.create(guild.id, {})).rejects.toMatchObject({
    status: 403,
    body: { code: 50013, message: "Missing Permissions" },
  });
  expect([fake.stats.invalid, fake.calls[0].applied]).toEqual([1, false]);
});

test("lists leave out what the bot cannot see", async () => {
  const { bot, guild, ids } = await startGuild(
    TALK | P.Connect | P.CreateEvents | P.ManageRoles,
    (ids) => ({
      channels: [
        { id: ids.channel },
        { id: ids.role, permission_overwrites: [deny(ids.everyone, P.ViewChannel)] },
        { type: 11, parent_id: ids.channel },
        { type: 12, parent_id: ids.channel },
        { type: 11, parent_id: ids.role },
        { type: 2 },
      ],
    }),
  );
  const [, , open, secret, , voice] = idsOf(guild.channels);
  expect(idsOf((await bot.threads.listActive(guild.id)).threads)).toEqual([open]);
  await expect(bot.channels.get(secret)).rejects.toMatchObject({ code: 50001 });

  await bot.scheduledEvents.create(guild.id, {
    name: "a",
    privacy_level: 2,
    entity_type: 2,
    channel_id: voice,
    scheduled_start_time: "2999-01-01T00:00:00Z",
  });
  expect(await bot.scheduledEvents.list(guild.id)).toHaveLength(1);
  await bot.channels.setOverwrite(voice, guild.id, { type: 0, deny: P.ViewChannel });
  expect(await bot.scheduledEvents.list(guild.id)).toEqual([]);
  expect(idsOf(await bot.channels.list(guild.id))).toEqual([ids.channel]);
  const [listed] = await bot.guilds.list();
  expect(listed.permissions).toBe(guild.botRole.permissions);
});

test("a seed's permissions may be bigints", async () => {
  const { bot, ids } = await startGuild(0n, (ids) => ({
    roles: [{ name: "@everyone", permissions: TALK }],
    channels: [
      {
        id: ids.channel,
        permission_overwrites: [{ id: ids.everyone, type: 0, deny: P.SendMessages }],
      },
    ],
  }));
  await expect(bot.messages.create(ids.channel, hi)).rejects.toMatchObject({ code: 50013 });
});

test("an overwrite that is sent as a number counts", async () => {
  const { bot, guild, ids } = await startGuild(TALK | P.ManageRoles, (ids) => ({
    channels: [{ id: ids.channel }],
  }));
  const path = `/channels/${ids.channel}/permissions/${guild.id}`;
  await bot.request("PUT", path, { type: 0, deny: Number(P.SendMessages) });
  await expect(bot.messages.create(ids.channel, hi)).rejects.toMatchObject({ code: 50013 });
});

test("joining another's reaction needs no Add Reactions", async () => {
  const { fake, bot, ids } = await startGuild(TALK | P.ReadMessageHistory, (ids) => ({
    channels: [{ id: ids.channel }],
  }));
  const { id } = fake.addMessage(ids.channel, hi);
  fake.addReaction(id, "👍", fake.id());
  await bot.reactions.add(ids.channel, id, "👍");
  await expect(bot.reactions.add(ids.channel, id, "👎")).rejects.toMatchObject({ code: 50013 });
});

test("roles that a call leaves as they are need no rank", async () => {
  const { bot, guild, ids } = await startGuild(P.ManageRoles, (ids) => ({
    roles: [{ position: 2 }, { position: 3 }, { id: ids.role, position: 30 }],
    members: [{ roles: [ids.role] }],
  }));
  const [first, second] = idsOf(guild.roles);
  await bot.members.update(guild.id, guild.members[0].user.id, { roles: [ids.role, first] });
  // As discord.js does, with every role renumbered.
  const order = [guild.id, second, first, guild.botRole.id, ids.role];
  await bot.roles.reorder(
    guild.id,
    order.map((id, position) => ({ id, position })),
  );
  const lowered = bot.roles.reorder(guild.id, [{ id: ids.role, position: 1 }]);
  await expect(lowered).rejects.toMatchObject({ code: 50013 });
});

test("a Manage Roles overwrite lets the bot allow what it lacks, and only an administrator gives one to a new channel", async () => {
  const { bot, guild, ids } = await startGuild(TALK | P.ManageRoles | P.ManageChannels, (ids) => ({
    channels: [{ id: ids.channel, permission_overwrites: [allow(ids.bot, P.ManageRoles, 1)] }],
  }));
  await bot.channels.setOverwrite(ids.channel, guild.id, { type: 0, allow: P.EmbedLinks });
  const permission_overwrites = [allow(ids.bot, P.ManageRoles, 1)];
  const created = bot.channels.create(guild.id, { name: "a", permission_overwrites });
  await expect(created).rejects.toMatchObject({ code: 50013 });
});

test("a channel that is synced follows its category", async () => {
  const { bot, guild, ids } = await startGuild(TALK | P.ManageRoles | P.ManageChannels, (ids) => ({
    channels: [
      { id: ids.channel, type: 4, permission_overwrites: [deny(ids.everyone, P.SendMessages)] },
      { parent_id: ids.channel, permission_overwrites: [deny(ids.bot, P.SendMessages, 1)] },
    ],
  }));
  const synced = await bot.channels.create(guild.id, { name: "a", parent_id: ids.channel });
  await expect(bot.messages.create(synced.id, hi)).rejects.toMatchObject({ code: 50013 });
  await bot.channels.deleteOverwrite(ids.channel, guild.id);
  await bot.messages.create(synced.id, hi);
  await expect(bot.messages.create(guild.channels[1].id, hi)).rejects.toMatchObject({
    code: 50013,
  });
});

test("who made an emoji is shown only to a bot that can make them", async () => {
  const { fake, bot, guild } = await startGuild(P.ManageRoles, (ids) => ({
    roles: [{ id: ids.role, permissions: String(P.CreateGuildExpressions) }],
    members: [{ user: { id: ids.bot }, roles: [ids.role] }],
  }));
  await bot.emojis.create(guild.id, { name: "aa", image: "data:image/png;base64,AAAA" });
  expect((await bot.emojis.list(guild.id))[0].user.id).toBe(fake.botId);
  await bot.roles.delete(guild.id, guild.roles[0].id);
  expect((await bot.emojis.list(guild.id))[0]).not.toHaveProperty("user");
});

test("an interaction carries the user's and the bot's permissions in its channel", async () => {
  const { fake, guild, ids } = await startGuild(TALK | P.EmbedLinks, (ids) => ({
    roles: [
      { name: "@everyone", permissions: String(TALK) },
      { id: ids.role, permissions: String(P.BanMembers) },
    ],
    channels: [
      { id: ids.channel, permission_overwrites: [deny(ids.everyone, P.SendMessages)] },
      {},
    ],
    members: [{ roles: [ids.role] }, {}],
  }));
  const [userId, otherId] = guild.members.map(({ user }) => user.id);
  const elsewhere = guild.channels[1].id;
  let got;
  const endpoint = async (request) => {
    got = await request.json();
    return Response.json({ type: 4, data: hi });
  };
  const options = { who: { user: otherId }, where: { channel: elsewhere } };

  await fake.interact(endpoint, { channelId: ids.channel, userId }).command("a", options);
  expect(got.member.permissions).toBe(String(P.ViewChannel | P.BanMembers));
  expect(got.channel.permissions).toBe(got.member.permissions);
  expect(got.app_permissions).toBe(String(P.ViewChannel | P.EmbedLinks));
  expect(got.data.resolved.members[otherId].permissions).toBe(String(P.ViewChannel));
  expect(got.data.resolved.channels[elsewhere]).toMatchObject({
    permissions: String(TALK | P.BanMembers),
    app_permissions: String(TALK | P.EmbedLinks),
  });

  await fake.interact(endpoint, { channelId: ids.channel, userId, permissions: 1n }).command("a");
  expect(got.member.permissions).toBe("1");
  await fake.interact(endpoint, { guildId: null }).command("a");
  const inDm = P.AttachFiles | P.EmbedLinks | P.MentionEveryone | P.UseExternalEmojis;
  expect(got.app_permissions).toBe(String(inDm));
});
