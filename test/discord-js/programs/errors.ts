// Prints whether each error is of the class that the bot imported. The test bundles it.
import "../../own-sockets-only.ts";
import { Client, DiscordAPIError, HTTPError, RateLimitError } from "discord.js";
import { attach } from "routecord/discord.js";

const rest = { api: process.argv[2]!, retries: 0, rejectOnRateLimit: ["/"] };
const client = new Client({ intents: [], rest });
attach(client);
client.rest.setToken("token");

async function main() {
  for (const kind of [DiscordAPIError, HTTPError, RateLimitError]) {
    console.log(await client.rest.get("/users/@me").catch((error) => error instanceof kind));
  }
  console.log(client.rest.handlers.size);
}
void main();
