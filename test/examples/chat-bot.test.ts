import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { MessageFlags } from "routecord";
import { splitMessage } from "routecord/messages";
import { createFakeDiscord } from "routecord/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { startEndpoint } from "../interactions/endpoint-process.ts";

const SOURCE = readFileSync(new URL("../../examples/chat-bot.ts", import.meta.url), "utf8");
const event = (content) => `data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`;

/** Asks the bot a question, and gives the test the model's side of the request. */
async function ask(options) {
  const fake = await createFakeDiscord();
  const model = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => fake.close().then(() => model.close().closeAllConnections()));
  await once(model, "listening");
  const MODEL_URL = `http://127.0.0.1:${model.address().port}/`;
  const channelId = fake.id();
  const user = fake.interact(await startEndpoint(SOURCE, fake, { MODEL_URL }), { channelId });
  await user.ping();
  const [[request, response]] = await Promise.all([
    once(model, "request"),
    user.command("ask", options),
  ]);
  const messages = () => fake.messages(channelId);
  const shows = (contents) =>
    vi.waitFor(() => expect(messages().map(({ content }) => content)).toEqual(contents), 15_000);
  return { fake, prompt: await json(request), response, messages, shows };
}

test("it shows the model's first words at once, and a long answer whole, with no ping", async () => {
  const { fake, prompt, response, messages, shows } = await ask({ question: "How?" });
  expect(prompt.messages).toEqual([{ role: "user", content: "How?" }]);
  response.write(event("Like so, @everyone:"));
  await shows(["Like so, @everyone:"]);

  const rest = `\n\`\`\`js\n${"console.log('größe');\n".repeat(150)}\`\`\``;
  for (const piece of rest.match(/[^]{1,7}/g)) response.write(event(piece));
  response.end("data: [DONE]\n\n");
  await shows(splitMessage(`Like so, @everyone:${rest}`));
  expect(messages().filter(({ mention_everyone }) => mention_everyone)).toEqual([]);
  expect(fake.stats.rateLimited).toBe(0);
});

test("when the model breaks off, it keeps what came and says so, in private if asked", async () => {
  const { response, messages, shows } = await ask({ question: "How?", private: true });
  response.write(event("Well,"));
  await shows(["Well,"]);
  response.destroy();
  await shows(["Well,", "The model failed. Try again."]);
  expect(messages().map(({ flags }) => flags)).toEqual(Array(2).fill(MessageFlags.Ephemeral));
});

test("when the model refuses, the user is not left waiting", async () => {
  const { response, shows } = await ask({ question: "How?" });
  response.writeHead(503).end();
  await shows(["The model failed. Try again."]);
});
