import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { connect as connectWeb } from "../../src/client/web.ts";
import { failure, ok, scripted } from "../client/scripted-server.ts";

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

test("a dispatcher of an undici before 7 is refused by name", async () => {
  const { Agent } = createRequire(createRequire(import.meta.url).resolve("discord.js"))("undici");
  const { discord, seen } = await scripted([ok], { dispatcher: new Agent() });
  expect((await failure(discord.channels.get("1"))).message).toContain(
    "dispatcher must come from undici 7 or later",
  );
  expect(seen).toEqual([]);
});

test("a write that Workers refuses as one subrequest too many is known to be unsent", async () => {
  const fetch = () => Promise.reject(new Error("Too many subrequests."));
  const { discord } = await scripted([], { fetch, retries: 0 });
  expect(await failure(discord.webhooks.execute("1", "t", {}))).toMatchObject({
    name: "NetworkError",
    message: expect.stringContaining("Too many subrequests"),
  });
});
