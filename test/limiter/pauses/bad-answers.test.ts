import { describe, expect, test, vi } from "vitest";
import { onFake, STORES, times } from "../on-fake.ts";

const UNLIMITED = { limits: false };
const FAST = { limits: { globalPerSecond: 100_000 } };
const hi = { content: "hi" };
const nameOf = (promise) =>
  promise.then(
    () => "ok",
    (error) => error.why ?? error.name,
  );
const tally = (names) =>
  Object.fromEntries(
    [...new Set(names)].map((name) => [name, names.filter((each) => each === name).length]),
  );

describe.each(STORES)("in %s", (store) => {
  test("one route's 401s cost the token's other calls nothing", async () => {
    const { fake, discord } = await onFake(UNLIMITED, FAST, store);
    const [channel, guild] = [fake.id(), fake.id()];
    fake.fail("guilds.get", { status: 401 });
    const posts = times(30, () => nameOf(discord.messages.create(channel, hi)));
    const reads = [];
    for (let left = 5; left > 0; left--) reads.push(await nameOf(discord.guilds.get(guild)));
    expect(await posts).toEqual(Array(30).fill("ok"));
    expect(tally(reads)).toEqual({ DiscordError: 2, credential_paused: 3 });
  });

  test("after a stray 401, the route's calls wait for one probe and all succeed", async () => {
    const { fake, discord } = await onFake(UNLIMITED, FAST, store);
    fake.fail("channels.get", { status: 401 }, { times: 1 });
    expect(await nameOf(discord.channels.get(fake.id()))).toBe("DiscordError");
    expect(await times(20, () => nameOf(discord.channels.get(fake.id())))).toEqual(
      Array(20).fill("ok"),
    );
  });

  test.each([
    ["on one route", (discord, id) => discord.messages.create(id, hi)],
    [
      "on many",
      (discord, id, n) =>
        [discord.messages.list, discord.pins.list, discord.channels.triggerTyping][n % 3](id),
    ],
  ])("a dead token costs a handful of requests, with its calls %s", async (_, call) => {
    const { fake, discord } = await onFake({}, { merge: false }, store);
    const id = fake.id();
    fake.revoke("t");
    const names = await times(200, (n) => nameOf(call(discord, id, n)));
    expect(fake.calls.length).toBeLessThan(6);
    expect(tally(names).credential_paused).toBe(200 - fake.calls.length);
  });

  test("a dead token costs a route with no limit its first batch, and then one probe", async () => {
    const { fake, discord } = await onFake({}, { merge: false }, store);
    const id = fake.id();
    fake.revoke("t");
    const reads = [discord.messages.list, discord.pins.list, discord.channels.get];
    const names = await times(200, (n) => nameOf(reads[n % 3](id)));
    // Before any answer, one call leaves on each limited route, and up to 50 on the third.
    expect(fake.calls.length).toBeLessThanOrEqual(52 + 1);
    expect(tally(names).credential_paused).toBe(200 - fake.calls.length);
  });

  test("a Cloudflare block of one path holds that path alone, for every method", async () => {
    const { fake, discord } = await onFake(UNLIMITED, FAST, store);
    const id = fake.id();
    const blocked = () =>
      new Response("<html>", { status: 429, headers: { "retry-after": "3600" } });
    fake.on("webhooks.execute", blocked);
    fake.on("webhooks.getWithToken", blocked);
    expect(await nameOf(discord.webhooks.execute(id, "token", hi))).toBe("RateLimitError");
    expect(await nameOf(discord.webhooks.getWithToken(id, "token"))).toBe("RateLimitError");
    expect(await nameOf(discord.messages.create(fake.id(), hi))).toBe("ok");
    expect(fake.calls).toHaveLength(2);
  });

  test("a banned address costs a handful of requests, and callbacks are rejected at once", async () => {
    const { fake, discord } = await onFake({}, { merge: false }, store);
    const [id, interaction] = [fake.id(), fake.createInteraction()];
    fake.block({ forMs: 3_600_000, retryAfter: true });
    const names = await times(100, (n) =>
      nameOf([discord.messages.list, discord.pins.list][n % 2](id)),
    );
    names.push(await nameOf(discord.guilds.get(id)));
    names.push(
      await nameOf(discord.interactions.respond(interaction.id, interaction.token, { type: 5 })),
    );
    expect(tally(names)).toEqual({ RateLimitError: 102 });
    expect(fake.calls).toHaveLength(2);
  });

  test("a shared 429 on one message holds that message alone", async () => {
    const { fake, discord } = await onFake(UNLIMITED, FAST, store);
    const [channel, limited, other] = [fake.id(), fake.id(), fake.id()];
    const answer = { status: 429, scope: "shared", retry_after: 1100.5, code: 20028 };
    fake.fail("messages.update", answer, { params: { message_id: limited } });
    const edit = (id) => nameOf(discord.messages.update(channel, id, hi));
    expect([await edit(limited), await edit(other), await edit(limited)]).toEqual([
      "RateLimitError",
      "ok",
      "RateLimitError",
    ]);
    expect(fake.calls).toHaveLength(2);
  });

  test("a limit far below its headers costs one batch of 429s, then about one for each pause", async () => {
    const { fake, discord } = await onFake({}, {}, store);
    const [guild, role] = [fake.id(), fake.id()];
    fake.setLimit("members.addRole", { model: "fixed_window", limit: 50, perMs: 1000 });
    fake.setHiddenLimit("members.addRole", { limit: 2, perMs: 250, scope: "user" });
    await times(40, () => discord.members.addRole(guild, fake.id(), role));
    // A first batch of 20, and 19 pauses.
    expect(fake.stats.rateLimited).toBeLessThanOrEqual(20 + 19 + 3);
  });

  test.each([
    [300, 0],
    [3, 0],
    // Three different calls must fail before a route is failing.
    [1, 2],
  ])(
    "a backlog in %i channels waits out refused connections, but for %i calls at most",
    async (count, most) => {
      const { fake, discord } = await onFake(UNLIMITED, FAST, store);
      const channels = Array.from({ length: count }, () => fake.id());
      void fake.refuseConnections({ forMs: 4000 });
      const names = await times(300, (n) =>
        nameOf(discord.messages.create(channels[n % count], { content: String(n) })),
      );
      expect(names.slice(most)).toEqual(Array(300 - most).fill("ok"));
      expect(fake.calls).toHaveLength(tally(names).ok);
    },
  );

  test("a backlog waits out 5xx answers, at the cost of its own retries and a few turns", async () => {
    const { fake, discord } = await onFake(UNLIMITED, FAST, store);
    fake.addFault({ kind: "server_error", status: 503, forMs: 3000 });
    await times(200, () => discord.channels.get(fake.id()));
    expect(fake.stats.faults).toBeLessThanOrEqual(200 * 4 + 2);
  });
});

