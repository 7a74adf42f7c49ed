import { once } from "node:events";
import { request } from "node:http";
import { connect as connectTcp } from "node:net";
import { constants, inflateSync, zstdDecompressSync } from "node:zlib";
import { GatewayIntentBits as Intent } from "discord.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startGuild } from "./bots.ts";
import { connect, identify } from "./socket.ts";

const IDENTIFY = { token: "a", intents: 1, properties: {} };

function catchWarnings() {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  return warn;
}

test("the gateway says hello, acknowledges a heartbeat, and numbers its events", async () => {
  const { fake, guild } = await startGuild();
  const { url } = await (await fetch(`${fake.baseUrl}/gateway`)).json();
  expect(url).toBe(fake.origin.replace("http", "ws"));
  const { send, read } = connect(fake);
  await send(1, null);
  await send(2, IDENTIFY);
  await send(3, { status: "idle" });
  expect(await read()).toMatchObject([
    { op: 10, d: { heartbeat_interval: 41_250 } },
    { op: 11 },
    {
      op: 0,
      s: 1,
      t: "READY",
      d: { guilds: [{ id: guild.id, unavailable: true }], resume_gateway_url: url },
    },
    { op: 0, s: 2, t: "GUILD_CREATE", d: { id: guild.id, unavailable: false, member_count: 2 } },
  ]);
});

test.each([
  ["zlib-stream", (bytes) => inflateSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH })],
  ["zstd-stream", (bytes) => zstdDecompressSync(bytes, { finishFlush: constants.ZSTD_e_flush })],
])("%s is one stream, which each message brings to the end of a payload", async (name, inflate) => {
  const { fake, guild } = await startGuild({}, { members: 1200 });
  const { send, payloads } = connect(fake, `v=10&encoding=json&compress=${name}`);
  await send(2, { ...IDENTIFY, intents: Intent.Guilds | Intent.GuildMembers });
  await send(8, { guild_id: guild.id, query: "", limit: 0 });
  await fake.idle();
  let read = 0;
  const decoded = payloads.map((_, n) => {
    const added = inflate(Buffer.concat(payloads.slice(0, n + 1))).subarray(read);
    read += added.length;
    return JSON.parse(added.toString());
  });
  expect(decoded.map(({ s }) => s)).toEqual([null, 1, 2, 3, 4]);
});

describe("a bad frame closes its own connection and nothing else:", () => {
  const payload = (op, d) => (socket) => socket.send(JSON.stringify({ op, d }));
  const identifyWith = (fields) => payload(2, { ...IDENTIFY, ...fields });
  test.each([
    ["text that is not JSON", 4002, (socket) => socket.send("{")],
    ["JSON that is no object", 4002, (socket) => socket.send("null")],
    ["bytes that are not UTF-8", 4002, (socket) => socket.send(Buffer.of(0xff), { binary: false })],
    ["4,097 bytes", 4002, (socket) => socket.send('{"op":1}'.padEnd(4097))],
    ["8 MB", 4002, (socket) => socket.send("x".repeat(8e6))],
    ["a frame with no mask", 1002, (socket) => socket.send("{}", { mask: false })],
    ["an unknown opcode", 4001, payload(99)],
    ["an opcode that names a property", 4001, payload("constructor")],
    ["a request before identify", 4003, payload(8, {})],
    ["an identify with no data", 4002, payload(2, null)],
    ["no token", 4004, identifyWith({ token: undefined })],
    ["a revoked token", 4004, identifyWith({ token: "Bot revoked" })],
    ["no intents", 4013, identifyWith({ intents: undefined })],
    ["an unknown intent", 4013, identifyWith({ intents: 1 << 17 })],
    ["intents past 32 bits", 4013, identifyWith({ intents: 2 ** 32 + 1 })],
    ["a shard past the count", 4010, identifyWith({ shard: [2, 2] })],
    ["a shard that is text", 4010, identifyWith({ shard: "01" })],
    ["a second identify", 4005, (socket) => [1, 2].forEach(() => identifyWith({})(socket))],
    [
      "a request for members that names none",
      4001,
      (socket) => [identifyWith({}), payload(8, {})].forEach((send) => send(socket)),
    ],
  ])("%s gets %i", async (_, code, offend) => {
    const { fake, alice } = await startGuild();
    fake.revoke("revoked");
    const other = await identify(fake);
    const { socket, opened, closed } = connect(fake);
    await opened;
    offend(socket);
    expect(await closed).toBe(code);
    await alice.say("still here");
    expect(await other.names()).toEqual(["MESSAGE_CREATE"]);
    expect((await fetch(`${fake.baseUrl}/gateway`)).status).toBe(200);
  });
});

