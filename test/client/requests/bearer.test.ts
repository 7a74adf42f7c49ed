import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { failure, ok, reply, scripted } from "../scripted-server.ts";

const never = () => new Promise(() => {});
const after = (ms) => () => sleep(ms, "token");
const write = (discord, name, bearer, options) =>
  discord.channels.update("1", { position: name }, { auth: { bearer }, ...options });
const written = (seen) => seen.map(({ json }) => json.position).join("");

test("writes to one resource keep their order, whichever token comes first", async () => {
  const { discord, seen } = await scripted();
  const bearers = { a: after(60), b: after(20), c: () => "token", d: "token" };
  await Promise.all(Object.entries(bearers).map(([name, bearer]) => write(discord, name, bearer)));
  expect(written(seen)).toBe("abcd");
});

const as = (bearer) => ({ auth: { bearer } });

test.each([
  [
    "the second field of an edit",
    (discord, auth) => discord.channels.update("1", { nsfw: true, position: 1 }, auth),
    (discord, auth) => discord.channels.update("1", { position: 2 }, auth),
  ],
  [
    "a lane that the first only shares",
    (discord, auth) => discord.lobbies.createMessage("1", { content: "hi" }, auth),
    (discord, auth) => discord.lobbies.linkChannel("1", {}, auth),
  ],
  [
    "a lane that the second only shares",
    (discord, auth) => discord.lobbies.linkChannel("1", {}, auth),
    (discord, auth) => discord.lobbies.leave("1", auth),
  ],
])("writes keep their order when all they have in common is %s", async (_, first, second) => {
  const { discord } = await scripted();
  const ended = [];
  await Promise.all([
    first(discord, as(after(100))).then(() => ended.push("first")),
    second(discord, as("token")).then(() => ended.push("second")),
  ]);
  expect(ended).toEqual(["first", "second"]);
});

test("a slow token holds back no write that merely shares a lane with it", async () => {
  const { discord, seen } = await scripted();
  void failure(discord.lobbies.createMessage("1", { content: "hi" }, as(never)));
  await discord.lobbies.leave("1", as("token"));
  expect(seen.map(({ method }) => method)).toEqual(["DELETE"]);
});

test("a write whose token fails lets no later one pass an earlier one", async () => {
  const { discord, seen } = await scripted();
  const broken = () => Promise.reject(new Error("no session"));
  await Promise.all([
    write(discord, "a", after(60)),
    failure(write(discord, "b", broken)),
    write(discord, "c", "token"),
  ]);
  expect(written(seen)).toBe("ac");
});

test("a slow token holds back no read, no other resource, and no caller who is named", async () => {
  const { discord, seen, close } = await scripted();
  const stuck = failure(write(discord, "a", never));
  await discord.channels.get("1", { auth: { bearer: "token" } });
  await discord.channels.update("2", {}, { auth: { bearer: "token" } });
  await discord.channels.update("1", {}, { auth: { bearer: "token", identity: "other" } });
  await discord.channels.update("1", {});
  expect(seen).toHaveLength(4);
  await close();
  expect(await stuck).toMatchObject({ name: "RefusedError", why: "closed" });
});

test.each([undefined, "user"])(
  "the wait for a token ends at the timeout or the signal (identity %s)",
  async (identity) => {
    const { discord, seen } = await scripted([ok], { retries: 0 });
    const auth = { bearer: never, identity };
    const timedOut = failure(write(discord, "a", never, { auth, timeoutMs: 30 }));
    const signal = AbortSignal.timeout(60);
    const aborted = failure(write(discord, "b", never, { auth, signal }));
    await write(discord, "c", never, { auth: { bearer: "token", identity } });
    expect((await timedOut).message).toContain("timed out after 30 ms");
    expect(await aborted).toBe(signal.reason);
    expect(written(seen)).toBe("c");
  },
);

test("a call that waited for its turn asks for the token again", async () => {
  const slow = (response) => setTimeout(reply(200, {}), 50, response);
  const { discord, seen } = await scripted([slow, ok]);
  const tokens = ["token", "newer"];
  await Promise.all([write(discord, "a", "token"), write(discord, "b", () => tokens.shift())]);
  expect(seen[1].headers.authorization).toBe("Bearer newer");
});
