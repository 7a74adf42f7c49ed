import { createClient, memoryStore } from "routecord";
import { formatReport, takeReport } from "routecord/probe";
import { createFakeDiscord } from "routecord/testing";
import { expect, onTestFinished, test } from "vitest";
import { findValues } from "../../src/probe/find.ts";
import { GUILD_ID, probeFake, spend, STEPS } from "./set-up.ts";

const GUILD = "/guilds/{guild_id}";
const [BANS, CHANNELS, EMOJIS, INVITES, ROLES] = "bans channels emojis invites roles"
  .split(" ")
  .map((name) => `${GUILD}/${name}`);
const token = (limit, perMs, hash) => ({ model: "token_bucket", limit, perMs, hash });
const window = (limit, perMs, hash) => ({ model: "fixed_window", limit, perMs, hash });
const callsOf = (fake, path) => fake.callsTo(`GET ${path}`).length;

/** One of everything that the fake leaves out by default. */
function furnish(fake) {
  const id = fake.id();
  fake.addGuild({ id: GUILD_ID, channels: [{ name: "general" }] });
  const commands = () => [{ id }];
  fake.on("commands.list", commands);
  fake.on("guildCommands.list", commands);
  fake.on("bans.list", () => [{ user: { id } }]);
  fake.on("threads.listMembers", () => [{ user_id: id }]);
  const poll = { answers: [{ answer_id: 1 }] };
  fake.on("messages.list", () => [{ id, reactions: [{ emoji: { id: null, name: "#️⃣" } }], poll }]);
  fake.on(`GET ${GUILD}/webhooks`, () => [{ id, type: 1, token: "hook-secret" }]);
  fake.on(`GET ${GUILD}/threads/active`, () => ({ threads: [{ id }] }));
  fake.on(`GET ${GUILD}/soundboard-sounds`, () => ({ items: [{ sound_id: id }] }));
  fake.on("GET /applications/{application_id}/emojis", () => ({ items: [{ id }] }));
  fake.on("emojis.list", () => [{ id }]);
  fake.on("invites.listForGuild", () => [{ code: "abc" }]);
  fake.on("scheduledEvents.list", () => [{ id }]);
  fake.on("GET /sticker-packs", () => ({ sticker_packs: [{ id }] }));
  fake.on(`GET ${GUILD}/scheduled-events/{guild_scheduled_event_id}`, () => ({
    guild_scheduled_event_exceptions: [{ event_exception_id: id }],
  }));
}

test("the whole plan only reads, calls each route once or twice, and meets no 429", async () => {
  const { fake, rows } = await probeFake({ prepare: furnish });
  expect(Object.keys(rows).sort()).toEqual(STEPS.map(({ path }) => path).sort());
  expect(new Set(fake.calls.map(({ method }) => method))).toEqual(new Set(["GET"]));
  expect(STEPS.filter(({ path }) => ![1, 2].includes(callsOf(fake, path)))).toEqual([]);
  expect(fake.calls.filter(({ status }) => status >= 300)).toEqual([]);
  expect(JSON.stringify(rows)).not.toMatch(new RegExp(`hook-secret|${GUILD_ID}`));
});

test("the plan leaves out the widget, whose reading can create an invite", () => {
  expect(STEPS.map(({ path }) => path)).not.toContain(`${GUILD}/widget.json`);
});

test("the answers name the model, whatever the index says", async () => {
  const limits = {
    [BANS]: token(5, 300_000),
    [CHANNELS]: { model: "global_only" },
    [EMOJIS]: { model: "single", perMs: 60_000 },
    [INVITES]: window(5, 60_000),
    [ROLES]: { model: "no_headers" },
  };
  const { rows, fake } = await probeFake({ limits });
  expect(rows).toMatchObject({
    [BANS]: { model: "token_bucket", limit: 5, index: { model: "fixed_window" } },
    [CHANNELS]: { model: "global_only" },
    [EMOJIS]: { model: "single" },
    [INVITES]: { model: "fixed_window" },
    [ROLES]: { model: "unknown", note: "the answer has no rate-limit headers" },
  });
  expect(Object.keys(limits).map((path) => callsOf(fake, path))).toEqual([2, 1, 1, 2, 1]);
});

