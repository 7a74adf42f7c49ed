import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { hangUp, ok, reply, reset, stall, tooMany, truncate } from "../client/scripted-server.ts";
import { BOT, CHANNEL, MESSAGES, proxyToScript } from "./set-up.ts";

describe("a request", () => {
  test.each(["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"])(
    "%s arrives with its path, query, headers and bytes",
    async (method) => {
      const { send, seen } = await proxyToScript();
      const path = `${MESSAGES}/1200000000000000002/reactions/%23%EF%B8%8F%E2%83%A3/%40me?a=1&a=%2F..//`;
      const headers = { ...BOT, "x-audit-log-reason": "caf%C3%A9", "user-agent": "Mine (x, 1)" };
      const bytes = randomBytes(100);
      expect((await send(method, path, bytes, headers)).json).toEqual({ id: "1" });
      expect(seen).toMatchObject([{ method, url: path, headers, bytes }]);
    },
  );

  test.each([
    ["/api/v9/users/@me", "/api/v9/users/@me"],
    ["/api/users/@me", "/api/users/@me"],
    ["/v10/users/@me", "/api/v10/users/@me"],
    ["/users/@me", "/api/v10/users/@me"],
    ["/api/v11/novelties/of/today/", "/api/v11/novelties/of/today/"],
    ["/api/v10/channels/not-an-id/%zz", "/api/v10/channels/not-an-id/%zz"],
    [`${MESSAGES}/1/reactions/:smile:`, `${MESSAGES}/1/reactions/:smile:`],
  ])("for %s goes to %s", async (path, url) => {
    const { send, seen } = await proxyToScript();
    await send("GET", path);
    expect(seen).toMatchObject([{ url }]);
  });

  test("that names another host, or hides a dot segment, goes nowhere", async () => {
    const other = await proxyToScript();
    const { send, seen, upstream } = await proxyToScript();
    const elsewhere = new URL(other.upstream).host;
    for (const target of [
      `http://${elsewhere}/api/v10/users/@me`,
      `${upstream}@${elsewhere}/api/v10/users/@me`,
      `//${elsewhere}/api/v10/users/@me`,
      `/\\${elsewhere}/`,
      `${MESSAGES}/..`,
      `${MESSAGES}/%2E%2e/x`,
      `${MESSAGES}/a%2F..%2Fb`,
      `${MESSAGES}/./1?x`,
      `${MESSAGES}#/1`,
      "*",
    ]) {
      const { status, headers } = await send("DELETE", target);
      expect([target, status, headers["routecord-proxy-error"]]).toEqual([
        target,
        400,
        "bad_target",
      ]);
    }
    expect([...seen, ...other.seen]).toEqual([]);

    await send("GET", `${upstream}/api/v10/users/@me`, undefined, { host: elsewhere });
    expect(seen).toMatchObject([
      { url: "/api/v10/users/@me", headers: { host: new URL(upstream).host } },
    ]);
  });

  test("loses its hop-by-hop headers, and gains no token", async () => {
    const { send, seen } = await proxyToScript();
    await send("GET", CHANNEL);
    await send("GET", CHANNEL, undefined, {
      connection: "close, X-Private",
      "x-private": "1",
      "proxy-authorization": "Basic abc",
      "keep-alive": "timeout=1",
      te: "trailers",
      upgrade: "h2c",
      "x-kept": "1",
    });
    const { host: _, connection, "user-agent": agent, ...rest } = seen[1].headers;
    expect(rest).toEqual({ "x-kept": "1", "accept-encoding": "gzip" });
    expect(connection).toBe("keep-alive");
    expect(agent).toMatch(/^DiscordBot \(/);
  });

  test("that expects 100-continue is told to go on", async () => {
    const { open, seen } = await proxyToScript();
    const { request, answer } = open("POST", MESSAGES, { ...BOT, expect: "100-continue" });
    await once(request, "continue");
    request.end("late");
    expect((await answer).status).toBe(200);
    expect(String(seen[0].bytes)).toBe("late");
    expect(seen[0].headers.expect).toBeUndefined();
  });
});

describe("an answer", () => {
  test.each([200, 201, 202, 302, 400, 401, 403, 404, 418, 500, 502, 503])(
    "with status %i comes back whole",
    async (status) => {
      const body = Buffer.from('{"code": 110000,  "retry_after": 5}');
      const own = { "set-cookie": ["a=1", "b=2"], location: "/moved", "x-name": "caf\xe9" };
      const { send, seen } = await proxyToScript([reply(status, body, own)]);
      expect(await send("POST", MESSAGES, {})).toMatchObject({ status, headers: own, bytes: body });
      expect(seen).toHaveLength(1);
    },
  );

  test("of 204 has no length", async () => {
    const { send } = await proxyToScript([reply(204)]);
    const { status, headers } = await send("DELETE", CHANNEL);
    expect([status, headers["content-length"]]).toEqual([204, undefined]);
  });

  test("that was compressed comes back plain, with its own length", async () => {
    const plain = randomBytes(100_000);
    const { send, seen } = await proxyToScript([
      reply(200, gzipSync(plain), { "content-encoding": "gzip" }),
    ]);
    const { headers, bytes } = await send("GET", CHANNEL, undefined, { "accept-encoding": "zstd" });
    expect(bytes.equals(plain)).toBe(true);
    expect([headers["content-encoding"], headers["content-length"]]).toEqual([undefined, "100000"]);
    expect(seen[0].headers["accept-encoding"]).toBe("gzip");
  });

  test("to HEAD keeps the length of the body that it lacks", async () => {
    const { send, seen } = await proxyToScript([reply(200, undefined, { "content-length": 42 })]);
    const { status, headers, bytes } = await send("HEAD", CHANNEL);
    expect([status, headers["content-length"], bytes.length]).toEqual([200, "42", 0]);
    expect(seen[0].method).toBe("HEAD");
  });

  test("loses its counters and hop-by-hop headers", async () => {
    const counters = { "x-ratelimit-remaining": "0", "X-RateLimit-Reset-After": "5" };
    const hop = { connection: "x-hop", "x-hop": "1", "alt-svc": 'h3=":443"' };
    const { send } = await proxyToScript([reply(200, {}, { ...counters, ...hop })]);
    const names = Object.keys((await send("GET", CHANNEL)).headers).sort();
    expect(names).toEqual(["connection", "content-length", "content-type", "date", "keep-alive"]);
  });
});

describe("a second attempt", () => {
  test.each([10, 3_000_000])("after a 429 sends the same %i bytes", async (size) => {
    const { open, seen } = await proxyToScript([tooMany(0.01), ok]);
    const bytes = randomBytes(size);
    const { request, answer } = open("POST", MESSAGES);
    for (let at = 0; at < size; at += 70_001) request.write(bytes.subarray(at, at + 70_001));
    request.end();
    expect((await answer).status).toBe(200);
    expect(seen.map((got) => got.bytes.equals(bytes))).toEqual([true, true]);
  });

  test("follows a fault where that is safe, and the last 5xx comes back", async () => {
    const script = [reset, reply(500, "first"), reply(503, "<html>last</html>")];
    const { send, seen } = await proxyToScript(script, { retries: 2 });
    const { status, bytes } = await send("PUT", `${CHANNEL}/permissions/1`, { type: 0 });
    expect([status, String(bytes)]).toEqual([503, "<html>last</html>"]);
    expect(seen.map((got) => String(got.bytes))).toEqual(Array(3).fill('{"type":0}'));
  });

  test.each(Object.entries({ reset, hangUp, stall, truncate }))(
    "never follows a write that met %s",
    async (_, fault) => {
      const { send, seen } = await proxyToScript([fault, ok], { timeoutMs: 1000 });
      const { status, headers, json } = await send("POST", MESSAGES, { content: "once" });
      expect([status, headers["routecord-proxy-error"]]).toEqual([504, "outcome_unknown"]);
      expect(json.message).toContain("may have applied");
      expect(seen).toHaveLength(1);
    },
  );

  test("of a DELETE that finds its work done is answered as the first would have been", async () => {
    const { send } = await proxyToScript([reset, reply(404, { code: 10008 })]);
    expect((await send("DELETE", `${MESSAGES}/1`)).status).toBe(204);
  });

  test("never follows an edit that uploads", async () => {
    const { send, seen } = await proxyToScript([reply(502), ok]);
    const headers = { ...BOT, "content-type": "multipart/form-data; boundary=b" };
    expect((await send("PATCH", `${MESSAGES}/1`, "--b--", headers)).status).toBe(502);
    expect(seen).toHaveLength(1);
  });

  test("follows a write that never connected, and then a 502 says so", async () => {
    const { send, server, metric } = await proxyToScript([ok], { retries: 1 });
    await once(server.close(), "close");
    const { status, headers } = await send("POST", MESSAGES, {});
    expect([status, headers["routecord-proxy-error"]]).toEqual([502, "upstream_failed"]);
    expect(await metric("queue_wait_seconds_count")).toBe(2);
  });
});
