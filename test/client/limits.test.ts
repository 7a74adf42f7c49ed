import { createClient, memoryStore } from "routecord";
import { expect, test } from "vitest";
import { UsedIdentities } from "../../src/client/calls/used-identities.ts";
import { failure, HOOK_TOKEN, ok, reply, scripted, stall, tooMany } from "./scripted-server.ts";

const counted = reply(200, [], {
  "x-ratelimit-limit": 5,
  "x-ratelimit-remaining": 4,
  "x-ratelimit-reset-after": 600,
});
const majors = (client) =>
  new Set(client.limits.inspect().buckets.map(({ major }) => major.split("/")[0]));

test("inspect shows the buckets of those that this client calls as, and of no other bot", async () => {
  const store = memoryStore();
  const { discord, baseUrl } = await scripted([counted], { store });
  const other = createClient({ token: "other", baseUrl, store });
  await discord.messages.list("1");
  await discord.messages.list("2", { auth: { bearer: async () => "user" } });
  await discord.webhooks.execute("3", HOOK_TOKEN, {});
  await other.messages.list("4");
  expect(majors(discord)).toEqual(new Set(["1", "2", "3"]));
  expect(majors(other)).toEqual(new Set(["4"]));
  expect(majors(createClient({ token: "other", baseUrl, store }))).toEqual(new Set(["4"]));
});

test("inspect counts this client's calls alone", async () => {
  const store = memoryStore();
  const { discord, baseUrl, seen } = await scripted([stall], { store });
  for (const _ of [1, 2, 3]) void failure(discord.messages.create("1", {}));
  await expect.poll(() => seen, { timeout: 10_000 }).toHaveLength(1);
  expect(discord.limits.inspect()).toMatchObject({ waiting: 2, inFlight: 1 });
  const other = createClient({ token: "other", baseUrl, store });
  expect(other.limits.inspect()).toMatchObject({ waiting: 0, inFlight: 0, buckets: [] });
});

test("a client forgets the users that the limiter has forgotten, and no others", () => {
  const identities = new UsedIdentities({ inspect: () => ({ buckets: [{ identity: "1" }] }) });
  for (let user = 0; user < 5000; user++) identities.add(String(user));
  expect(["0", "1", "4999"].map((name) => identities.has(name))).toEqual([false, true, true]);
});

test.each([
  ["members.addRole", ["7", "2", "3"]],
  ["guildCommands.delete", ["1", "7", "3"]],
  ["reactions.add", ["7", "2", "👍"]],
])("waitMs of %s needs only the major, and also takes every parameter", async (name, params) => {
  const { discord, limits } = await scripted([tooMany(3600), ok]);
  const [resource, verb] = name.split(".");
  const fn = discord[resource][verb];
  await failure(fn(...params));
  expect(limits.waitMs(fn, "7")).toBeGreaterThan(3_500_000);
  expect(limits.waitMs(fn, ...params)).toBeGreaterThan(3_500_000);
  expect(limits.waitMs(fn, "8")).toBe(0);
});

test("waitMs without the major names it, and needs nothing where there is none", async () => {
  const { discord, limits } = await scripted();
  expect(() => limits.waitMs(discord.members.addRole)).toThrow("guild_id must be");
  expect(() => limits.waitMs(discord.webhooks.deleteMessage, "1")).toThrow("webhook_token must be");
  expect(limits.waitMs(discord.webhooks.deleteMessage, "1", HOOK_TOKEN)).toBe(0);
  expect(limits.waitMs(discord.users.get)).toBe(0);
});
