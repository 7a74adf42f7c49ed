import { createFakeDiscord } from "routecord/testing";
import { expect, onTestFinished, test } from "vitest";
import { pages } from "../docs/pages.ts";
import { startEndpoint } from "./endpoint-process.ts";

const [node, worker] = pages
  .get("docs/interactions-and-oauth2.md")
  .flatMap((part) => (part.type === "code" ? part.value : []));

const ANNOUNCE = `
  server.on("listening", () => console.log("http://127.0.0.1:" + server.address().port));`;

/** Stands in for Workers. test/runtimes verifies requests on workerd itself. */
const SERVE_WORKER = `
  import { createServer } from "node:http";
  const server = createServer(async (body, response) => {
    const init = { method: "POST", headers: body.headers, body, duplex: "half" };
    const answer = await worker.fetch(new Request("http://127.0.0.1/", init), process.env);
    response.writeHead(answer.status, [...answer.headers].flat()).end(await answer.text());
  }).listen(0, "127.0.0.1");`;

test.each([
  ["Node", node],
  ["Workers", worker.replace("export default", "const worker =") + SERVE_WORKER],
])("the manual's bot for %s passes Discord's check, and says hello", async (_, source) => {
  const fake = await createFakeDiscord();
  onTestFinished(() => fake.close());
  const user = fake.interact(await startEndpoint(source + ANNOUNCE, fake));
  await user.ping();
  expect((await (await user.command("hello")).message()).content).toBe("Hello!");
});
