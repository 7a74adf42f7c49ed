// Figures from real answers, recorded in the tests of hop-top/uma, NangoHQ/integration-templates,
// antiwork/gumroad, Mhytee/Trueforce-For-All, project-blurple/Canvas-Web and Nanako1900/linksPage.
import { expect, test } from "vitest";
import { startFake } from "./wire.ts";

const hi = { content: "hi" };
const figures = ({ status, headers, remaining, resetAfter }) => [
  status,
  Number(headers["x-ratelimit-limit"]),
  remaining,
  resetAfter,
];
/** For each hash, where it first appears. Lists that group their calls alike give the same. */
const grouping = (hashes) => hashes.map((hash) => hashes.indexOf(hash));

test("a recorded session with a message and a thread is answered figure for figure", async () => {
  const { send, at } = await startFake();
  const thread = (await send("POST /channels/1/threads", { name: "t", type: 11 })).body.id;
  const first = await send("POST /channels/1/messages", hi);
  const message = `/channels/1/messages/${first.body.id}`;
  const member = `/channels/${thread}/thread-members/7`;
  // Dates were recorded in whole seconds. The fractions are those that Reset-After implies.
  const session = [
    [0.3, "GET /channels/1/messages", "f9f8", 200, 5, 4, 1],
    [0.7, `PATCH ${message}`, "9173", 200, 5, 4, 1],
    [1.2, `GET ${message}`, "d2d6", 200, 5, 4, 1],
    [1.4, `PUT ${message}/reactions/👍/@me`, "acca", 204, 1, 0, 0.25],
    [1.653, `GET ${message}`, "d2d6", 200, 5, 3, 1.547],
    [1.8, `DELETE ${message}/reactions/👍/@me`, "acca", 204, 1, 0, 0.25],
    [2.049, `GET ${message}`, "d2d6", 200, 5, 2, 2.151],
    [2.2, "POST /channels/1/typing", "b3c9", 204, 5, 4, 1],
    [2.4, `PUT ${member}`, "d76f", 204, 1000, 999, 0.001],
    [2.5, `GET ${member}`, "f3f6", 200, 5, 4, 1],
    [2.8, `DELETE ${member}`, "81af", 204, 1000, 999, 0.001],
    [2.971, `GET ${member}`, "f3f6", 404, 5, 3, 0.529],
    [3.2, `DELETE ${message}`, "5377", 204, 1000, 999, 0.001],
    [3.384, `GET ${message}`, "d2d6", 404, 5, 3, 1.816],
    [3.6, `PATCH /channels/${thread}`, "9852", 200, 10, 9, 15],
    [3.8, `GET /channels/${thread}`, "1fff", 200, 1000, 999, 0.001],
    [3.946, `PATCH /channels/${thread}`, "9852", 200, 10, 8, 14.654],
    [4.1, `GET /channels/${thread}`, "1fff", 200, 1000, 999, 0.001],
    // From the other recording, on a channel that is no thread.
    [4.2, "GET /channels/1", "becd", 200, 1000, 999, 0.001],
    [4.3, "PATCH /channels/1", "6e83", 200, 10, 9, 10],
  ];
  expect(figures(first)).toEqual([200, 5, 4, 1]);
  const hashes = [];
  for (const [seconds, route, , ...recorded] of session) {
    at(seconds);
    const answer = await send(route, route.startsWith("PATCH") ? {} : undefined);
    expect(figures(answer), route).toEqual(recorded);
    hashes.push(answer.hash);
  }
  expect(grouping(hashes)).toEqual(grouping(session.map(([, , hash]) => hash)));
});

const named = { name: "a" };