test("a payload of 4,096 bytes is taken", async () => {
  const { fake } = await startGuild();
  const { socket, read } = await identify(fake);
  socket.send('{"op":1}'.padEnd(4096));
  expect(await read()).toMatchObject([{ op: 11 }]);
});

test("no value in any field of a request is an error of the fake's own", async () => {
  catchWarnings();
  const { fake, guild } = await startGuild();
  const requests = [
    [2, { ...IDENTIFY, shard: [0, 1], large_threshold: 50 }],
    [6, { token: "a", session_id: "a", seq: 0 }],
    [8, { guild_id: guild.id, query: "a", limit: 1, user_ids: [], nonce: "a", presences: true }],
    [31, { guild_ids: [guild.id] }],
    [43, { guild_id: guild.id, fields: ["status"] }],
  ];
  const odd = [null, -1, 0.5, 1e300, "", "x", { toString: 1, valueOf: 1 }, [{ toString: 1 }], [[]]];
  for (const [op, d] of requests) {
    for (const [field, value] of Object.keys(d).flatMap((key) => odd.map((each) => [key, each]))) {
      const { send, closed } = op > 6 ? await identify(fake) : connect(fake);
      await send(op, { ...d, [field]: value });
      await send(99);
      expect(await closed, JSON.stringify([op, field, value])).not.toBe(4000);
    }
  }
});

test.each([
  ["v=9", 4012, "only version 10"],
  ["v=10&encoding=etf", 4002, "only JSON"],
  ["v=10&compress=brotli", 4002, "zlib-stream or zstd-stream"],
])("?%s is closed with %i, and a warning says why", async (query, code, reason) => {
  const warn = catchWarnings();
  const { fake } = await startGuild();
  expect(await connect(fake, query).closed).toBe(code);
  expect(warn.mock.calls[0][0]).toContain(reason);
});

test("joining a voice channel is refused aloud", async () => {
  const warn = catchWarnings();
  const { send, closed } = await identify((await startGuild()).fake);
  await send(4, {});
  expect([await closed, warn.mock.calls[0][0]]).toEqual([4001, "The fake gateway has no voice."]);
});

test("a call that offers an upgrade to HTTP/2 is answered as any other", async () => {
  const { fake } = await startGuild();
  const headers = { connection: "Upgrade", upgrade: "h2c" };
  const [response] = await once(request(`${fake.baseUrl}/gateway`, { headers }).end(), "response");
  expect(response.resume().statusCode).toBe(200);
});

test("close() ends a connection that never answers", async () => {
  const { fake } = await startGuild();
  const socket = connectTcp(Number(new URL(fake.origin).port), "127.0.0.1");
  socket.write(
    "GET / HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
      `Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ${"A".repeat(22)}==\r\n\r\n`,
  );
  expect(String(await once(socket, "data"))).toContain("101");
  await Promise.all([fake.close(), once(socket, "close")]);
});

describe("a resume", () => {
  async function resume(fake, { session_id }, fields = {}) {
    const wire = connect(fake);
    await wire.send(6, { token: "a", session_id, seq: 2, ...fields });
    return wire;
  }

  test("replays what came after its seq, with the same numbers", async () => {
    const { fake, alice } = await startGuild();
    const { ready, closed } = await identify(fake);
    await alice.say("one");
    fake.disconnect({ code: 4000 });
    await alice.say("two");
    expect(await closed).toBe(4000);
    expect((await (await resume(fake, ready)).read()).slice(1)).toMatchObject([
      { s: 3, d: { content: "one" } },
      { s: 4, d: { content: "two" } },
      { s: 5, t: "RESUMED" },
    ]);
  });

  test.each([
    ["the bot logged out", ({ socket }) => socket.close(1000)],
    [
      "the test invalidated the session",
      ({ socket }, fake) => (fake.invalidateSession(), socket.close(4000)),
    ],
    [
      "10,001 events were missed",
      (_, fake, channelId) => {
        fake.disconnect();
        for (let n = 0; n <= 10_000; n++) fake.addMessage(channelId);
      },
    ],
  ])("gets Invalid Session if %s", async (_, end) => {
    const { fake, channelId } = await startGuild();
    const first = await identify(fake);
    end(first, fake, channelId);
    await first.closed;
    expect((await (await resume(fake, first.ready)).read()).at(-1)).toMatchObject({
      op: 9,
      d: false,
    });
  });

  test("needs the session's token, and a seq that was sent", async () => {
    const { fake } = await startGuild();
    const { ready } = await identify(fake);
    expect((await (await resume(fake, ready, { token: "b" })).read()).at(-1).op).toBe(9);
    expect(await (await resume(fake, ready, { seq: 3 })).closed).toBe(4007);
  });
});

