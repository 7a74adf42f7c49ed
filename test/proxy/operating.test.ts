import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { HOOK_TOKEN, ok, reply, stall, TOKEN, tooMany } from "../client/scripted-server.ts";
import { BOT, CHANNEL, MESSAGES, proxyToScript, until } from "./set-up.ts";

const SMALL = { maxBodyBytes: 1000, maxBufferedBytes: 1500 };
const NEVER = new AbortController().signal;
/** More than the sockets of both ends take. */
const HUGE = Buffer.alloc(32 * 2 ** 20, "x");

describe("a body", () => {
  test("at the limit passes, and one past it gets 413, declared or not", async () => {
    const { send, open, seen, reaches } = await proxyToScript([ok], SMALL);
    const tooLarge = { status: 413, json: { code: 40005 } };
    expect(await send("POST", MESSAGES, Buffer.alloc(1001))).toMatchObject(tooLarge);
    expect(await send("POST", MESSAGES, HUGE)).toMatchObject(tooLarge);
    for (const [size, answer] of [
      [1001, tooLarge],
      [1000, { status: 200 }],
    ]) {
      const chunked = open("POST", MESSAGES);
      for (let n = 0; n < size; n++) chunked.request.write("x");
      chunked.request.end();
      expect(await chunked.answer).toMatchObject(answer);
    }
    expect(seen.map(({ bytes }) => String(bytes))).toEqual(["x".repeat(1000)]);
    await reaches("buffered_bytes", 0);
  });

  test("that is too large is never asked for", async () => {
    const { open } = await proxyToScript([ok], SMALL);
    const headers = { ...BOT, expect: "100-continue", "content-length": 1001 };
    const { request, answer } = open("POST", MESSAGES, headers);
    const asked = once(request, "continue");
    expect(await Promise.race([asked, answer])).toMatchObject({ status: 413 });
  });

  test("that the total has no room for is told to come back", async () => {
    const { send, seen } = await proxyToScript([stall, ok], SMALL);
    const held = send("POST", MESSAGES, Buffer.alloc(1000));
    await until(() => expect(seen).toHaveLength(1));
    expect(await send("POST", MESSAGES, Buffer.alloc(501))).toMatchObject({
      status: 429,
      headers: { "routecord-proxy-error": "buffer_full" },
    });
    ok(seen[0].response);
    await held;
    expect((await send("POST", MESSAGES, Buffer.alloc(1000))).status).toBe(200);
  });

  test("that is only announced takes no room", async () => {
    const { open, send, reaches } = await proxyToScript();
    for (const channel of [2, 3, 4, 5]) {
      const headers = { ...BOT, "content-length": 128 * 2 ** 20 };
      open("POST", `/api/v10/channels/${channel}/messages`, headers).request.write("a");
    }
    await reaches("buffered_bytes", 4);
    expect((await send("POST", MESSAGES, {})).status).toBe(200);
  });

  test("that outgrows the room while it arrives is told to come back", async () => {
    const { open, send, reaches } = await proxyToScript([stall], SMALL);
    const late = open("POST", "/api/v10/channels/2/messages", { ...BOT, "content-length": 1000 });
    late.request.write("a");
    await reaches("buffered_bytes", 1);
    void send("POST", MESSAGES, Buffer.alloc(1000));
    await reaches("buffered_bytes", 1001);
    late.request.end(Buffer.alloc(999));
    expect((await late.answer).headers["routecord-proxy-error"]).toBe("buffer_full");
    await reaches("buffered_bytes", 1000);
  });

  test("that stalls gives up its lane", async () => {
    const { open, send, seen, reaches } = await proxyToScript([ok], { timeoutMs: 1000 });
    const stalled = open("POST", MESSAGES, { ...BOT, "content-length": 9 });
    stalled.request.write("a");
    await reaches("buffered_bytes", 1);
    await send("POST", MESSAGES, "next");
    expect((await stalled.answer).status).toBe(408);
    expect(seen.map(({ bytes }) => String(bytes))).toEqual(["next"]);
  });
});

