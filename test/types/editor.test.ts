import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./compile.ts";
import { editorFor } from "./editor.ts";

const PROGRAM = `import { createClient } from "routecord";
import { defineCommand } from "routecord/interactions";
const discord = createClient();
await discord.messages.create("1", { content: "hi" });
discord.messages.list.all("1");
await discord.pins.listLegacy("1");
await discord.members.query("1");
await discord.channels.update("1", { name: "general" });
await discord.interactions.respond("1", "token", { type: 1 });
await discord.webhooks.execute("1", "token", { content: "hi" }, { wait: true });
await discord.webhooks.execute("2", "token", { content: "hi" }, { wait: Date.now() > 0 });
await discord.roles.create("1", { /* role */ });
await discord.roles.update("1", "2", { hoist: true });
await discord.messages.create("3", { components: [{ type: 1, components: [{ type: 2, /* button */ }] }] });
await discord.interactions.respond("2", "token", { type: 9, data: { /* modal */ } });
await discord.commands.replaceAll("1", [{ name: "a", /* command */ }]);
await discord.scheduledEvents.create("1", { /* event */ });
await discord.guilds.get("1", { /* options */ });
await discord.members.update("1", "2", { nick: "a" });
await discord.messages.create("2", { embeds: [{ description: "a" }] });
defineCommand({ name: "b", /* unfinished */ });
defineCommand({ name: "b", description: "c", /* whole */ });
defineCommand({ name: "b", description: "c", options: [{ type: 3, /* begun */ }] });
defineCommand({ name: "b", description: "c", options: [{ type: 3, name: "d", description: "e", /* done */ }] });`;

const { completions, hover, definition } = editorFor(join(ROOT, "test/types/unsaved.ts"), PROGRAM);

test("a hover shows named types and the route", () => {
  const { signature, doc } = hover('create("1"');
  expect(signature).toMatch(
    /\(channelId: ChannelId, body\??: WithBuilders<MessageCreateRequest>( \| undefined)?, options\?: CallOptions\) => Promise<MessageResponse>$/,
  );
  expect(doc).toContain("`POST /channels/{channel_id}/messages`, counted per `channel_id`");
  expect(hover("messages").signature).toBe("(property) Client.messages: MessagesResource");
  expect(hover("all(").doc).toContain("`limit` caps the total");
});

test("a hover links to Discord's docs, or to Userdoccers' for an unofficial route", () => {
  expect(hover('create("1"').doc).toMatch(/\shttps:\/\/[\w.]*discord\.com\/\S+#create-message/);
  expect(hover("respond(").doc).toMatch(/\shttps:\S+#create-interaction-response/);
  expect(hover("query").doc).toMatch(/\shttps:\/\/docs\.discord\.food\/\S+#/);
});

test("a hover says which permissions a function needs, and when", () => {
  expect(hover('create("1"').doc).toMatch(/Needs ViewChannel\.[^]*With `embeds`: EmbedLinks\./);
});

test("a hover warns of deprecated and unofficial routes", () => {
  expect(hover("listLegacy").tags).toEqual(["deprecated"]);
  expect(hover("query").doc).toContain("Unofficial");
});

test.each([
  ["respond(", "/callback`"],
  ['execute("1"', "`POST /webhooks/"],
  ['execute("2"', "`POST /webhooks/"],
])("a function whose result follows its options shows its comment at a call: %s", (call, route) => {
  expect(hover(call).doc).toContain(route);
});

test("a body that may be wider still shows its name and completes its fields", () => {
  expect(hover('update("1", "2", { hoist').signature).toContain(
    "WithBuilders<UpdateRoleRequestPartial>",
  );
  expect(completions("/* role */")).toEqual(expect.arrayContaining(["name", "hoist", "icon"]));
});

test("a body that still lacks a field completes it, and so do options that decide a result", () => {
  expect(completions("/* button */")).toEqual(expect.arrayContaining(["style", "custom_id"]));
  expect(completions("/* modal */")).toContain("title");
  expect(completions("/* command */")).toContain("description");
  expect(completions("/* event */")).toContain("entity_type");
  expect(completions("/* options */")).toEqual(expect.arrayContaining(["with_counts", "signal"]));
});

test.each([
  ["unfinished", "description"],
  ["whole", "options"],
  ["begun", "name"],
  ["done", "max_length"],
])("a command that is being defined completes its fields: %s", (place, field) => {
  expect(completions(`/* ${place} */`)).toContain(field);
});

test("a field shows its comment inside a call, at any depth", () => {
  expect(hover("nick").doc).toMatch(/member.* 32 characters/s);
  expect(hover("description").doc).toContain("characters");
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
