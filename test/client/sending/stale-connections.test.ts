import { afterEach, describe, expect, test, vi } from "vitest";
import { attachedRest, CHANNEL, HOOK_TOKEN, MESSAGE, WEBHOOK } from "../../discord-js/compare.ts";
import { failure, ok, reply, reset, scripted, stall } from "../scripted-server.ts";

const answer = { type: 4, data: { content: "a" } };
const files = [{ name: "a.txt", data: "a" }];
const acknowledged = reply(400, { message: "Already acknowledged", code: 40060 });
const after = (ms, then) => (response) => void setTimeout(() => then(response), ms);

afterEach(() => void vi.useRealTimers());

/**
 * Leaves a client with three connections that have idled for 5 s. From then on `onStale` gets the
 * requests that come on those, and `onNew` the others. `arrivals` says which came where.
 */
async function withStale(connect, onStale, onNew = ok) {
  const stale = new Set();
  const warmUps = [];
  const arrivals = [];
  const client = await connect([
    (response, { url }) => {
      if (url.includes("/warm-")) {
        stale.add(response.socket);
        if (warmUps.push(response) === 3) warmUps.forEach(ok);
        return;
      }
      const isStale = stale.has(response.socket);
      arrivals.push(isStale ? "stale" : "new");
      (isStale ? onStale : onNew)(response);
    },
  ]);
  client.server.keepAliveTimeout = 0;
  await Promise.all(["a", "b", "c"].map((name) => client.discord.request("GET", `/warm-${name}`)));
  vi.setSystemTime(Date.now() + 5000);
  const openCount = () => [...stale].filter((socket) => !socket.destroyed).length;
  return { ...client, arrivals, openCount };
}

const replyBody = { content: "a", message_reference: { message_id: MESSAGE } };
const typed = (options) => (script) => scripted(script, { retries: 0, ...options });

describe.each([
  {
    name: "a typed call",
    connect: typed(),
    read: ({ discord }) => discord.channels.get("1"),
    respond: ({ discord }) => discord.interactions.respond("1", "t", answer),
    typing: ({ discord }) => discord.channels.triggerTyping("1"),
    message: ({ discord }) => discord.messages.create("1", { content: "a" }),
    reply: ({ discord }) => discord.messages.create("1", replyBody),
    upload: ({ discord }) => discord.messages.create("1", { files }),
    post: ({ discord }) => discord.webhooks.execute("1", "t", {}),
    edit: ({ discord }) => discord.messages.update("1", "2", {}),
  },
  {
    name: "an attached bot's call",
    connect: (script) => attachedRest(script, { retries: 0 }),
    read: ({ rest }) => rest.get(`/channels/${CHANNEL}`),
    respond: ({ rest }) =>
      rest.post(`/interactions/${MESSAGE}/${HOOK_TOKEN}/callback`, { body: answer, auth: false }),
    typing: ({ rest }) => rest.post(`/channels/${CHANNEL}/typing`),
    message: ({ rest }) => rest.post(`/channels/${CHANNEL}/messages`, { body: { content: "a" } }),
    reply: ({ rest }) => rest.post(`/channels/${CHANNEL}/messages`, { body: replyBody }),
    upload: ({ rest }) => rest.post(`/channels/${CHANNEL}/messages`, { body: {}, files }),
    post: ({ rest }) => rest.post(`/webhooks/${WEBHOOK}/${HOOK_TOKEN}`, { body: {}, auth: false }),
    edit: ({ rest }) => rest.patch(`/channels/${CHANNEL}/messages/${MESSAGE}`, { body: {} }),
  },
])("$name, after 5 idle seconds", ({ connect, ...calls }) => {
  test.each(["read", "respond", "typing", "message"])("%s saves the handshake", async (kind) => {
    const client = await withStale(connect, ok);
    await calls[kind](client);
    expect([client.arrivals, client.openCount()]).toEqual([["stale"], 3]);
  });

  test.each(["upload", "post", "edit", "reply"])("%s opens a new connection", async (kind) => {
    const client = await withStale(connect, reset);
    await calls[kind](client);
    expect(client.arrivals).toEqual(["new"]);
  });

  test.each(["read", "respond", "message"])(
    "%s survives a reset with no retry to spend, and the other connections are closed",
    async (kind) => {
      const client = await withStale(connect, reset);
      expect(await calls[kind](client)).toEqual({ id: "1" });
      expect(client.arrivals).toEqual(["stale", "new"]);
      await expect.poll(client.openCount, { timeout: 10_000 }).toBe(0);
    },
  );

  test("typing that meets silence does not hold the bot until its timeout", async () => {
    const client = await withStale(connect, stall);
    await calls.typing(client);
    expect(client.arrivals).toEqual(["stale", "new"]);
  });

  test.each(["read", "respond"])("%s gets a second copy if it meets silence", async (kind) => {
    const client = await withStale(connect, stall);
    expect(await calls[kind](client)).toEqual({ id: "1" });
    expect(client.arrivals).toEqual(["stale", "new"]);
    await expect.poll(client.openCount, { timeout: 10_000 }).toBe(0);
  });
});

