import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { failure, ok, reset, scripted, stall, tooMany } from "../scripted-server.ts";

const LONG = { drainMs: 600_000 };
const closed = { name: "RefusedError", why: "closed" };

test("a drain refuses new calls, and ends as soon as the others have, retries included", async () => {
  const { discord, seen } = await scripted([tooMany(0.05), reset, ok]);
  const posts = ["a", "b", "c"].map((content) => discord.messages.create("1", { content }));
  const closing = discord.close(LONG);
  expect(await failure(discord.channels.get("1"))).toMatchObject(closed);
  await closing;
  expect(seen.map(({ json }) => json.content).join("")).toBe("aaabc");
  expect(await Promise.all(posts)).toHaveLength(3);
});

test("await using lets queued calls finish, and then refuses new ones", async () => {
  const { discord, seen } = await scripted([tooMany(0.05), ok]);
  let posts;
  {
    await using client = discord;
    posts = ["a", "b"].map((content) => client.messages.create("1", { content }));
  }
  expect(seen.map(({ json }) => json.content).join("")).toBe("aab");
  expect(await Promise.all(posts)).toHaveLength(2);
  expect(await failure(discord.channels.get("1"))).toMatchObject(closed);
});

test("await using ends the calls that are left after 30 seconds", async () => {
  const { discord } = await scripted([ok], { middleware: [() => new Promise(() => {})] });
  void discord.channels.get("1");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const disposed = vi.fn();
  const disposing = discord[Symbol.asyncDispose]().then(disposed);
  await vi.advanceTimersByTimeAsync(29_999);
  expect(disposed).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  await disposing;
});

test("an idle client's drain ends at once", async () => {
  const { discord } = await scripted();
  await discord.close(LONG);
  expect(await failure(discord.channels.get("1"))).toMatchObject(closed);
});

test.each([
  ["its time is up", (discord) => discord.close({ drainMs: 100 })],
  ["close is called again", (discord) => Promise.all([discord.close(LONG), discord.close()])],
])("a drain ends the calls that are left when %s", async (_, close) => {
  const { discord, seen } = await scripted([stall]);
  const errors = [1, 2].map(() => failure(discord.messages.create("1", {})));
  await expect.poll(() => seen, { timeout: 10_000 }).toHaveLength(1);
  await close(discord);
  expect(await Promise.all(errors)).toMatchObject([{ name: "OutcomeUnknownError" }, closed]);
});

test("a drain waits for a call that is still in middleware, or waiting for its token", async () => {
  const { discord, seen } = await scripted([ok], {
    middleware: [(_, next) => sleep(30).then(next)],
  });
  const calls = [
    discord.channels.get("1"),
    discord.guilds.list({ auth: { bearer: () => sleep(80, "token") } }),
  ];
  const closing = discord.close(LONG);
  const late = failure(discord.channels.get("2"));
  await closing;
  expect(seen).toHaveLength(2);
  expect(await Promise.all([...calls, late])).toMatchObject([{ id: "1" }, { id: "1" }, closed]);
});

test.each([0, 50, 600_000])(
  "with a drainMs of %i, close resolves after its calls' own handlers have run",
  async (drainMs) => {
    const { discord } = await scripted([drainMs > 50 ? ok : stall], {
      middleware: [async (_, next) => await next()],
    });
    let ended = 0;
    const read = async () => await discord.channels.get("1");
    for (let n = 0; n < 30; n++) void Promise.allSettled([read()]).then(() => ended++);
    await discord.close({ drainMs });
    expect(ended).toBe(30);
  },
);

test("a bad drainMs is refused, and loses no call", async () => {
  const { discord } = await scripted();
  const call = discord.channels.get("1");
  expect((await failure(discord.close({ drainMs: "5s" }))).argument).toBe("drainMs");
  expect(await call).toEqual({ id: "1" });
});
