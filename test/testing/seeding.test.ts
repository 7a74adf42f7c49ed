import { snowflakeAt, snowflakeTime } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import { expect, test } from "vitest";
import { startBot } from "./bot.ts";

const timestamp = "2020-02-03T04:05:06.789Z";

test.each([{ timestamp }, { id: snowflakeAt(Date.parse(timestamp)) }])(
  "a message seeded with %j is old by both its id and its timestamp",
  async (fields) => {
    const { fake, bot } = await startBot();
    const old = fake.addMessage("1", fields);
    expect([snowflakeTime(old.id), old.timestamp]).toEqual([Date.parse(timestamp), timestamp]);
    const messages = [old.id, fake.addMessage("1").id];
    await expect(bot.messages.bulkDelete("1", { messages })).rejects.toMatchObject({ code: 50034 });
  },
);

test("messages of one time are all kept, in the order of seeding", async () => {
  const { fake } = await startBot();
  const first = fake.addMessage("1", { content: "c" });
  fake.addMessage("1", { content: "d", timestamp: first.timestamp });
  fake.addMessage("1", { content: "e" });
  for (const content of "ab") fake.addMessage("1", { content, timestamp });
  expect(fake.messages("1").map(({ content }) => content)).toEqual("abcde".split(""));
});

test.each([
  [{ id: "5", timestamp }, "Give only one"],
  [{ timestamp: "yesterday" }, "ISO 8601"],
  [{ timestamp: Date.parse(timestamp) }, "ISO 8601"],
  [{ timestamp: "2014-01-01T00:00:00Z" }, "2015 or later"],
])("a message seeded with %j is refused", async (fields, problem) => {
  const { fake } = await startBot();
  expect(() => fake.addMessage("1", fields)).toThrow(problem);
});

test("a message's id and timestamp may both be given if they agree", async () => {
  const { fake } = await startBot();
  const fields = { id: snowflakeAt(Date.parse(timestamp) + 3), timestamp };
  expect(fake.addMessage("1", fields)).toMatchObject(fields);
});

test.each([
  ["message", (fake) => fake.addMessage(fake.id(), { id: "5" })],
  ["guild", (fake) => fake.addGuild({ id: "5" })],
  ["channel", (fake) => fake.addGuild({ channels: [{ id: "5" }] })],
  ["member", (fake) => fake.addMember("1", { user: { id: "5" } })],
  ["member", (fake) => fake.addMember("1", { user: { id: fake.botId } })],
])("a %s is seeded once, and its id is then refused (%#)", async (kind, seed) => {
  const { fake } = await startBot();
  seed(fake);
  expect(() => seed(fake)).toThrow(new RegExp(`A ${kind} with the id \\d+ is already stored`));
});

test("a repeated role or reaction is refused", async () => {
  const { fake } = await startBot();
  expect(() => fake.addGuild({ roles: [{ id: "5" }, { id: "5" }] })).toThrow(
    "A role with the id 5",
  );
  const { id } = fake.addMessage("1");
  fake.addReaction(id, "👍", "7");
  expect(() => fake.addReaction(id, "👍", "7")).toThrow("already reacted");
});

test("a seed may replace @everyone, what the fake made up, and what was deleted", async () => {
  const { fake, bot } = await startBot();
  await bot.guilds.get("5");
  fake.addGuild({ id: "5", name: "Real", roles: [{ id: "5", permissions: "8" }] });
  expect(await bot.guilds.get("5")).toMatchObject({ name: "Real", roles: [{ permissions: "8" }] });
  fake.addMember("5", { user: { id: "7" } });
  await bot.members.kick("5", "7");
  fake.addMember("5", { user: { id: "7" }, nick: "back" });
  expect((await bot.members.get("5", "7")).nick).toBe("back");
});

test("without botPermissions the bot owns the guild, and has no role", async () => {
  const { fake, bot } = await startBot();
  const { id, ownerId } = fake.addGuild();
  expect(ownerId).toBe(fake.botId);
  expect(await bot.guilds.get(id)).toMatchObject({ owner_id: ownerId, roles: [{ id }] });
});

test("botPermissions gives the bot the highest role, and the guild another owner", async () => {
  const { fake, bot } = await startBot();
  const { id, ownerId, botRole, roles } = fake.addGuild({
    botPermissions: 3072n,
    roles: [{ name: "@everyone", permissions: "1024" }, { name: "Staff" }],
  });
  expect(roles[0]).toMatchObject({ id, position: 0, permissions: "1024" });
  expect(botRole).toMatchObject({ permissions: "3072", position: 3, tags: { bot_id: fake.botId } });
  expect((await bot.guilds.get(id)).owner_id).toBe(ownerId);
  await expect(bot.members.get(id, ownerId)).rejects.toMatchObject({ code: 10007 });
  expect(fake.addMember(id, { user: { id: ownerId } }).user.username).toBe("owner");

  fake.addMember(id, { user: { id: fake.botId }, roles: [roles[1].id] });
  expect((await bot.members.get(id, fake.botId)).roles).toEqual([roles[1].id, botRole.id]);
  expect(() => fake.addGuild({ botPermissions: "ViewChannel" })).toThrow("must be bits");
});

test("await using closes the fake", async () => {
  let origin;
  {
    await using fake = await createFakeDiscord();
    origin = fake.origin;
  }
  await expect(fetch(origin)).rejects.toMatchObject({ cause: { code: "ECONNREFUSED" } });
});
