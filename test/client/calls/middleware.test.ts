import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { failure, HOOK_TOKEN, ok, reply, scripted, tooMany } from "../scripted-server.ts";

const contents = (seen) => seen.map(({ json }) => json.content).join("");

test("middleware wraps a call once, around its retries, the first outermost", async () => {
  const log = [];
  const layer = (name) => async (_, next) => {
    log.push(`${name} in`);
    const result = await next();
    log.push(`${name} out`);
    return { ...result, by: name };
  };
  const { discord } = await scripted([tooMany(0.01), ok], {
    middleware: [layer("a"), layer("b")],
    onEvent: ({ type }) => type === "sent" && log.push(type),
  });
  expect(await discord.channels.get("1")).toEqual({ id: "1", by: "a" });
  expect(log).toEqual(["a in", "b in", "sent", "sent", "b out", "a out"]);
});

test("it sees the route and params of typed calls, request and each page, and no secret", async () => {
  const calls = [];
  const page = Array.from({ length: 100 }, (_, n) => ({ id: String(n + 1) }));
  const { discord, request } = await scripted([ok, ok, reply(200, page), reply(200, [])], {
    middleware: [(call, next) => (calls.push(call), next())],
  });
  await discord.webhooks.execute("1", HOOK_TOKEN, {});
  await request("GET", "/channels/2");
  for await (const _ of discord.messages.list.all("3"));
  const functions = [
    discord.webhooks.execute,
    discord.channels.get,
    discord.messages.list,
    discord.messages.list,
  ];
  expect(calls.map(({ route }, at) => route === functions[at].route)).toEqual(Array(4).fill(true));
  expect(calls.map(({ params }) => params)).toEqual([
    { webhook_id: "1" },
    { channel_id: "2" },
    { channel_id: "3" },
    { channel_id: "3" },
  ]);
  expect(inspect(calls, { depth: null, showHidden: true })).not.toContain("-secret");
});

test("it can answer or refuse a call itself, even one whose stream fails", async () => {
  const refusal = new Error("read only");
  const guard = ({ route }) => {
    if (route.method !== "GET") throw refusal;
    return "cached";
  };
  const { discord, seen } = await scripted([ok], { middleware: [guard] });
  const data = new Readable({ read: () => data.destroy(new Error("disk")) });
  expect(await failure(discord.messages.create("1", { files: [{ name: "a", data }] }))).toBe(
    refusal,
  );
  expect(await discord.channels.get("1")).toBe("cached");
  await sleep(20);
  expect(seen).toEqual([]);
});

test.each([
  async (_, next) => {
    await next();
  },
  (_, next) => void next(),
])("one that returns nothing loses neither the result nor the error (%#)", async (layer) => {
  const { discord } = await scripted([ok, reply(403, {})], { middleware: [layer] });
  expect(await discord.channels.get("1")).toEqual({ id: "1" });
  async function theCaller() {
    await discord.channels.get("1");
  }
  expect(await failure(theCaller())).toMatchObject({
    status: 403,
    stack: expect.stringContaining("theCaller"),
  });
});

test("writes are ordered as they reach next, with their bodies as they were at the call", async () => {
  const delays = [0, 0, 50, 0];
  const delay = (_, next) =>
    delays[0] ? sleep(delays.shift()).then(next) : (delays.shift(), next());
  const { discord, seen } = await scripted([ok], { middleware: [delay] });
  const body = {};
  await Promise.all(
    ["a", "b", "c", "d"].map((content) =>
      discord.messages.create("1", Object.assign(body, { content })),
    ),
  );
  expect(contents(seen)).toBe("abdc");
});

test("a second next sends the same bytes, nonce included", async () => {
  const again = (_, next) => next().catch(next);
  const { discord, seen } = await scripted([reply(400, {}), ok], { middleware: [again] });
  expect(await discord.messages.create("1", { content: "a" })).toEqual({ id: "1" });
  expect(seen[1].json).toEqual(seen[0].json);
});

test.each([[() => {}], [[null]]])(
  "middleware that is no array of functions is refused (%#)",
  async (middleware) => {
    expect((await failure(scripted([ok], { middleware }))).argument).toBe("middleware");
  },
);