test("with 0.4 s of jitter, on full and part-spent buckets, no model is wrong", async () => {
  const limits = {
    [BANS]: token(5, 5000),
    [CHANNELS]: window(5, 1000),
    [INVITES]: token(10, 3000),
    [ROLES]: window(10, 10_000),
  };
  const latency = { roundTripMs: 800, jitterMs: 400 };
  const runs = [1, 2, 3, 4, 5, 6].map((seed) => {
    const prepare = (fake) =>
      Promise.all(Object.keys(limits).map((path) => spend(fake, path, seed % 3)));
    return probeFake({ limits, latency, seed, prepare });
  });
  const named = (await Promise.all(runs))
    .flatMap(({ rows }) => Object.entries(rows))
    .filter(([, { model }]) => model !== "unknown");
  expect(named.filter(([path, { model }]) => model !== limits[path].model)).toEqual([]);
  expect(named.length).toBeGreaterThan(5);
});

test("no second call empties a bucket", async () => {
  const limits = { [BANS]: window(2, 60_000), [ROLES]: token(5, 300_000) };
  const { rows, fake } = await probeFake({ limits, prepare: (fake) => spend(fake, ROLES, 3) });
  expect([callsOf(fake, BANS), callsOf(fake, ROLES)]).toEqual([1, 4]);
  expect(rows[BANS].note).toBe("a second call would empty the bucket");
});

test("routes that turn out to share a bucket become a family, and do not empty it", async () => {
  const paths = [BANS, CHANNELS, EMOJIS, INVITES, ROLES];
  const limits = Object.fromEntries(paths.map((path) => [path, window(4, 60_000, "abc")]));
  const { rows, fake } = await probeFake({ limits });
  expect(fake.calls).toHaveLength(3);
  expect([rows[BANS].family, rows[CHANNELS].family]).toEqual(["bucket-abc", "bucket-abc"]);
  expect(rows[ROLES].note).toContain("may share a bucket");
});

test("a bucket that is nearly empty gets time to refill before the next route", async () => {
  const limits = { [BANS]: window(3, 1000, "abc"), [ROLES]: window(3, 1000, "abc") };
  const { fake } = await probeFake({ limits });
  expect(fake.calls[2].arrivedAtMs - fake.calls[0].arrivedAtMs).toBeGreaterThanOrEqual(990);
});

test("a refused route is called once, and those that need its ids not at all", async () => {
  const denied = { status: 403, code: 50013, message: "Missing Permissions" };
  const limits = { [BANS]: window(5, 5000), [`${BANS}/{user_id}`]: window(5, 5000) };
  const { rows, fake } = await probeFake({ limits, prepare: (f) => f.fail(`GET ${BANS}`, denied) });
  expect(fake.calls).toHaveLength(1);
  expect(Object.values(rows).map(({ note }) => note)).toEqual([
    "answered 403, code 50013",
    "not called: found no banned user",
  ]);
});

test("a wrong token or guild stops the probe at its first call", async () => {
  await expect(probeFake({ prepare: (fake) => fake.revoke("probe") })).rejects.toThrow(
    /cannot read the test guild.*401/,
  );
});

test("values come from the first item that fits", () => {
  const messages = [
    { id: "1", reactions: [] },
    { id: "2", reactions: [{ emoji: { id: "9", name: "wave" } }] },
    { id: "3", poll: { answers: [{ answer_id: 1 }] } },
  ];
  expect(Object.fromEntries(findValues("/channels/{channel_id}/messages", messages))).toEqual({
    message: "1",
    reactedMessage: "2",
    reactionEmoji: "wave:9",
    pollMessage: "3",
    pollAnswer: "1",
  });
  const channels = [null, { id: "1", type: 4 }, { id: "2", type: 0 }];
  expect(findValues(CHANNELS, channels)).toEqual([["channel", "2"]]);
  expect(findValues(CHANNELS, undefined)).toEqual([]);
});

test("a running client's report covers its writes, and marks what the index has wrong", async () => {
  const fake = await createFakeDiscord({ latency: { roundTripMs: 20 } });
  onTestFinished(() => fake.close());
  fake.setLimit("messages.create", window(5, 60_000));
  const discord = createClient({ token: "t", baseUrl: fake.baseUrl, store: memoryStore() });
  for (const content of "ab") await discord.messages.create(GUILD_ID, { content });
  await discord.members.addRole(GUILD_ID, "1", "2");
  await discord.members.removeRole(GUILD_ID, "1", "2");

  const report = takeReport(discord);
  const { family } = discord.members.addRole.route;
  expect(fake.calls).toHaveLength(4);
  expect(report).toMatchObject({
    version: 1,
    routes: [
      { model: "fixed_window", limit: 5, family: undefined, index: { model: "token_bucket" } },
      { family, index: { family } },
      { family, index: { family } },
    ],
  });
  const text = formatReport(report);
  expect(text).toMatch(/^! +POST \/channels\/\S+ +fixed_window +token_bucket +5 /m);
  expect(text).toContain("Contradicting the index (!): 1.");
});
