// The same rules through each way of making a call, on the fake.
import { REST } from "@discordjs/rest";
import { createClient, memoryStore } from "routecord";
import { attach } from "routecord/discord.js";
import { createFakeDiscord } from "routecord/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { onFake, STORES, times } from "../../limiter/on-fake.ts";
import { proxyToFake, until } from "../../proxy/set-up.ts";

const SLOW = { latency: { roundTripMs: 200 } };

async function attached(options = {}, restOptions = {}) {
  const fake = await createFakeDiscord(SLOW);
  const rest = new REST({ api: `${fake.origin}/api`, ...restOptions }).setToken("t");
  const typed = attach(rest, { store: memoryStore(), ...options });
  onTestFinished(async () => (await typed.close(), fake.close()));
  return { fake, get: (path) => rest.get(path), patch: (path, body) => rest.patch(path, { body }) };
}

async function byRequest(options = {}, store = "memory") {
  const { fake, discord } = await onFake(SLOW, options, store);
  const { request } = discord;
  return {
    fake,
    get: (path) => request("GET", path),
    patch: (path, body) => request("PATCH", path, body),
  };
}

async function proxied(options = {}) {
  const { fake, send, metric } = await proxyToFake(SLOW, options);
  const call = async (method, path, body?) => (await send(method, `/api/v10${path}`, body)).json;
  return {
    fake,
    metric,
    get: (path) => call("GET", path),
    patch: (path, body) => call("PATCH", path, body),
  };
}

const WAYS = [
  ["attach", attached],
  ["the proxy", proxied],
  ...STORES.map((store) => [`request in ${store}`, (options) => byRequest(options, store)]),
];

describe.each(WAYS)("through %s", (_, open) => {
  async function edits(options, count) {
    const { fake, patch } = await open(options);
    fake.setLimit("messages.update", { model: "fixed_window", limit: 2, perMs: 600 });
    const channel = fake.id();
    const { id } = fake.addMessage(channel, { content: "old" });
    const results = await times(count, (n) =>
      patch(`/channels/${channel}/messages/${id}`, { content: `${n}` }),
    );
    return { fake, results, shown: fake.messages(channel)[0].content };
  }

  test("edits that a limit holds back are replaced, with no 429", async () => {
    const { fake, results, shown } = await edits({}, 20);
    expect([shown, results.at(-2).content, fake.stats.rateLimited]).toEqual(["19", "19", 0]);
    expect(fake.calls.length).toBeLessThan(5);
  });

  test("identical reads share requests, and each has its own result", async () => {
    const { fake, get } = await open({});
    const { id } = fake.addGuild({});
    const results = await times(30, () => get(`/guilds/${id}`));
    expect([new Set(results).size, results[29].id]).toEqual([30, id]);
    expect(fake.calls.length).toBeLessThan(4);
  });

  test("merge: false sends every call", async () => {
    expect((await edits({ merge: false }, 4)).fake.calls).toHaveLength(4);
  });
});

test("an attached bot's joined reads each get discord.js's error", async () => {
  const { fake, get } = await attached();
  fake.fail("guilds.get", { status: 404, code: 10004 });
  const errors = await times(3, () => get("/guilds/1200000000000000001").catch((error) => error));
  expect(errors.map(({ name }) => name)).toEqual(Array(3).fill("DiscordAPIError[10004]"));
  expect(fake.calls).toHaveLength(1);
});

test("rejectOnRateLimit spares an edit whose replacement has left", async () => {
  const { fake, patch } = await attached({}, { rejectOnRateLimit: () => true });
  fake.setLimit("messages.update", { model: "fixed_window", limit: 4, perMs: 60_000 });
  const channel = fake.id();
  const [first, other] = [fake.addMessage(channel), fake.addMessage(channel)];
  const edit = ({ id }, content) => patch(`/channels/${channel}/messages/${id}`, { content });
  await edit(first, "old");

  const edits = Promise.allSettled(["a", "b", "c", "d"].map((content) => edit(first, content)));
  await until(() => expect(fake.calls).toHaveLength(2));
  fake.addFault({ kind: "slow", delayMs: 1000, times: 1 });
  await until(() => expect(fake.calls.at(-1).body.content).toBe("d"));
  await edit(other, "takes the last of the limit");
  expect((await edits).map(({ status }) => status)).toEqual(Array(4).fill("fulfilled"));
});

test("the proxy counts what it merges, and sends all of a client's calls that has merge: false", async () => {
  const { fake, origin, send, metric } = await proxyToFake(SLOW);
  const { id } = fake.addGuild({});
  await times(10, () => send("GET", `/api/v10/guilds/${id}`));
  expect(await metric('merged_total{type="joined"}')).toBe(10 - fake.calls.length);

  const before = fake.calls.length;
  const discord = createClient({ token: "t", baseUrl: `${origin}/api/v10`, merge: false });
  onTestFinished(() => discord.close());
  await times(10, () => discord.guilds.get(id));
  expect(fake.calls.length - before).toBe(10);
});
