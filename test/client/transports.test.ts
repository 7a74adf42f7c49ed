import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { stat } from "node:fs/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect as connectWeb } from "../../src/client/web.ts";
import { failure, ok, reply, scripted } from "./scripted-server.ts";

test("a TLS handshake offers HTTP/1.1 alone, and one that fails leaves a write unsent", async () => {
  let hello;
  const server = createServer((socket) =>
    socket.once("data", (bytes) => {
      hello = bytes.toString("latin1");
      socket.destroy();
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const baseUrl = `https://127.0.0.1:${server.address().port}/api/v10`;
  const { discord } = await scripted([], { baseUrl, retries: 0 });
  expect((await failure(discord.webhooks.execute("1", "t", {}))).name).toBe("NetworkError");
  // The ALPN list: nine bytes long, with one name of eight.
  expect(hello).toContain("\x00\x09\x08http/1.1");
});

test("a server that closes each connection after its answer costs no write", async () => {
  const { discord, seen } = await scripted([reply(200, {}, { connection: "close" })], {
    retries: 0,
  });
  await Promise.all(Array.from({ length: 20 }, () => discord.webhooks.execute("1", "t", {})));
  expect(seen).toHaveLength(20);
});

test("a dispatcher that cannot be used is refused, not ignored", async () => {
  const dispatcher = { dispatch: () => true };
  expect(() => connectWeb({ dispatcher }, [])).toThrow(
    expect.objectContaining({ argument: "dispatcher" }),
  );
  expect((await failure(scripted([ok], { dispatcher, fetch }))).argument).toBe("dispatcher");
});

test("the web entry reaches no package, Node module or Node global", () => {
  const files = new Set([new URL("../../src/client/web.ts", import.meta.url).href]);
  for (const file of files) {
    const code = readFileSync(new URL(file), "utf8").replaceAll(
      /\/\*.*?\*\/|^\s*\/\/[^\n]*/gms,
      "",
    );
    expect(code, file).not.toMatch(/\bBuffer\b|\bprocess\.\w/);
    for (const [, name] of code.matchAll(/ from "([^"]+)";/g)) {
      expect(name, file).toMatch(/^\./);
      files.add(new URL(name, file).href);
    }
  }
  expect(files.size).toBeGreaterThan(30);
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

test("a dispatcher of an undici before 7 is refused by name", async () => {
  const { Agent } = createRequire(createRequire(import.meta.url).resolve("discord.js"))("undici");
  const { discord, seen } = await scripted([ok], { dispatcher: new Agent() });
  expect((await failure(discord.channels.get("1"))).message).toContain(
    "dispatcher must come from undici 7 or later",
  );
  expect(seen).toEqual([]);
});
