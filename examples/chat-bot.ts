// A chat bot. `/ask` streams a model's answer into Discord as it is written. MODEL_URL is the
// chat completions URL of any server that speaks OpenAI's protocol, and MODEL_KEY is optional.
//   DISCORD_TOKEN=… DISCORD_PUBLIC_KEY=… MODEL_URL=… MODEL=… PORT=3000 node examples/chat-bot.ts
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import {
  ApplicationCommandOptionType as Option,
  createClient,
  InteractionCallbackTypes as Callback,
  InteractionTypes,
  MessageFlags,
} from "routecord";
import {
  type CommandInteraction,
  defineCommand,
  readOptions,
  SignatureError,
  syncCommands,
  verifyInteraction,
} from "routecord/interactions";
import { IncompleteStreamError, streamMessage } from "routecord/messages";

const { DISCORD_TOKEN, DISCORD_PUBLIC_KEY = "", DISCORD_BASE_URL, PORT = "3000" } = process.env;
const { MODEL_URL = "", MODEL, MODEL_KEY } = process.env;
if (!DISCORD_TOKEN || !DISCORD_PUBLIC_KEY || !MODEL_URL) {
  console.error("Set DISCORD_TOKEN, DISCORD_PUBLIC_KEY and MODEL_URL.");
  process.exit(2);
}

/** An interaction's token lasts 15 minutes. */
const DEADLINE_MS = 14 * 60_000;

const discord = createClient({ token: DISCORD_TOKEN, baseUrl: DISCORD_BASE_URL });

const ask = defineCommand({
  name: "ask",
  description: "Ask the model",
  options: [
    { type: Option.String, name: "question", description: "What to ask", required: true },
    { type: Option.Boolean, name: "private", description: "Show the answer only to you" },
  ],
});

async function* complete(question: string, signal: AbortSignal): AsyncGenerator<string> {
  const response = await fetch(MODEL_URL, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      ...(MODEL_KEY && { authorization: `Bearer ${MODEL_KEY}` }),
    },
    body: JSON.stringify({
      model: MODEL,
      stream: true,
      messages: [{ role: "user", content: question }],
    }),
    signal,
  });
  if (!response.ok) throw new Error(`The model answered ${response.status}.`);
  for await (const line of createInterface(Readable.from(response.body!))) {
    if (line === "data: [DONE]") return;
    if (line.startsWith("data:")) yield JSON.parse(line.slice(5)).choices[0]?.delta.content ?? "";
  }
  throw new Error("The model's answer broke off.");
}

async function answer(interaction: CommandInteraction): Promise<void> {
  const options = readOptions(interaction, ask);
  const flags = options.private ? MessageFlags.Ephemeral : 0;
  const done = new AbortController();
  const signal = AbortSignal.any([done.signal, AbortSignal.timeout(DEADLINE_MS)]);
  try {
    // This defers, so the user sees "thinking…" until the first words come.
    const chunks = complete(options.question, signal);
    const messages = await streamMessage(discord, interaction, chunks, { flags });
    if (messages.length === 0) throw new Error("The model said nothing.");
  } catch (error) {
    console.error(error);
    // If Discord refused the answer, it would refuse this too.
    if (error instanceof IncompleteStreamError) return;
    await streamMessage(discord, interaction, "The model failed. Try again.", { flags });
  } finally {
    done.abort();
  }
}

async function handle(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  const interaction = await verifyInteraction(request, DISCORD_PUBLIC_KEY);
  if (interaction.type === InteractionTypes.Ping) {
    const pong = JSON.stringify({ type: Callback.Pong });
    return response.setHeader("content-type", "application/json").end(pong);
  }
  if (interaction.type !== InteractionTypes.ApplicationCommand)
    return response.writeHead(400).end();
  response.writeHead(202).end();
  return answer(interaction);
}

// This deletes the application's other commands, so give the example an application of its own.
const application = await discord.applications.getCurrent();
await syncCommands(discord, application.id, [ask]);

const server = createServer((request, response) => {
  handle(request, response).catch((error: unknown) => {
    if (!(error instanceof SignatureError)) console.error(error);
    if (!response.headersSent)
      response.writeHead(error instanceof SignatureError ? 401 : 500).end();
  });
});
// Discord needs HTTPS, so a reverse proxy or a tunnel goes in front.
server.listen(Number(PORT), "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
