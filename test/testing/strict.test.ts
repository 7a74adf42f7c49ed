import { createFakeDiscord } from "routecord/testing";
import { expect, test } from "vitest";
import index from "../../routes/index.json" with { type: "json" };
import schemas from "../../routes/schemas.json" with { type: "json" };
import { operationKey } from "../../src/route-index/schemas.ts";
import { startBot } from "./bot.ts";

const hi = { content: "hi" };

/** The guild is 1, its channel 2, its member 3 and its role 4. */
async function start(options) {
  const started = await startBot({ strict: true, ...options });
  started.fake.addGuild({
    id: "1",
    channels: [{ id: "2" }],
    members: [{ user: { id: "3" } }],
    roles: [{ id: "4" }],
  });
  return started;
}

test.each([
  ["GET /guilds/9", 10004],
  ["POST /channels/9/typing", 10003],
  ["GET /users/9", 10013],
  ["GET /guilds/1/members/9", 10007],
  ["GET /guilds/1/bans/3", 10026],
  ["PUT /guilds/1/bans/9", 10013],
  ["PUT /guilds/1/members/3/roles/9", 10011],
  ["PUT /guilds/1/members/9/roles/4", 10007],
  ["DELETE /channels/2/messages/9", 10008],
  ["PUT /channels/2/messages/pins/9", 10008],
  ["DELETE /channels/2/permissions/9", 10009],
  ["GET /guilds/1/emojis/9", 10014],
  ["GET /invites/abc", 10006],
  ["GET /guilds/1/scheduled-events/9/users/counts", 10070],
  ["GET /guilds/1/stickers/9", 10060],
  ["GET /stage-instances/2", 10067],
  ["GET /applications/9/commands", 10002],
  ["POST /webhooks/9/t", 10015, hi],
  ["POST /interactions/9/t/callback", 10062, { type: 5 }],
  ["POST /users/@me/channels", 10013, { recipient_id: "9" }],
  ["PATCH /guilds/1/members/3", 10011, { roles: ["9"] }],
  ["PATCH /guilds/1/channels", 10003, [{ id: "9", position: 1 }]],
])("%s is a 404 with the code %i", async (route, code, ...body) => {
  const { send } = await start();
  expect(await send(route, ...body)).toMatchObject({ status: 404, body: { code } });
});

