import { createClient, memoryStore } from "routecord";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { failure, ok, reply, scripted, stall } from "../../client/scripted-server.ts";
import { onFake, times } from "../on-fake.ts";

const [A, B] = ["1200000000000000001", "1200000000000000002"];
const APART = { merge: false };
const DISCORD_EPOCH_MS = 1_420_070_400_000;

const counted = (limit, remaining, resetAfter, bucket = "h") => ({
  "x-ratelimit-limit": limit,
  "x-ratelimit-remaining": remaining,
  "x-ratelimit-reset-after": resetAfter,
  "x-ratelimit-bucket": bucket,
});
const tooMany = (seconds, scope, headers = {}) =>
  reply(429, { retry_after: seconds }, { "x-ratelimit-scope": scope, ...headers });

/** An answer that is given only when the test says so. */
function held() {
  const responses = [];
  return { responses, answer: (response) => void responses.push(response) };
}

describe("headers", () => {
  test("that never come leave a route to the global limit", async () => {
    const { responses, answer } = held();
    const { discord } = await scripted([ok, answer]);
    const job = times(11, () => discord.messages.list(A, APART));
    await vi.waitFor(() => expect(responses).toHaveLength(10), 10_000);
    responses.forEach(ok);
    await job;
  });

  test("that stop coming do not slow a route for good", async () => {
    const { responses, answer } = held();
    const { discord } = await scripted([
      reply(200, {}, counted(2, 1, 0.05)),
      ok,
      ok,
      ok,
      ok,
      answer,
    ]);
    const job = times(15, () => discord.messages.list(A, APART));
    await vi.waitFor(() => expect(responses).toHaveLength(10), 10_000);
    responses.forEach(ok);
    await job;
  });

  test.each([
    { "X-RATELIMIT-REMAINING": "0" },
    { "x-ratelimit-bucket": "only" },
    { "x-ratelimit-limit": "5", "x-ratelimit-reset": "99999999999" },
    { "x-ratelimit-remaining": "1", "x-ratelimit-reset-after": ".02" },
    { ...counted("", "NaN", "soon", ""), "retry-after": "3600" },
    counted(-1, -1, -1),
    counted(0, 0, 0),
    counted(2, 9999, "0.01"),
    counted(["3", "3"], ["2", "2"], ["0.01", "0.01"]),
  ])("as sloppy as %o strand nothing and keep order", async (headers) => {
    const { discord, seen } = await scripted([reply(200, {}, headers)]);
    await times(8, (index) => discord.messages.create(A, { content: String(index) }));
    await times(8, () => discord.messages.create(A, { content: "" }, { ordered: false }));
    expect(seen.map(({ json }) => json.content).join("")).toBe("01234567");
  });

  test("that overstate cost a bounded number of 429s, and a late success ends no cooldown", async () => {
    const { responses, answer } = held();
    const loose = reply(200, {}, counted(1000, 999, 60));
    const { discord, seen, limits } = await scripted([loose, answer]);
    const job = times(40, () => discord.messages.list(A, APART).catch((error) => error.name));
    await vi.waitFor(() => expect(responses).toHaveLength(20), 10_000);
    tooMany(600, "user", counted(5, 0, 600, "tight"))(responses.shift());
    await vi.waitFor(() => expect(limits.inspect().inFlight).toBe(19), 10_000);
    responses.forEach(loose);
    expect((await job).filter((result) => result === "RateLimitError")).toHaveLength(20);
    await expect(discord.messages.list(A)).rejects.toMatchObject({ name: "RateLimitError" });
    expect(seen).toHaveLength(21);
  });
});

describe("a bucket", () => {
  test("gets its slot back from a first call that is aborted", async () => {
    const { discord, seen } = await scripted([stall, ok]);
    const controller = new AbortController();
    const first = failure(discord.messages.list(A, { signal: controller.signal }));
    const second = discord.messages.list(A, APART);
    await vi.waitFor(() => expect(seen).toHaveLength(1), 10_000);
    controller.abort();
    expect([(await first).name, await second]).toEqual(["AbortError", { id: "1" }]);
  });

  test("is one channel's, whatever hash another shares", async () => {
    const { discord } = await scripted([reply(200, {}, counted(1, 0, 600))]);
    await discord.messages.list(A);
    await discord.messages.list(B);
    await expect(discord.messages.list(A)).rejects.toMatchObject({ name: "RateLimitError" });
  });

  test("waits out a shared 429's body, not its reset or Retry-After, with its siblings", async () => {
    const shared = tooMany(400.25, "shared", { ...counted(5, 4, 2), "retry-after": 1 });
    const { discord, seen, limits } = await scripted([shared]);
    const [first, sibling] = await times(2, () => failure(discord.messages.list(A, APART)));
    expect(first.retryAfterMs).toBe(400_250);
    expect(sibling.retryAfterMs).toBeGreaterThan(370_000);
    expect([seen.length, limits.inspect().invalidRequests]).toEqual([1, 0]);
  });

  test("keeps its queue while its hash changes back and forth", async () => {
    const answers = "abababab".split("").map((hash) => reply(200, {}, counted(5, 4, 0.01, hash)));
    const { discord, seen } = await scripted(answers);
    await discord.messages.list(A);
    await times(7, (index) => discord.messages.create(A, { content: String(index) }));
    expect(seen.slice(1).map(({ json }) => json.content)).toEqual("0123456".split(""));
  });

  test.each(["fixed_window", "token_bucket"])("draws no 429 as a %s", async (model) => {
    const { fake, discord } = await onFake({ latency: { roundTripMs: 10, jitterMs: 4 } });
    fake.setLimit("messages.list", { model, limit: 4, perMs: 200 });
    await times(20, () => discord.messages.list(A, APART));
    expect(fake.stats).toMatchObject({ requests: 20, rateLimited: 0 });
  });

  test("is shared by adding and removing reactions, on any message", async () => {
    const { fake, discord } = await onFake();
    await Promise.all([
      discord.reactions.add(A, fake.id(), "👍"),
      discord.reactions.remove(A, fake.id(), "👎"),
      discord.reactions.add(A, fake.id(), "🙂"),
    ]);
    expect(fake.stats).toMatchObject({ requests: 3, rateLimited: 0 });
  });
});

