// Runs the compiled block at the given URL against a fake of its own.
import "../../own-sockets-only.ts";
import { createClient } from "routecord";
import { createFakeDiscord } from "routecord/testing";

const fake = await createFakeDiscord();
const interaction = fake.createInteraction();

globalThis.token = process.env.DISCORD_TOKEN = "test";
globalThis.baseUrl = fake.baseUrl;
globalThis.redisUrl = process.env.REDIS_URL!;
globalThis.discord = createClient({ token, baseUrl });
globalThis.guildId = fake.id();
globalThis.channelId = interaction.channelId;
globalThis.messageId = fake.addMessage(channelId, { content: "hello" }).id;
globalThis.userId = fake.id();
globalThis.roleId = fake.id();
globalThis.applicationId = interaction.applicationId;
globalThis.webhookId = fake.id();
globalThis.webhookToken = "webhook-token";
globalThis.interactionId = interaction.id;
globalThis.interactionToken = interaction.token;

// A block that serves takes any free port, and exports its server so that the process can end.
process.env.PORT = "0";
const { server } = await import(process.argv[2]!);
server?.unref();
await fake.close();
