import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { createFakeDiscord } from "routecord/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readFlags, run } from "../../src/cli/proxy.ts";
import { forwardProxyOf } from "../../src/proxy/forward-proxy.ts";
import { freePort, hasRedis, startRedis } from "../redis/redis-server.ts";
import { CHANNEL, JSON_BOT, MESSAGES, proxyTo, proxyToScript, until } from "./set-up.ts";

const NO_FORWARD_PROXY = {
  http_proxy: "",
  https_proxy: "",
  no_proxy: "",
  HTTP_PROXY: "",
  HTTPS_PROXY: "",
  NO_PROXY: "",
};

const runProxy = (...args) => runProxyWith({}, ...args);

async function runProxyWith(variables, ...args) {
  const env = { ...process.env, ...NO_FORWARD_PROXY, ...variables };
  const command = [
    "--conditions=routecord-source",
    "src/cli/main.ts",
    "proxy",
    "--port",
    "0",
    ...args,
  ];
  const child = spawn(process.execPath, command, { env, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => child.kill("SIGKILL"));
  const [line] = await once(child.stdout, "data");
  const origin = /http:\/\/127\.0\.0\.1:\d+/.exec(line)[0];
  const post = () =>
    fetch(origin + MESSAGES, { method: "POST", headers: JSON_BOT, body: '{"content":"hi"}' });
  return { child, origin, post, exited: once(child, "exit") };
}

async function fakeWithLimit() {
  const fake = await createFakeDiscord();
  onTestFinished(() => fake.close());
  fake.setLimit("messages.create", { model: "fixed_window", limit: 2, perMs: 500 });
  return fake;
}

test("the defaults are loopback and Discord", () => {
  expect(readFlags([]).settings).toMatchObject({
    host: "127.0.0.1",
    upstream: "https://discord.com",
    limits: { globalPerSecond: 50 },
  });
});

test("one size limit moves the other's default", () => {
  const sizes = (...args) => {
    const { maxBodyBytes, maxBufferedBytes } = readFlags(args).settings;
    return [maxBodyBytes / 2 ** 20, maxBufferedBytes / 2 ** 20];
  };
  expect(sizes("--max-body-mb", "600")).toEqual([600, 600]);
  expect(sizes("--max-buffered-mb", "64")).toEqual([64, 64]);
});

test.each([
  [["--port", "http"], "--port must be a whole number from 0 to 65535"],
  [["--host", ""], "--host needs a value"],
  [["--global-per-second", "0"], "--global-per-second must be"],
  [["--max-body-mb", "9", "--max-buffered-mb", "8"], "--max-buffered-mb must be"],
  [["--upstream", "http://127.0.0.1/api/v10"], "--upstream must be an origin"],
  [["--upstream", "127.0.0.1:9"], "--upstream must be an origin"],
])("%j is refused", (args, message) => {
  expect(() => readFlags(args)).toThrow(message);
});

test("a longer --max-wait-ms lengthens the queue's limit too", () => {
  expect(readFlags([]).settings.maxQueueMs).toBe(10_000);
  expect(readFlags(["--max-wait-ms", "60000"]).settings.maxQueueMs).toBe(60_000);
  expect(readFlags(["--max-queue-ms", "500"]).settings.maxQueueMs).toBe(500);
});

describe("a forward proxy", () => {
  /** Tunnels to one origin on loopback, or with none refuses every tunnel. */
  async function forwardProxy(origin) {
    const tunnels = [];
    const server = createServer().on("connect", ({ url, headers }, socket) => {
      tunnels.push({ url, authorization: headers["proxy-authorization"] });
      onTestFinished(() => void socket.destroy());
      socket.on("error", () => {});
      if (!origin) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
      const onward = connect(new URL(origin).port, "127.0.0.1").on("error", () => {});
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      return socket.pipe(onward).pipe(socket);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    return { tunnels, host: `127.0.0.1:${server.address().port}` };
  }

  async function statusVia(env, upstream) {
    const dispatcher = await forwardProxyOf(env);
    onTestFinished(() => dispatcher?.destroy());
    const { send } = await proxyTo(upstream, { dispatcher, retries: 0 });
    return (await send("GET", CHANNEL)).status;
  }

  test("in HTTP_PROXY carries the command's requests, with its login", async () => {
    const fake = await fakeWithLimit();
    const { host, tunnels } = await forwardProxy(fake.origin);
    const env = { HTTP_PROXY: `http://me:secret@${host}` };
    const { child, post, exited } = await runProxyWith(env, "--upstream", fake.origin);
    expect((await post()).status).toBe(200);
    expect(tunnels).toEqual([
      { url: new URL(fake.origin).host, authorization: `Basic ${btoa("me:secret")}` },
    ]);
    child.kill("SIGTERM");
    expect(await exited).toEqual([0, null]);
  });

  test.each(["HTTPS_PROXY", "https_proxy"])(
    "in %s is asked for an https upstream, and its refusal is not bypassed",
    async (name) => {
      const { upstream, server } = await proxyToScript();
      const direct = vi.fn();
      server.on("connection", direct);
      const { host, tunnels } = await forwardProxy();
      expect(await statusVia({ [name]: host }, upstream.replace("http", "https"))).toBe(502);
      expect(tunnels).toMatchObject([{ url: new URL(upstream).host }]);
      expect(direct).not.toHaveBeenCalled();
    },
  );

  test.each([
    ["HTTP_PROXY", "example.invalid, 127.0.0.1"],
    ["HTTP_PROXY", "*"],
    ["HTTPS_PROXY", ""],
  ])("in %s is not used for an http upstream with NO_PROXY=%j", async (name, NO_PROXY) => {
    const { upstream } = await proxyToScript();
    const { host, tunnels } = await forwardProxy();
    expect(await statusVia({ [name]: `http://${host}`, NO_PROXY }, upstream)).toBe(200);
    expect(tunnels).toEqual([]);
  });

  test("that is no URL is named, and not quoted", async () => {
    await expect(forwardProxyOf({ HTTPS_PROXY: "http://me:secret@:x" })).rejects.toThrow(
      /^HTTPS_PROXY must be a URL like [^@]*$/,
    );
  });
});

test("SIGTERM delivers what waits, and then the process ends", async () => {
  const fake = await fakeWithLimit();
  const { child, origin, post, exited } = await runProxy("--upstream", fake.origin);
  const answers = Array.from({ length: 8 }, post);
  await until(async () => {
    const text = await (await fetch(`${origin}/metrics`)).text();
    const counts = text.match(/(?<=(waiting_requests|flight_requests|status="200"}) )\d+/g);
    expect(counts.reduce((sum, count) => sum + Number(count), 0)).toBe(8);
  });
  child.kill("SIGTERM");
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual(Array(8).fill(200));
  expect(await exited).toEqual([0, null]);
  expect(fake.stats).toMatchObject({ requests: 8, rateLimited: 0 });
});

test.skipIf(!hasRedis)("two processes share limits with --redis", async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const fake = await fakeWithLimit();
  const start = () => runProxy("--upstream", fake.origin, "--redis", redis.url);
  const proxies = await Promise.all([start(), start()]);
  await Promise.all(Array.from({ length: 10 }, (_, n) => proxies[n % 2].post()));
  expect(fake.stats).toMatchObject({ requests: 10, rateLimited: 0 });
  for (const { child, exited } of proxies) {
    child.kill("SIGTERM");
    expect(await exited).toEqual([0, null]);
  }
});

test("a Redis that cannot be reached stops the proxy from starting", async () => {
  const address = `127.0.0.1:${await freePort()}`;
  const args = ["--port", "0", "--upstream", `http://${address}`, "--redis", `redis://${address}`];
  await expect(run(args)).rejects.toThrow(`Redis at ${address} cannot be used`);
});

test("without prom-client the proxy works, and says what is missing", async () => {
  vi.doMock("prom-client", () => ({
    get Registry() {
      throw Object.assign(new Error("not installed"), { code: "ERR_MODULE_NOT_FOUND" });
    },
  }));
  onTestFinished(() => vi.doUnmock("prom-client"));
  const { send, log, metrics } = await proxyToScript();
  expect((await send("POST", MESSAGES, {})).status).toBe(200);
  expect([...log, await metrics()]).toEqual(
    Array(2).fill(expect.stringContaining("npm install prom-client")),
  );
});
