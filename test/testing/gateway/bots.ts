import { Client, GatewayIntentBits, Partials } from "discord.js";
import { memoryStore } from "routecord";
import { attach } from "routecord/discord.js";
import { createFakeDiscord } from "routecord/testing";
import { onTestFinished } from "vitest";

export const ALL_INTENTS = Object.values(GatewayIntentBits)
  .filter((bit) => typeof bit === "number")
  .reduce((all, bit) => all | bit);

/** A fake with one guild, which has a channel and a member. */
export async function startGuild(options = {}, seed = {}) {
  const fake = await createFakeDiscord({ limits: false, ...options });
  onTestFinished(() => fake.close());
  const guild = fake.addGuild({
    name: "Guild",
    channels: [{ name: "general" }],
    members: [{ user: { username: "alice" } }],
    ...seed,
  });
  const channelId = guild.channels[0].id;
  const alice = fake.interact("gateway", { channelId, userId: guild.members[0]?.user.id });
  return { fake, guild, channelId, alice };
}

/** A discord.js client that is not yet logged in. */
export function createBot(fake, { attached = false, ...options } = {}) {
  const client = new Client({
    intents: ALL_INTENTS,
    partials: [Partials.Channel],
    rest: { api: `${fake.origin}/api` },
    // Or it waits 5 s before it identifies again.
    ws: { buildIdentifyThrottler: () => ({ waitForIdentify: async () => {} }) },
    ...options,
  });
  if (attached) attach(client.rest, { store: memoryStore() });
  onTestFinished(() => client.destroy());
  return client;
}

export async function logIn(fake, options) {
  const client = createBot(fake, options);
  await client.login("test");
  await fake.idle();
  return client;
}