test("a parked rename leaves the channel's other edits alone", async () => {
  const { fake, discord } = await onFake();
  fake.setHiddenLimit("channels.update", { limit: 2, perMs: 600_000, scope: "user" });
  const renames = await times(4, (index) =>
    discord.channels.update(A, { name: `n${index}` }).catch((error) => error),
  );
  expect(renames.map(({ name }) => name)).toEqual(["n0", "n1", "RateLimitError", "RateLimitError"]);
  await discord.channels.update(A, { nsfw: true });
  expect(fake.stats).toMatchObject({ requests: 4, rateLimited: 1 });
});

test("a cooldown on deleting old messages leaves new ones alone", async () => {
  const aged = (ms) => String(BigInt(Date.now() - ms - DISCORD_EPOCH_MS) << 22n);
  const { discord } = await scripted([tooMany(600, "user", counted(5, 0, 600, "old")), reply(204)]);
  const remove = (ms) => discord.messages.delete(A, aged(ms));
  await failure(remove(2e9));
  await Promise.all([remove(0), remove(3_600_000)]);
  expect(await failure(remove(3e9))).toMatchObject({ name: "RateLimitError" });
});

test("bursts on both sides of a second's edge stay within the global limit", async () => {
  const { fake, discord } = await onFake({ latency: { roundTripMs: 30, jitterMs: 25 } });
  await discord.channels.get(A);
  await new Promise((resolve) => setTimeout(resolve, 850));
  await times(100, () => discord.channels.get(fake.id()));
  expect(fake.stats).toMatchObject({ requests: 101, rateLimited: 0 });
});

describe("interactions", () => {
  const respond = (discord, index) =>
    discord.interactions.respond(String(BigInt(A) + BigInt(index)), `token-${index}`, { type: 5 });

  test("are answered while the bot is frozen", async () => {
    const { discord, seen } = await scripted([tooMany(600, "global"), ok]);
    await failure(discord.channels.get(A));
    await respond(discord, 0);
    await discord.interactions.createFollowup(A, "token-0", { content: "hi" });
    expect(seen).toHaveLength(3);
  });

  test("never wait for one another's answer", async () => {
    const { responses, answer } = held();
    const { discord } = await scripted([answer]);
    const job = times(30, (index) => respond(discord, index));
    await vi.waitFor(() => expect(responses).toHaveLength(30), 10_000);
    responses.forEach(reply(204));
    await job;
  });

  test("meet a 429 alone, and retry it", async () => {
    const { discord, seen } = await scripted([tooMany(600, "user"), tooMany(0.01, "user"), ok]);
    await failure(respond(discord, 0));
    await respond(discord, 1);
    expect(seen).toHaveLength(3);
  });

  test("have a follow-up bucket for each token", async () => {
    const { discord } = await scripted([reply(200, {}, counted(1, 0, 600))]);
    const followUp = (token) => discord.interactions.createFollowup(A, token, { content: "hi" });
    await followUp("first");
    await followUp("second");
    expect(await failure(followUp("first"))).toMatchObject({ name: "RateLimitError" });
  });

  test("leave no bucket behind", async () => {
    const { discord, limits } = await scripted();
    await times(50, (index) => respond(discord, index));
    await times(50, (index) =>
      discord.interactions.createFollowup(A, `token-${index}`, { content: "hi" }),
    );
    await vi.waitFor(() => expect(limits.inspect().buckets).toEqual([]), 10_000);
  });
});

test("one client's maxPending does not refuse another's calls", async () => {
  const store = memoryStore();
  const { discord, baseUrl, inspectLimiter } = await scripted([stall], { store });
  const small = createClient({ token: "small", baseUrl, store, limits: { maxPending: 2 } });
  onTestFinished(small.close);
  const refused = [];
  const watch = (name, result) => void result.catch(() => refused.push(name));
  for (let index = 0; index < 10; index++) watch("large", discord.messages.list(A, APART));
  for (let index = 0; index < 4; index++) watch("small", small.messages.list(A, APART));
  await vi.waitFor(() => expect(refused).toEqual(["small"]), 10_000);
  expect(inspectLimiter().waiting).toBe(11);
});