test("a test cuts off one shard, and is told if there is none", async () => {
  const { fake } = await startGuild();
  expect(() => fake.disconnect()).toThrow("No bot is logged in");
  const [first, second] = [
    await identify(fake, { shard: [0, 2] }),
    await identify(fake, { shard: [1, 2] }),
  ];
  expect(() => fake.invalidateSession({ shard: 2 })).toThrow("No shard 2");
  expect(() => fake.disconnect({ code: 1006 })).toThrow("code must be");
  fake.disconnect({ shard: 1 });
  expect([await second.closed, await first.read()]).toEqual([1006, []]);
});

test("refuseConnections drops the gateway's too", async () => {
  const { fake } = await startGuild();
  const { closed } = await identify(fake);
  await fake.refuseConnections({ forMs: 20 });
  expect(await closed).toBe(1006);
  expect((await identify(fake)).guilds).toHaveLength(1);
});

test("more than 2,500 guilds need shards", async () => {
  const { fake } = await startGuild();
  for (let n = 1n; n <= 2500n; n++) fake.addGuild({ id: String(n << 22n) });
  const info = await fetch(`${fake.baseUrl}/gateway/bot`, { headers: { authorization: "Bot a" } });
  expect((await info.json()).shards).toBe(3);
  const { send, closed } = connect(fake);
  await send(2, IDENTIFY);
  expect(await closed).toBe(4011);
});

describe("members", () => {
  test.each([
    [Intent.Guilds, 10, 1],
    [Intent.Guilds | Intent.GuildPresences, 10, 11],
    [Intent.Guilds | Intent.GuildPresences, 50, 2],
  ])("with the intents %i, a guild of %i comes with %i", async (intents, size, listed) => {
    const members = Array.from({ length: size }, (_, n) => (n === 0 ? { nick: "Al" } : {}));
    const { fake } = await startGuild({}, { members });
    expect((await identify(fake, { intents })).guilds[0].members).toHaveLength(listed);
  });

  test("are asked for by id, or all at once with the intent", async () => {
    const warn = catchWarnings();
    const { fake, guild, alice } = await startGuild();
    const { send, read } = await identify(fake, { intents: Intent.Guilds });
    await send(8, { guild_id: guild.id, user_ids: [alice.id, "5"], nonce: "n" });
    await send(8, { guild_id: guild.id, query: "", limit: 0 });
    const chunk = {
      members: [{ user: { id: alice.id } }],
      not_found: ["5"],
      nonce: "n",
      chunk_count: 1,
    };
    expect(await read()).toMatchObject([{ d: chunk }]);
    expect(warn.mock.calls[0][0]).toContain("GUILD_MEMBERS");
  });
});

test("with limits on, members are listed once in 30 s, and 120 payloads are sent a minute", async () => {
  let nowMs = Date.now();
  const { fake, guild } = await startGuild({ limits: true, now: () => nowMs });
  const { send, read, closed } = await identify(fake);
  const list = async () => (await send(8, { guild_id: guild.id, query: "", limit: 0 }), read());
  expect(await list()).toMatchObject([{ t: "GUILD_MEMBERS_CHUNK" }]);
  nowMs += 10_000;
  expect(await list()).toMatchObject([{ t: "RATE_LIMITED", d: { opcode: 8, retry_after: 20 } }]);
  nowMs += 50_000;
  for (let n = 0; n < 119; n++) await send(1, null);
  expect((await list()).at(-1).t).toBe("GUILD_MEMBERS_CHUNK");
  await send(1, null);
  expect(await closed).toBe(4008);
});
