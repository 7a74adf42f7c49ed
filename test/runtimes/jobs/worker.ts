import { createClient } from "routecord";
import { defineCommand, readOptions, syncCommands, verifyEvent } from "routecord/interactions";
import { purge, splitMessage, streamMessage, withTyping } from "routecord/messages";

const ping = defineCommand({ name: "ping", description: "Pong" });

/** Does each job once, and returns what came of it. */
export async function jobs({ baseUrl, channelId, interaction, text, lambda, publicKey }) {
  const discord = createClient({ token: "t", baseUrl });
  async function* slowly() {
    for (let at = 0; at < text.length; at += 100) {
      yield await new Promise((resolve) => setTimeout(resolve, 10, text.slice(at, at + 100)));
    }
  }
  const contents = (messages) => messages.map(({ content }) => content);
  const sync = () => syncCommands(discord, interaction.applicationId, [ping]);
  return {
    answered: contents(await streamMessage(discord, interaction, new Response(text).body)),
    split: splitMessage(text),
    streamed: contents(
      await withTyping(discord, channelId, () => streamMessage(discord, channelId, slowly())),
    ),
    stopped: await streamMessage(discord, channelId, new ReadableStream(), {
      signal: AbortSignal.timeout(50),
    }).catch((error) => error.name),
    purged: await purge(discord, channelId, { count: 100 }),
    added: [(await sync()).added, (await sync()).added],
    options: readOptions({ type: 2, data: { name: "ping" } }, ping),
    event: (await verifyEvent(lambda, publicKey)).event.type,
  };
}

export default {
  async fetch(request) {
    return Response.json(await jobs(JSON.parse(new URL(request.url).searchParams.get("given"))));
  },
};