test("an answer that nobody reads counts towards the total, until its caller is dropped", async () => {
  const settings = { ...SMALL, timeoutMs: 3000 };
  const { send, socket, reaches } = await proxyToScript([reply(200, HUGE), ok], settings);
  socket().pause().write(`GET ${CHANNEL} HTTP/1.1\r\nhost: x\r\n\r\n`);
  await reaches("buffered_bytes", HUGE.length);
  expect((await send("GET", CHANNEL)).status).toBe(429);
  await reaches("buffered_bytes", 0);
});

test("answers count as they arrive: past the total a read is cut off, and a write is not", async () => {
  const { send, seen, reaches } = await proxyToScript([stall], SMALL);
  async function begin(method, path, bytes) {
    const answer = send(method, path);
    const at = seen.length;
    await until(() => expect(seen).toHaveLength(at + 1));
    return { answer, start: () => seen[at].response.write(Buffer.alloc(bytes)) };
  }
  const first = await begin("GET", CHANNEL, 1000);
  const read = await begin("GET", MESSAGES, 600);
  const write = await begin("POST", MESSAGES, 600);
  first.start();
  await reaches("buffered_bytes", 1000);
  read.start();
  expect((await read.answer).headers["routecord-proxy-error"]).toBe("buffer_full");
  write.start();
  await reaches("buffered_bytes", 1600);
  for (const at of [2, 0]) seen[at].response.end();
  expect((await write.answer).bytes).toHaveLength(600);
  await reaches("buffered_bytes", 0);
});

test("health and metrics are the proxy's own, with no id, token or made-up path", async () => {
  const { send, seen, metrics, log } = await proxyToScript([tooMany(0.001), ok]);
  expect(await send("GET", "/health")).toMatchObject({ status: 200, json: { status: "ok" } });
  expect(seen).toEqual([]);
  await send("POST", `/api/v10/webhooks/1200000000000000001/${HOOK_TOKEN}`, {});
  for (let n = 0; n < 10; n++) await send("GET", `/api/v10/made-up-${n}`);

  const text = await metrics();
  const hook = "POST /webhooks/{webhook_id}/{webhook_token}";
  expect(text.match(/(?<=^routecord_proxy_)(requests|upstream_429s)_total.*/gm)).toEqual([
    `requests_total{route="${hook}",status="200"} 1`,
    'requests_total{route="other",status="200"} 10',
    `upstream_429s_total{route="${hook}",scope="user"} 1`,
  ]);
  for (const secret of [HOOK_TOKEN, TOKEN, "made-up", "1200000000000000001"]) {
    expect(text + log.join()).not.toContain(secret);
  }
});

describe("closing", () => {
  test("answers what it has, even a large answer, and takes no new connection", async () => {
    const { send, close, socket, seen, reaches } = await proxyToScript([stall, reply(200, HUGE)]);
    const idle = socket();
    const answers = [send("POST", MESSAGES, "a"), send("POST", MESSAGES, "b")];
    await reaches("waiting_requests", 1);
    await until(() => expect(seen).toHaveLength(1));
    const closed = close(NEVER);
    await once(idle.resume(), "close");
    await expect(send("GET", "/health")).rejects.toMatchObject({ code: "ECONNREFUSED" });
    ok(seen[0].response);
    const done = await Promise.all(answers);
    expect(done.map(({ bytes }) => bytes.length).sort((a, b) => a - b)).toEqual([10, HUGE.length]);
    expect(done[0].headers.connection).toBe("close");
    await closed;
  });

  test("at its deadline tells each caller whether the write may have been applied", async () => {
    const { send, open, close, seen, reaches } = await proxyToScript([stall]);
    const out = send("POST", MESSAGES, "a");
    await until(() => expect(seen).toHaveLength(1));
    const waiting = send("POST", MESSAGES, "b");
    await reaches("waiting_requests", 1);
    const unread = open("POST", MESSAGES, { ...BOT, "content-length": 9 });
    unread.request.write("c");
    await reaches("buffered_bytes", 3);
    await close(AbortSignal.timeout(20));
    const answers = await Promise.all([out, waiting, unread.answer]);
    expect(answers.map(({ status }) => status)).toEqual([504, 503, 503]);
    expect(seen).toHaveLength(1);
  });
});
