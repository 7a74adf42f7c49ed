// Libraries that we did not write judge the gateway, its compression included.
import { createBot } from "@discordeno/bot";
import { Client } from "oceanic.js";
import { createClient, memoryStore } from "routecord";
import { expect, onTestFinished, test } from "vitest";
import { ALL_INTENTS, startGuild } from "./bots.ts";

/** Changes the guild through another client, so that only events can tell the bot. */
async function rearrange(fake, guildId, userId) {
  await using other = createClient({ token: "other", baseUrl: fake.baseUrl, store: memoryStore() });
  const role = await other.roles.create(guildId, { name: "Staff" });
  await other.members.addRole(guildId, userId, role.id);
  const { id } = await other.channels.create(guildId, { name: "old" });
  await other.channels.update(id, { name: "new" });
  await other.channels.delete((await other.channels.create(guildId, { name: "gone" })).id);
  await fake.idle();
  return role;
}

test.each([false, "zlib-stream", "zstd-stream"])(
  "oceanic.js logs in with compress: %s, and its cache follows the fake",
  async (compress) => {
    const { fake, guild: seeded, channelId, alice } = await startGuild({}, { members: 1500 });
    const client = new Client({
      auth: "Bot test",
      rest: { baseURL: fake.baseUrl },
      gateway: { intents: ALL_INTENTS, compress, getAllUsers: true, guildCreateTimeout: 50 },
    });
    const errors = [];
    client.on("error", (error) => errors.push(error));
    client.on("messageCreate", async ({ content, channel }) => {
      if (content === "ping") await channel.createMessage({ content: "pong" });
    });
    client.on("interactionCreate", (interaction) => interaction.reply({ content: "done" }));
    onTestFinished(() => client.disconnect(false));
    const ready = new Promise((resolve) => client.once("ready", resolve));
    await client.connect();
    await ready;

    const role = await rearrange(fake, seeded.id, alice.id);
    await alice.say("ping");
    await fake.idle();
    await alice.command("work");
    await fake.idle();

    const guild = client.guilds.get(seeded.id);
    expect(errors).toEqual([]);
    expect(guild.members.size).toBe(1501);
    expect(guild.channels.map(({ name }) => name)).toEqual(["general", "new"]);
    expect(guild.members.get(alice.id).roles).toEqual([role.id]);
    expect(guild.roles.get(role.id).name).toBe("Staff");
    const cached = guild.channels.get(channelId).messages.map(({ content }) => content);
    expect(cached).toEqual(["ping", "pong", "done"]);
  },
);

// It keeps no cache, so the test keeps one from its events.
test.each([null, "zlib-stream"])(
  "discordeno logs in with transportCompression: %s, and follows the fake",
  async (transportCompression) => {
    const { fake, guild: seeded, channelId, alice } = await startGuild();
    const channels = new Map();
    const keep = ({ id, name }) => void channels.set(id, name);
    const roles = [];
    const bot = createBot({
      token: fake.token,
      intents: ALL_INTENTS,
      rest: { proxy: { baseUrl: `${fake.origin}/api` } },
      gateway: { transportCompression },
      desiredProperties: {
        guild: { id: true, channels: true },
        channel: { id: true, name: true },
        member: { roles: true },
        message: { channelId: true, content: true },
        interaction: { id: true, token: true },
      },
      events: {
        guildCreate: (guild) => guild.channels.forEach(keep),
        channelCreate: keep,
        channelUpdate: keep,
        channelDelete: ({ id }) => channels.delete(id),
        guildMemberUpdate: (member) => roles.push(...member.roles.map(String)),
        interactionCreate: (interaction) => interaction.respond("done"),
        async messageCreate({ channelId: id, content }) {
          if (content === "ping") await bot.helpers.sendMessage(id, { content: "pong" });
        },
      },
    });
    onTestFinished(() => bot.shutdown());
    await bot.start();

    const role = await rearrange(fake, seeded.id, alice.id);
    await alice.say("ping");
    await fake.idle();
    await alice.command("work");
    await fake.idle();

    expect(String(bot.id)).toBe(fake.botId);
    expect([[...channels.values()], roles]).toEqual([["general", "new"], [role.id]]);
    expect(fake.messages(channelId).map(({ content }) => content)).toEqual([
      "ping",
      "pong",
      "done",
    ]);
  },
);