// A recording that found a bucket in use is reached by `earlier` calls, made `seconds` before.
test.each([
  ["GET /guilds/1/channels", undefined, 1, 39.109, 10, 8, 20.891],
  ["GET /guilds/1/channels", undefined, 1, 10.274, 10, 8, 49.726],
  ["POST /guilds/1/channels", named, 4, 245.045, 2000, 1995, 86_154.955],
  ["POST /guilds/1/roles", named, 1, 11.764, 250, 248, 1370.636],
  ["PATCH /guilds/1/roles/2", named, 1, 7.217, 1000, 998, 165.583],
  ["PATCH /guilds/1", { name: "aa" }, 1, 11.849, 100, 98, 48.151],
  ["PATCH /guilds/1/members/@me", {}, 1, 16.954, 20, 18, 283.046],
  ["POST /channels/1/messages/2/threads", named, 0, 0, 50, 49, 300],
  ["GET /guilds/1/members", undefined, 0, 0, 10, 9, 10],
  ["GET /guilds/1/members/2", undefined, 0, 0, 5, 4, 1],
  ["DELETE /guilds/1/members/2", undefined, 0, 0, 5, 4, 1],
  ["GET /users/@me/guilds", undefined, 0, 0, 1, 0, 1],
  ["DELETE /users/@me/guilds/1", undefined, 0, 0, 1, 0, 1],
  ["POST /channels/1/webhooks", named, 0, 0, 1000, 999, 0.001],
  ["GET /channels/1/webhooks", undefined, 0, 0, 1000, 999, 0.001],
  ["DELETE /channels/1", undefined, 0, 0, 1000, 999, 0.001],
  ["GET /guilds/1", undefined, 0, 0, 1000, 999, 0.001],
  ["GET /guilds/1/roles", undefined, 0, 0, 1000, 999, 0.001],
  ["GET /guilds/1/roles/2", undefined, 0, 0, 1000, 999, 0.001],
  ["GET /webhooks/1", undefined, 0, 0, 1000, 999, 0.001],
  ["PATCH /webhooks/1", named, 0, 0, 1000, 999, 0.001],
])("%s is answered as recorded", async (route, body, earlier, seconds, ...recorded) => {
  const { send, statuses, at } = await startFake();
  await statuses(earlier, route, body);
  at(seconds);
  expect(figures(await send(route, body)).slice(1)).toEqual(recorded);
});

test.each(["GET /invites/abc", "GET /guilds/1/widget.json"])(
  "%s states no limit",
  async (route) => {
    const { send } = await startFake();
    expect(await send(route)).toMatchObject({ status: 200, hash: undefined });
  },
);

test("the bot's own member is read from a generous bucket, and others share one with kicks", async () => {
  const { fake, send } = await startFake();
  const kick = await send("DELETE /guilds/1/members/2");
  const own = await send(`GET /guilds/1/members/${fake.botId}`);
  const other = await send("GET /guilds/1/members/3");
  expect([own, other].map(figures)).toEqual([
    [200, 1000, 999, 0.001],
    [200, 5, 3, 1],
  ]);
  expect(grouping([kick.hash, own.hash, other.hash])).toEqual([0, 1, 0]);
});

test("a rename's 429 is shared, leaves room, and has the whole wait in its header", async () => {
  const { send, statuses, at } = await startFake();
  await statuses(2, "PATCH /channels/1", named);
  at(0.439);
  const refused = await send("PATCH /channels/1", named);
  expect(figures(refused)).toEqual([429, 10, 7, 9.561]);
  expect(refused.headers).toMatchObject({ "x-ratelimit-scope": "shared", "retry-after": "600" });
});

test("leaving a guild shares a bucket with listing them, and Retry-After is rounded up", async () => {
  const { send, at } = await startFake();
  const { hash } = await send("DELETE /users/@me/guilds/1");
  at(0.766);
  const refused = await send("GET /users/@me/guilds");
  expect(figures(refused)).toEqual([429, 1, 0, 0.234]);
  expect(refused).toMatchObject({
    hash,
    headers: { "retry-after": "1" },
    body: { retry_after: 0.234 },
  });
});

test("new threads are counted across channels", async () => {
  const { send } = await startFake();
  await send("POST /channels/1/messages/2/threads", named);
  expect((await send("POST /channels/3/threads", { ...named, type: 11 })).remaining).toBe(48);
});

test("a message is no longer deleted for free once it is ten seconds old", async () => {
  const { fake, send, at } = await startFake();
  const { id } = fake.addMessage("1", hi);
  at(10);
  expect(figures(await send(`DELETE /channels/1/messages/${id}`))).toEqual([204, 5, 4, 1]);
});

test("guild commands are counted for each guild, apart from the global ones", async () => {
  const { send } = await startFake();
  const remaining = [];
  for (const scope of ["/guilds/8", "/guilds/8", "/guilds/9", ""]) {
    remaining.push((await send(`PUT /applications/1${scope}/commands`, [])).remaining);
  }
  expect(remaining[1]).toBe(remaining[0] - 1);
  expect(remaining.slice(2)).toEqual([remaining[0], remaining[0]]);
});