test("a lone call to a server that is down still fails on its own retries", async () => {
  const { fake, discord } = await onFake();
  fake.addFault({ kind: "server_error", status: 503 });
  expect(await nameOf(discord.channels.get(fake.id()))).toBe("DiscordError");
  expect(fake.calls).toHaveLength(4);
});

test("maxWaitMs bounds a whole outage, and the error names its cause", async () => {
  const { fake, discord } = await onFake(UNLIMITED, { maxWaitMs: 1200 });
  fake.addFault({ kind: "server_error", status: 503 });
  const errors = await times(5, () => discord.channels.get(fake.id()).catch((error) => error));
  expect(errors[0]).toMatchObject({
    name: "NetworkError",
    message: expect.stringContaining("an outage has outlasted maxWaitMs (status 503)"),
  });
  expect(discord.limits.inspect()).toMatchObject({ waiting: 0, inFlight: 0 });
});

test("a route that is down holds up no other, and no callback", async () => {
  const { fake, discord } = await onFake(UNLIMITED);
  const mend = fake.addFault({ on: "channels.get", kind: "server_error", status: 503 });
  const reads = times(10, () => discord.channels.get(fake.id()));
  await vi.waitFor(() => expect(fake.stats.faults).toBeGreaterThan(10), 10_000);
  const { id, token } = fake.createInteraction();
  await discord.interactions.respond(id, token, { type: 5 });
  await discord.messages.create(fake.id(), hi);
  mend();
  await reads;
});

test("calls that are slow to be answered do not keep their global slots", async () => {
  const { fake, discord } = await onFake(
    { globalPerSecond: 5 },
    { limits: { globalPerSecond: 5 } },
  );
  fake.addFault({ on: "channels.get", kind: "slow", delayMs: 12_000 });
  let answered = 0;
  void times(5, () =>
    discord.channels.get(fake.id()).then(
      () => answered++,
      () => {},
    ),
  );
  await discord.messages.create(fake.id(), hi);
  expect([answered, fake.stats.rateLimited]).toEqual([0, 0]);
});
