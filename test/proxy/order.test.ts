import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BodyOrder } from "../../src/proxy/body-order.ts";
import { ok, reply, stall } from "../client/scripted-server.ts";
import { CHANNEL, JSON_BOT, MESSAGES, proxyToScript, until } from "./set-up.ts";

const GUILD = "/api/v10/guilds/1200000000000000001";
const ID = "1300000000000000123";
const MEMBER = `${GUILD}/members/${ID}`;
const HOOK = "/api/v10/webhooks/1";
const urls = (seen) => seen.map(({ method, url }) => `${method} ${url}`);
const sendTo = ({ send }, [method, path, body]) => send(method, path, body);
const urlsOf = (...requests) => requests.map(([method, url]) => `${method} ${url}`);

const slowMode = ["PATCH", CHANNEL, { rate_limit_per_user: 0 }];
const overwrite = ["PUT", `${CHANNEL}/permissions/1`, { type: 0, allow: "8" }];
const clearOverwrites = ["PATCH", CHANNEL, { permission_overwrites: [] }];
const post = ["POST", MESSAGES, { content: "a" }];
const archive = ["PATCH", CHANNEL, { archived: true, locked: true }];
const remove = ["DELETE", `${MESSAGES}/${ID}`, {}];
const addRole = ["PUT", `${MEMBER}/roles/1`, {}];
const setRoles = ["PATCH", MEMBER, { roles: [] }];
const kick = ["DELETE", MEMBER, {}];

const DEPENDENT = [
  ["two edits of one field", ["PATCH", CHANNEL, { topic: "a", rate_limit_per_user: 30 }], slowMode],
  ["an overwrite and the list of them", overwrite, clearOverwrites],
  ["the list of overwrites and one of them", clearOverwrites, overwrite],
  ["a post and the archiving", post, archive],
  ["an unarchiving and a post", ["PATCH", CHANNEL, { archived: false }], post],
  ["a pin and the deletion", ["PUT", `${MESSAGES}/pins/${ID}`, {}], remove],
  ["a role and the list of them", addRole, setRoles],
  ["the list of roles and one of them", setRoles, addRole],
  [
    "a bulk ban, with ids as numbers, and an unban",
    ["POST", `${GUILD}/bulk-ban`, `{"user_ids": [${ID}]}`],
    ["DELETE", `${GUILD}/bans/${ID}`, {}],
  ],
  [
    "a reordering and a channel's position",
    ["PATCH", `${GUILD}/channels`, [{ id: CHANNEL.split("/").at(-1), position: 1 }]],
    ["PATCH", CHANNEL, { position: 2 }],
  ],
  [
    "a webhook's edit by the bot and its next message",
    ["PATCH", HOOK, { name: "a" }],
    ["POST", `${HOOK}/secret`, { content: "a" }],
  ],
];

const INDEPENDENT = [
  ["a role and a kick", addRole, kick],
  ["a post and the slow mode", post, slowMode],
  ["a post and another message's deletion", post, remove],
  [
    "an edit of one member and of another",
    setRoles,
    ["PATCH", `${GUILD}/members/2`, { roles: [] }],
  ],
];

/** Sends a request's head and first byte. `finish` sends the rest. */
async function begin({ open, reaches }, [method, path, body]) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const { request, answer } = open(method, path, { ...JSON_BOT, "content-length": text.length });
  request.write(text[0]);
  await reaches("buffered_bytes", 1);
  return () => (request.end(text.slice(1)), answer);
}

describe.each(DEPENDENT)("%s keep their order", (_, first, second) => {
  test("while the first is out", async () => {
    const proxy = await proxyToScript([stall, ok]);
    const { seen, reaches } = proxy;
    const answers = [sendTo(proxy, first)];
    await until(() => expect(seen).toHaveLength(1));
    answers.push(sendTo(proxy, second));
    await reaches("waiting_requests", 1);
    expect(seen).toHaveLength(1);
    ok(seen[0].response);
    await Promise.all(answers);
    expect(urls(seen)).toEqual(urlsOf(first, second));
  });

  test("while the first's body is arriving", async () => {
    const proxy = await proxyToScript();
    const finish = await begin(proxy, first);
    const answer = sendTo(proxy, second);
    await proxy.reaches("buffered_bytes", 1 + JSON.stringify(second[2]).length);
    await Promise.all([finish(), answer]);
    expect(urls(proxy.seen)).toEqual(urlsOf(first, second));
    expect(String(proxy.seen[1].bytes)).toBe(JSON.stringify(second[2]));
  });
});

