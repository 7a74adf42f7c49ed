import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { stat } from "node:fs/promises";
import { createServer as createHttpsServer } from "node:https";
import { createServer as createTcpServer, Socket } from "node:net";
import { mock } from "node:test";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { loopbackCertificate } from "../bench/harness/certificate.ts";
import { ok, reply, scripted } from "../client/scripted-server.ts";

/** A client on a server that, like Cloudflare, does not say how long it keeps a connection. */
async function counting(answer = ok) {
  const sockets = new Set();
  const client = await scripted([(response) => (sockets.add(response.socket), answer(response))]);
  client.server.keepAliveTimeout = 0;
  return { ...client, sockets };
}

test("a server that closes each connection after its answer costs no write", async () => {
  const { discord, seen } = await scripted([reply(200, {}, { connection: "close" })], {
    retries: 0,
  });
  await Promise.all(Array.from({ length: 20 }, () => discord.webhooks.execute("1", "t", {})));
  expect(seen).toHaveLength(20);
});

test("a write avoids a socket that was closed while the process was busy", async () => {
  const sockets = [];
  const { discord, seen } = await scripted([
    (response) => (sockets.push(response.socket), ok(response)),
  ]);
  await discord.webhooks.execute("1", "t", {});
  // What follows runs in an I/O callback, as a bot's event handler does.
  await stat(".");
  sockets[0].destroy();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
  await discord.webhooks.execute("1", "t", {});
  expect(seen).toHaveLength(2);
});

test("a connection that slept through its keep-alive time is not used again", async () => {
  const sockets = new Set();
  const { discord } = await scripted([(response) => (sockets.add(response.socket), ok(response))]);
  await discord.channels.get("1");
  await discord.channels.get("1");
  expect(sockets.size).toBe(1);
  vi.setSystemTime(Date.now() + 600_000);
  onTestFinished(() => void vi.useRealTimers());
  await discord.channels.get("1");
  expect(sockets.size).toBe(2);
});

test("a connection is kept through minutes of silence, with TCP keep-alive", async () => {
  const setKeepAlive = vi.spyOn(Socket.prototype, "setKeepAlive");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  onTestFinished(() => {
    vi.useRealTimers();
    setKeepAlive.mockRestore();
  });
  const { discord, sockets } = await counting();
  const callAfter = async (silentMs) => {
    await new Promise(setImmediate);
    vi.advanceTimersByTime(silentMs);
    await discord.channels.get("1");
    return sockets.size;
  };
  expect([await callAfter(0), await callAfter(200_000), await callAfter(390_000)]).toEqual([
    1, 1, 2,
  ]);
  expect(setKeepAlive).toHaveBeenCalledWith(true, 15_000);
});

test("a server that closes right after its answer, unannounced, costs no write", async () => {
  const server = createTcpServer((socket) =>
    socket.once("data", () => {
      socket.write("HTTP/1.1 204 No Content\r\n\r\n");
      socket.destroy();
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const baseUrl = `http://127.0.0.1:${server.address().port}/api/v10`;
  const { discord } = await scripted([], { baseUrl, retries: 0 });
  const post = () => discord.webhooks.execute("1", "t", {});
  expect(await Promise.all(Array.from({ length: 20 }, post))).toEqual(Array(20).fill(undefined));
});

test("a DELETE with a body keeps its connection", async () => {
  const { discord, sockets, seen } = await counting(reply(204));
  for (const userId of ["1", "2", "3"]) await discord.bans.delete("1", userId);
  expect([seen[0].json, sockets.size]).toEqual([{}, 1]);
});

test("a TLS session is resumed after a garbage collection", async () => {
  const { file, keyFile } = loopbackCertificate();
  const resumed = [];
  const server = createHttpsServer(
    { cert: readFileSync(file), key: readFileSync(keyFile) },
    ({ socket }, response) => {
      resumed.push(socket.isSessionReused());
      reply(200, {}, { connection: "close" })(response);
    },
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const program = `
    const { createClient } = await import(${JSON.stringify(new URL("../../src/index.ts", import.meta.url))});
    const discord = createClient({ token: "t", baseUrl: "https://127.0.0.1:${server.address().port}/api/v10" });
    await discord.channels.get("1");
    await new Promise((resolve) => setTimeout(resolve, 100));
    gc();
    await discord.channels.get("1");`;
  const flags = [
    "--expose-gc",
    "--conditions=routecord-source",
    "--input-type=module",
    "-e",
    program,
  ];
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: file };
  await promisify(execFile)(process.execPath, flags, { env, timeout: 25_000 });
  expect(resumed).toEqual([false, true]);
});

test.each([
  ["vitest's", () => vi.useFakeTimers()],
  ["node:test's", () => mock.timers.enable()],
  [
    "all but nextTick, queueMicrotask and setImmediate",
    () =>
      vi.useFakeTimers({
        toFake: [
          "setTimeout",
          "clearTimeout",
          "setInterval",
          "clearInterval",
          "clearImmediate",
          "Date",
          "performance",
          "hrtime",
        ],
      }),
  ],
])("calls work before, under and after fake timers: %s", async (_, fake) => {
  const { discord, seen } = await scripted();
  const restore = () => {
    vi.useRealTimers();
    mock.timers.reset();
  };
  onTestFinished(restore);
  const post = () => discord.messages.create("1", { files: [new File(["a"], "a.txt")] });
  for (const change of [() => {}, fake, restore]) {
    change();
    for (const _ of [1, 2, 3]) await Promise.all([discord.channels.get("1"), post()]);
  }
  expect(seen).toHaveLength(18);
});