test("no route takes an id that was never seeded, wherever in its path", async () => {
  const { fake, send } = await start({ validate: false });
  const message_id = fake.addMessage("2", hi).id;
  const known = {
    guild_id: "1",
    channel_id: "2",
    user_id: "3",
    role_id: "4",
    message_id,
    application_id: fake.botId,
  };
  const taken = [];
  for (const route of index) {
    const { params, auth = route.auth } = schemas.operations[operationKey(route)];
    const names = route.path.match(/(?<=\{)\w+/g) ?? [];
    for (const unknown of names.filter((_, n) => params[n].shape.kind === "id")) {
      const path = route.path.replaceAll(
        /\{(\w+)\}/g,
        (_, name) => (name !== unknown && known[name]) || "9",
      );
      const { status } = await send(
        `${route.method} ${path}`,
        undefined,
        auth.includes("bot") ? "Bot a" : "Bearer b",
      );
      if (status !== 404) taken.push(`${route.method} ${route.path} ${unknown}`);
    }
  }
  expect(taken).toEqual([]);
});

test("a body cannot name what does not exist either", async () => {
  const { bot } = await start();
  const invalid = { code: 50035 };
  await expect(
    bot.messages.create("2", { ...hi, message_reference: { message_id: "9" } }),
  ).rejects.toMatchObject(invalid);
  await expect(bot.channels.create("1", { name: "a", parent_id: "9" })).rejects.toMatchObject(
    invalid,
  );
  const sent = await bot.messages.create("2", { content: "<@3> <@9> <@&4> <@&9>" });
  expect(sent).toMatchObject({ mentions: [{ id: "3" }], mention_roles: ["4"] });
  await expect(bot.reactions.add("2", sent.id, "cat:9")).rejects.toMatchObject({ code: 10014 });
  expect(await bot.bans.bulkCreate("1", { user_ids: ["3", "9"] })).toEqual({
    banned_users: ["3"],
    failed_users: ["9"],
  });
});

test("what was seeded or created is found", async () => {
  const { fake, bot } = await start();
  const { id } = fake.addMessage("2", { ...hi, author: { id: "7", username: "ann" } });
  expect((await bot.users.get("7")).username).toBe("ann");
  const emoji = await bot.emojis.create("1", { name: "cat", image: "data:image/png;base64,AAAA" });
  await bot.reactions.add("2", id, `cat:${emoji.id}`);
  await bot.members.addRole("1", "3", "4");
  await bot.channels.setOverwrite("2", "3", { type: 1 });
  const hook = await bot.webhooks.create("2", { name: "a" });
  await bot.webhooks.execute(hook.id, hook.token, hi);
  const { id: interactionId, token } = fake.createInteraction();
  await bot.interactions.respond(interactionId, token, { type: 5 });
  expect(await bot.interactions.updateOriginal(fake.botId, token, hi)).toMatchObject(hi);
  await bot.bans.create("1", "7");
  expect((await bot.bans.get("1", "7")).user.id).toBe("7");
});

test("what is not stored is found by its id once it is created, and is in no list", async () => {
  const { send } = await start();
  const sounds = "/guilds/1/soundboard-sounds";
  const { body } = await send(`POST ${sounds}`, {
    name: "horn",
    sound: "data:audio/ogg;base64,AA",
  });
  await send(`PATCH ${sounds}/${body.sound_id}`, { name: "bell" });
  expect((await send(`GET ${sounds}/${body.sound_id}`)).body).toEqual({ ...body, name: "bell" });
  expect((await send(`GET ${sounds}`)).body).toEqual({ items: [] });
  expect((await send(`DELETE ${sounds}/${body.sound_id}`)).status).toBe(204);
  expect((await send(`GET ${sounds}/${body.sound_id}`)).body.code).toBe(10097);
});

test("lists are empty", async () => {
  const { send } = await start();
  expect((await send("GET /guilds/1/stickers")).body).toEqual([]);
  expect((await send("GET /guilds/1/messages/search")).body).toMatchObject({
    messages: [],
    total_results: 0,
  });
  expect((await send("GET /users/@me/guilds", undefined, "Bearer b")).body).toEqual([]);
  const { bot } = await startBot({ strict: true });
  expect(await bot.guilds.list()).toEqual([]);
});

test("a handler may still answer for any id", async () => {
  const { fake, bot } = await start();
  fake.on("guilds.get", () => ({ name: "Other" }));
  expect((await bot.guilds.get("9")).name).toBe("Other");
});

test("it needs the store", async () => {
  await expect(createFakeDiscord({ strict: true, store: false })).rejects.toThrow("store");
});

test("a channel or sticker that a body names must exist", async () => {
  const { fake, bot } = await startBot({ strict: true });
  const guild = fake.addGuild({ channels: [{ type: 5 }] });
  const channelId = guild.channels[0].id;
  const file = new File(["a"], "a.png");
  const sticker = await bot.stickers.create(guild.id, { name: "aa", tags: "a", file });
  const calls = [
    [(id) => bot.channels.follow(channelId, { webhook_channel_id: id }), channelId, 10003],
    [(id) => bot.guilds.update(guild.id, { system_channel_id: id }), channelId, 10003],
    [(id) => bot.messages.create(channelId, { sticker_ids: [id] }), sticker.id, 10060],
  ] as const;
  for (const [call, known, code] of calls) {
    await expect(call(fake.id())).rejects.toMatchObject({ code });
    await call(known);
  }
});
