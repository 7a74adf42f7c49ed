// An interactions endpoint. Its one command, /roles, answers with a guild's roles as a file.
//   DISCORD_TOKEN=… DISCORD_PUBLIC_KEY=… PORT=3000 npx tsx examples/slash-command.ts
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import {
  createClient,
  InteractionCallbackTypes,
  InteractionContextType,
  InteractionTypes,
  MessageFlags,
  Permission,
} from "routecord";
import type { ApplicationId, GuildId, InteractionId } from "routecord";

/** As much of an incoming interaction as this program reads. */
interface Interaction {
  type: InteractionTypes;
  id: InteractionId;
  token: string;
  application_id: ApplicationId;
  guild_id?: GuildId;
  data?: { name?: string };
}

const MAX_BODY_BYTES = 1024 * 1024;

const { DISCORD_TOKEN, DISCORD_PUBLIC_KEY, DISCORD_BASE_URL, PORT = "3000" } = process.env;
if (!DISCORD_TOKEN || !DISCORD_PUBLIC_KEY) {
  console.error("Set DISCORD_TOKEN and DISCORD_PUBLIC_KEY.");
  process.exit(2);
}

const discord = createClient({ token: DISCORD_TOKEN, baseUrl: DISCORD_BASE_URL });
const keyBytes = Buffer.from(DISCORD_PUBLIC_KEY, "hex");
const publicKey = await crypto.subtle.importKey("raw", keyBytes, "Ed25519", false, ["verify"]);

function isFromDiscord({ headers }: IncomingMessage, body: Buffer): Promise<boolean> {
  const signature = Buffer.from(String(headers["x-signature-ed25519"]), "hex");
  const signed = Buffer.concat([Buffer.from(String(headers["x-signature-timestamp"])), body]);
  return crypto.subtle.verify("Ed25519", publicKey, signature, signed);
}

async function sendRoles({ application_id, token }: Interaction, guildId: GuildId): Promise<void> {
  const { interactions } = discord;
  try {
    const roles = await discord.roles.list(guildId);
    const names = roles.toSorted((a, b) => b.position - a.position).map(({ name }) => `${name}\n`);
    const files = [new File(names, "roles.txt")];
    await interactions.updateOriginal(application_id, token, {
      content: `${roles.length} roles, highest first.`,
      files,
    });
  } catch (error) {
    // Otherwise the user sees "thinking…" until the token expires.
    await interactions.updateOriginal(application_id, token, { content: "That did not work." });
    throw error;
  }
}

async function handle(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES)) {
    return response.writeHead(400, { connection: "close" }).end();
  }
  const body = await buffer(request);
  if (!(await isFromDiscord(request, body))) return response.writeHead(401).end();

  const interaction = JSON.parse(body.toString()) as Interaction;
  const { type, id, token, guild_id, data } = interaction;
  if (type === InteractionTypes.Ping) {
    response.setHeader("content-type", "application/json");
    return response.end(JSON.stringify({ type: InteractionCallbackTypes.Pong }));
  }
  if (data?.name !== "roles" || !guild_id) return response.writeHead(400).end();

  // Deferring by a call, and not in the response, tells us when the answer can be edited.
  await discord.interactions.respond(id, token, {
    type: InteractionCallbackTypes.DeferredChannelMessageWithSource,
    data: { flags: MessageFlags.Ephemeral },
  });
  response.writeHead(202).end();
  return sendRoles(interaction, guild_id);
}

const application = await discord.applications.getCurrent();
await discord.commands.create(application.id, {
  name: "roles",
  description: "List this server's roles",
  contexts: [InteractionContextType.Guild],
  default_member_permissions: Permission.ManageRoles,
});

const server = createServer((request, response) => {
  handle(request, response).catch((error: unknown) => {
    console.error(error);
    if (!response.headersSent) response.writeHead(500).end();
  });
});
// Discord needs HTTPS, so a reverse proxy or a tunnel goes in front.
server.listen(Number(PORT), "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