test("a silent message gets no copy, and goes again under its nonce after its timeout", async () => {
  const whys = [];
  const onEvent = ({ why }) => why && whys.push(why);
  const { discord, seen } = await withStale(typed({ onEvent }), stall);
  await discord.messages.create("1", {}, { timeoutMs: 1500 });
  expect(whys).toEqual(["timeout"]);
  expect(seen.slice(3).map(({ json }) => json.nonce)).toEqual(Array(2).fill(seen[3].json.nonce));
});

test("only the failure of a stale connection is free", async () => {
  const { discord, arrivals } = await withStale(typed(), reset, reset);
  expect((await failure(discord.channels.get("1"))).name).toBe("NetworkError");
  expect(arrivals).toEqual(["stale", "new"]);
});

test("writes that come seconds apart do not pile up connections", async () => {
  const sockets = new Set();
  const { discord, server } = await scripted([
    (answer) => (sockets.add(answer.socket), ok(answer)),
  ]);
  server.keepAliveTimeout = 0;
  for (let count = 0; count < 8; count++) {
    await discord.webhooks.execute("1", "t", {});
    vi.setSystemTime(Date.now() + 5000);
  }
  expect(sockets.size).toBe(8);
  const openCount = () => [...sockets].filter((socket) => !socket.destroyed).length;
  await expect.poll(openCount, { timeout: 10_000 }).toBe(2);
});

describe("of two copies", () => {
  const respond = (discord, options) => discord.interactions.respond("1", "t", answer, options);

  test("the slow first one wins if the second is told that it came too late", async () => {
    const { discord, arrivals } = await withStale(typed(), after(2500, ok), acknowledged);
    expect(await respond(discord, { with_response: true })).toEqual({ id: "1" });
    expect(arrivals).toEqual(["stale", "new"]);
  });

  test("the second wins if the first fails while it is out", async () => {
    let first;
    const onNew = (response) => (reset(first), after(1200, ok)(response));
    const { discord } = await withStale(typed(), (response) => (first = response), onNew);
    expect(await respond(discord)).toEqual({ id: "1" });
  });

  test("one that finds the work done shows that the other, whose answer is lost, worked", async () => {
    let first;
    const onNew = (response) => (acknowledged(response), reset(first));
    const { discord } = await withStale(typed(), (response) => (first = response), onNew);
    expect(await respond(discord)).toBeUndefined();
  });

  test("a refusal does not wait for the timeout of one that stays silent", async () => {
    const { discord } = await withStale(typed({ timeoutMs: 600_000 }), stall, reply(404, {}));
    expect((await failure(discord.channels.get("1"))).status).toBe(404);
  });

  test("both count against the global limit", async () => {
    const sentAt = [];
    const connect = typed({ limits: { globalPerSecond: 3 } });
    const client = await withStale(connect, stall, (response) => {
      sentAt.push(performance.now());
      ok(response);
    });
    await client.discord.channels.get("1");
    // The copy has just taken one of this second's three slots.
    await Promise.all(["a", "b", "c"].map((name) => client.request("GET", `/${name}`)));
    expect(sentAt[3] - sentAt[0]).toBeGreaterThan(900);
  });

  test("the second is not sent once the call is aborted", async () => {
    const controller = new AbortController();
    const onStale = (response) => (controller.abort("stop"), after(1300, ok)(response));
    const { discord, arrivals, inspectLimiter } = await withStale(typed(), onStale);
    expect(await failure(discord.channels.get("1", { signal: controller.signal }))).toBe("stop");
    await expect.poll(() => inspectLimiter().inFlight, { timeout: 10_000 }).toBe(0);
    expect(arrivals).toEqual(["stale"]);
  });
});
