import { createClient, memoryStore } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import { expect, test } from "vitest";
import { startFake } from "./wire.ts";

async function start(options = {}) {
  const { fake } = await startFake({ limits: false, ...options });
  return {
    fake,
    discord: createClient({ token: "a", baseUrl: fake.baseUrl, store: memoryStore() }),
  };
}

test("a call is recorded as the bot made it", async () => {
  const { fake, discord } = await start();
  await discord.reactions.add("1", "2", "#️⃣");
  await discord.guilds.getPruneCount("3", { days: 7, include_roles: ["4", "5"] });
  await discord.channels.update("6", { name: "general" }, { reason: "tidy up ✨" });
  expect(fake.calls).toMatchObject([
    { name: "reactions.add", params: { channel_id: "1", message_id: "2", emoji_name: "#️⃣" } },
    { name: "guilds.getPruneCount", query: { days: 7, include_roles: ["4", "5"] } },
    {
      name: "channels.update",
      method: "PATCH",
      template: "/channels/{channel_id}",
      body: { name: "general" },
      reason: "tidy up ✨",
      headers: { authorization: "Bot a" },
      status: 200,
      applied: true,
    },
  ]);
  expect(fake.callsTo("PATCH /channels/{id}")).toEqual([fake.calls[2]]);
});

test("a handler gives part of a result, and the rest is filled in", async () => {
  const { fake, discord } = await start();
  const undo = fake.on("members.get", ({ params }) => ({ nick: `no. ${params.user_id}` }));
  expect(await discord.members.get("1", "2")).toMatchObject({
    nick: "no. 2",
    user: { id: "2" },
    roles: [],
  });
  undo();
  expect((await discord.members.get("1", "2")).nick).toBeNull();
});

test("what a handler gives is sent as given, even where the schema disagrees", async () => {
  const { fake, discord } = await start();
  fake.on("members.get", () => ({ roles: ["admin"], user: { id: "alice" }, newer: true }));
  expect(await discord.members.get("1", "2")).toMatchObject({
    roles: ["admin"],
    user: { id: "alice", username: expect.any(String) },
    newer: true,
  });
  expect(fake.addMessage("1", { author: { id: "bob" } }).author.id).toBe("bob");
});

test("a handler that returns nothing only watches", async () => {
  const { fake, discord } = await start();
  const seen = [];
  fake.on("messages.create", ({ body }) => void seen.push(body.content));
  await discord.messages.create("1", { content: "hi" });
  expect([seen, fake.messages("1").length]).toEqual([["hi"], 1]);
});

test("counted overrides come in order, before a standing one", async () => {
  const { fake, discord } = await start();
  fake.fail(
    "users.get",
    { status: 403, code: 50013, message: "Missing Permissions" },
    { times: 1 },
  );
  fake.on("users.get", () => ({ username: "standing" }));
  fake.on("users.get", () => Response.json({ username: "raw" }), { times: 1 });
  await expect(discord.users.get("1")).rejects.toMatchObject({ status: 403, code: 50013 });
  expect(await discord.users.get("1")).toEqual({ username: "raw" });
  expect((await discord.users.get("1")).username).toBe("standing");
  expect(fake.calls.map(({ applied }) => applied)).toEqual([false, true, true]);
});

test("a 429 made with fail() is one of Discord's, which the client waits out", async () => {
  const { fake, discord } = await start();
  fake.fail("users.get", { status: 429, retry_after: 0.01 }, { times: 1 });
  await discord.users.get("1");
  expect(fake.calls.map(({ status }) => status)).toEqual([429, 200]);
});

test("a route that the index lacks can be added", async () => {
  const { fake, discord } = await start();
  fake.on("POST /guilds/{guild_id}/novelties", ({ params, body }) => ({ params, body }));
  expect(await discord.request("POST", "/guilds/1/novelties", { a: 1 })).toEqual({
    params: { guild_id: "1" },
    body: { a: 1 },
  });
});

test("a handler's error fails the call, and close() throws it again", async () => {
  const fake = await createFakeDiscord();
  const error = new Error("expected otherwise");
  fake.on("gateway.get", () => Promise.reject(error));
  expect((await fetch(`${fake.baseUrl}/gateway`)).status).toBe(400);
  await expect(fake.close()).rejects.toBe(error);
});

test("reset() forgets calls, messages and overrides", async () => {
  const { fake, discord } = await start();
  await discord.messages.create("1", { content: "hi" });
  fake.fail("messages.list", { status: 404 });
  fake.reset();
  expect(await discord.messages.list("1")).toEqual([]);
  expect([fake.calls.length, fake.stats.requests]).toEqual([1, 1]);
});

test("functions that share a route are told apart by what they send", async () => {
  const { fake, discord } = await start();
  const app = { client_id: "1", client_secret: "secret" };
  fake.fail("oauth2.refreshToken", { status: 400 });
  const { access_token } = await discord.oauth2.exchangeCode({
    ...app,
    code: "c",
    redirect_uri: "http://127.0.0.1/",
  });
  await expect(discord.oauth2.refreshToken({ ...app, refresh_token: "r" })).rejects.toMatchObject({
    status: 400,
  });
  expect(fake.calls.map(({ name }) => name)).toEqual([
    "oauth2.exchangeCode",
    "oauth2.refreshToken",
  ]);

  const asUser = () => discord.users.getCurrent({ auth: { bearer: access_token } });
  await asUser();
  await discord.oauth2.revoke({ ...app, token: access_token });
  await expect(asUser()).rejects.toMatchObject({ status: 401 });
});
