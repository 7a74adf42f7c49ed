import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./compile.ts";
import { editorFor } from "./editor.ts";

const PROGRAM = `import { createClient } from "routecord";
const discord = createClient();
await discord.messages.create("1", { content: "hi" });
discord.messages.list.all("1");
await discord.pins.listLegacy("1");
await discord.members.query("1");
await discord.channels.update("1", { name: "general" });
await discord.interactions.respond("1", "token", { type: 1 });
await discord.webhooks.execute("1", "token", { content: "hi" }, { wait: true });
await discord.webhooks.execute("2", "token", { content: "hi" }, { wait: Date.now() > 0 });`;

const { hover, definition } = editorFor(join(ROOT, "test/types/unsaved.ts"), PROGRAM);

test("a hover shows named types and the route", () => {
  const { signature, doc } = hover('create("1"');
  expect(signature).toMatch(
    /\(channelId: ChannelId, body\??: MessageCreateRequest, options\?: CallOptions\) => Promise<MessageResponse>$/,
  );
  expect(doc).toContain("`POST /channels/{channel_id}/messages`, counted per `channel_id`");
  expect(hover("messages").signature).toBe("(property) Client.messages: MessagesResource");
  expect(hover("all(").doc).toContain("`limit` caps the total");
});

test("a hover warns of deprecated and unofficial routes", () => {
  expect(hover("listLegacy").tags).toEqual(["deprecated"]);
  expect(hover("query").doc).toContain("Unofficial");
});

test.each([
  ["respond(", "/callback`"],
  ['execute("1"', "`POST /webhooks/"],
  ['execute("2"', "`POST /webhooks/"],
])("an overloaded function shows its comment at a call: %s", (call, route) => {
  expect(hover(call).doc).toContain(route);
});

test("go-to-definition lands on the function's signature and facts", () => {
  const source = definition("update(");
  for (const part of [
    '"PATCH"',
    '"/channels/{channel_id}"',
    '"channel_id"',
    "ChannelUpdateRequest",
  ]) {
    expect(source).toContain(part);
  }
  expect(source).not.toContain('"DELETE"');
});
