// A whole program that sends one message: `node first-answer.js CLIENT BASE_URL`.
import { createBot, snowflake, type ClientName } from "../harness/bots.ts";

const [client, baseUrl] = process.argv.slice(2) as [ClientName, string];
const bot = await createBot(client, { baseUrl });
await bot.post(snowflake(0), { content: "hello" });
process.stdout.write("answered");
process.exit();
