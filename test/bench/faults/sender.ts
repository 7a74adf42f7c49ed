// One client, in a process of its own, that queues its messages all at once.
import { setTimeout as sleep } from "node:timers/promises";
import { createBot, type Bot, type ClientName } from "../harness/bots.ts";
import { serve } from "../harness/serve.ts";

let bot: Bot;

// A client that lets an error escape is scored on its calls, as if the bot had caught that error.
process.on("unhandledRejection", () => {});
// Discordeno prints every refused connection.
console.error = () => {};

const sender = {
  async load(client: ClientName, baseUrl: string) {
    bot = await createBot(client, { baseUrl });
  },

  /** Each message holds its number. */
  async postAll(byWebhook: boolean, places: string[], count: number, deadlineMs: number) {
    const startMs = performance.now();
    const endings = { resolved: 0, rejected: 0 };
    const post = (place: string, body: { content: string }) =>
      byWebhook ? bot.postByWebhook(place, "hook", body) : bot.post(place, body);
    const calls = Array.from({ length: count }, (_, n) =>
      post(places[n % places.length]!, { content: String(n) }).then(
        () => endings.resolved++,
        () => endings.rejected++,
      ),
    );
    await Promise.race([Promise.all(calls), sleep(deadlineMs)]);
    const hung = count - endings.resolved - endings.rejected;
    return { ...endings, hung, ms: Math.round(performance.now() - startMs) };
  },
};

export type Sender = typeof sender;
serve(sender);
