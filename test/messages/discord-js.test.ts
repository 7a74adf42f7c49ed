// A discord.js bot on the fake's gateway, which does each job with the client that attach returns.
import { once } from "node:events";
import { Client, MessageFlags, SlashCommandBuilder } from "discord.js";
import { attach } from "routecord/discord.js";
import { syncCommands } from "routecord/interactions";
import { purge, splitMessage, streamMessage, withTyping } from "routecord/messages";
import { createFakeDiscord } from "routecord/testing";
import { expect, onTestFinished, test, vi } from "vitest";

const TEXT = "A long answer. ".repeat(200);
const PARTS = splitMessage(TEXT);

async function* chunks() {
  yield* TEXT.match(/.{1,40}/g);
}

async function logIn() {
  const fake = await createFakeDiscord({ limits: false });
  const [{ id: channelId }] = fake.addGuild({ channels: [{ name: "general" }] }).channels;
  const intents = ["Guilds", "GuildMessages", "MessageContent"];
  const client = new Client({ intents, rest: { api: `${fake.origin}/api` } });
  const discord = attach(client);
  onTestFinished(() => client.destroy().then(() => fake.close()));
  await Promise.all([once(client, "clientReady"), client.login(fake.token)]);
  return { fake, client, discord, channelId, user: fake.interact("gateway", { channelId }) };
}

test.each([
  ["has no answer", () => {}, 0],
  ["it has deferred", (it) => it.deferReply({ flags: "Ephemeral" }), MessageFlags.Ephemeral],
])("it syncs a builder, and streams to an interaction that %s", async (_, prepare, flags) => {
  const { fake, client, discord, channelId, user } = await logIn();
  const commands = [new SlashCommandBuilder().setName("ask").setDescription("Ask")];
  const sync = () => syncCommands(discord, client.application.id, commands);
  expect([(await sync()).added, (await sync()).added]).toEqual([["ask"], []]);

  const answering = once(client, "interactionCreate").then(async ([interaction]) => {
    await prepare(interaction);
    await streamMessage(discord, interaction, chunks());
  });
  await Promise.all([user.command("ask"), answering]);
  expect(fake.messages(channelId)).toMatchObject(PARTS.map((content) => ({ content, flags })));
});

test("it types, streams to a channel and its webhook, and purges", async () => {
  const { fake, client, discord, channelId } = await logIn();
  await withTyping(discord, channelId, () =>
    vi.waitFor(() => expect(fake.callsTo("channels.triggerTyping")).toHaveLength(1), 10_000),
  );
  const webhook = await client.channels.cache.get(channelId).createWebhook({ name: "hook" });
  for (const target of [channelId, webhook]) await streamMessage(discord, target, chunks());
  expect(fake.messages(channelId).map(({ content }) => content)).toEqual([...PARTS, ...PARTS]);
  expect(await purge(discord, channelId, { count: 10 })).toBe(2 * PARTS.length);
  expect(fake.messages(channelId)).toEqual([]);
});