test.each(INDEPENDENT)("%s do not wait for each other", async (_, first, second) => {
  const proxy = await proxyToScript();
  const finish = await begin(proxy, first);
  await sendTo(proxy, second);
  await finish();
  expect(urls(proxy.seen)).toEqual(urlsOf(second, first));
});

test("an edit passes a parked rename only if they share no field", async () => {
  const parked = reply(429, { retry_after: 1.5 }, { "x-ratelimit-scope": "shared" });
  const { send, seen, reaches } = await proxyToScript([parked, ok]);
  const rename = send("PATCH", CHANNEL, { topic: "a", rate_limit_per_user: 30 });
  await reaches("waiting_requests", 1);
  const shared = send(...slowMode);
  await reaches("waiting_requests", 2);
  await send("PATCH", CHANNEL, { nsfw: true });
  await Promise.all([rename, shared]);
  const slowModes = seen.map(({ bytes }) => JSON.parse(bytes).rate_limit_per_user);
  expect(slowModes).toEqual([30, undefined, 30, 0]);
});

test("in a job of role changes, a kick goes at once and an edit pulls its member forward", async () => {
  const counters = { "x-ratelimit-limit": 1, "x-ratelimit-remaining": 0 };
  const spent = reply(200, {}, { ...counters, "x-ratelimit-reset-after": 0.3 });
  const { send, seen, metric } = await proxyToScript([spent], { maxQueueMs: 60_000 });
  for (let n = 1; n < 100; n++) void send("PUT", `${GUILD}/members/${n}/roles/1`);
  await until(async () => expect((await metric("waiting_requests")) + seen.length).toBe(99));
  void send(...addRole);
  await sleep(100);
  await send(...kick);
  await send(...setRoles);
  expect(urls(seen).filter((url) => url.includes(ID))).toEqual(urlsOf(kick, addRole, setRoles));
  expect(seen.length).toBeLessThan(50);
});

test("a long line behind one body goes in order, and one that leaves holds up none", () => {
  const order = new BodyOrder();
  const lanes = [{ name: "a", kind: "exclusive" }];
  const places = Array.from({ length: 20_000 }, () => order.join(lanes));
  const gone = [];
  for (let n = places.length - 1; n > 0; n--) order.arrive(places[n], lanes, () => gone.push(n));
  order.leave(places[5]);
  expect(gone).toEqual([]);
  order.leave(places[0]);
  expect(gone).toEqual([...places.keys()].filter((n) => n !== 0 && n !== 5));
});

describe("a body that keeps arriving slowly", () => {
  test.each([
    ["a post", post, post],
    ["a post and the archiving", post, archive],
    ["an edit whose fields are not yet known", clearOverwrites, slowMode],
  ])("loses its place, and is still sent: %s", async (_, first, second) => {
    const proxy = await proxyToScript();
    const finish = await begin(proxy, first);
    expect((await sendTo(proxy, second)).status).toBe(200);
    expect((await finish()).status).toBe(200);
    expect(proxy.seen.map(({ bytes }) => JSON.parse(bytes))).toEqual([second[2], first[2]]);
    await proxy.reaches("buffered_bytes", 0);
  });

  test("holds a write for 1.5 s at most, however many such bodies are ahead of it", () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const order = new BodyOrder();
    const lanes = [{ name: "a", kind: "exclusive" }];
    const slow = [1, 2, 3].map(() => (vi.advanceTimersByTime(100), order.join(lanes)));
    const sent = [];
    for (const name of ["x", "y"]) order.arrive(order.join(lanes), lanes, () => sent.push(name));
    vi.advanceTimersByTime(1499);
    expect(sent).toEqual([]);
    vi.advanceTimersByTime(5);
    order.arrive(slow[0], lanes, () => sent.push("slow"));
    expect(sent).toEqual(["x", "y", "slow"]);
  });
});
