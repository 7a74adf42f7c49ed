import { once } from "node:events";
import { readFileSync } from "node:fs";
import { constants, createSecureServer } from "node:http2";
import { buffer } from "node:stream/consumers";
import { createClient, memoryStore } from "routecord";
import { Agent } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { loopbackCertificate } from "../bench/harness/certificate.ts";
import { failure, ok, stall, TOKEN, tooMany } from "../client/scripted-server.ts";

/** A client with an undici `Agent`, on a server that speaks HTTP/2 alone. */
async function overHttp2(script) {
  const { file, keyFile } = loopbackCertificate();
  const cert = readFileSync(file);
  const seen = [];
  const sessions = [];
  const server = createSecureServer({ cert, key: readFileSync(keyFile) }, (request, response) => {
    request.stream.on("error", () => {});
    void buffer(request).then((bytes) =>
      script[Math.min(seen.push({ bytes, response }), script.length) - 1](response),
    );
  }).on("session", (session) => sessions.push(session));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const dispatcher = new Agent({ connections: 1, connect: { ca: cert } });
  const baseUrl = `https://127.0.0.1:${server.address().port}/api/v10`;
  const discord = createClient({ token: TOKEN, baseUrl, dispatcher, store: memoryStore() });
  onTestFinished(() => dispatcher.destroy().then(() => void server.close()));
  return { discord, seen, sessions };
}

test("reads share one connection at once, and aborting one leaves the others", async () => {
  const { discord, seen, sessions } = await overHttp2([stall]);
  const controller = new AbortController();
  const aborted = failure(discord.channels.get("99", { signal: controller.signal }));
  await expect.poll(() => seen, { timeout: 10_000 }).toHaveLength(1);
  const reads = Array.from({ length: 20 }, (_, id) => discord.channels.get(String(id)));
  await expect.poll(() => seen, { timeout: 10_000 }).toHaveLength(21);
  controller.abort("stop");
  expect(await aborted).toBe("stop");
  for (const { response } of seen.slice(1)) ok(response);
  expect(await Promise.all(reads)).toEqual(reads.map(() => ({ id: "1" })));
  expect(sessions).toHaveLength(1);
});

test("an upload is sent whole, and again after a 429", async () => {
  const { discord, seen } = await overHttp2([tooMany(0.01), ok]);
  await discord.messages.create("1", { files: [{ name: "a", data: new Uint8Array(2e6) }] });
  expect(seen[0].bytes.length).toBeGreaterThan(2e6);
  expect(seen[1].bytes.equals(seen[0].bytes)).toBe(true);
});

test.each([
  ["a reset stream", ({ stream }) => stream.close(constants.NGHTTP2_INTERNAL_ERROR)],
  ["a lost connection", ({ stream }) => stream.session.destroy()],
])("after %s a read is sent again, and a write is not", async (_, fault) => {
  const { discord, seen } = await overHttp2([fault, ok, fault, ok]);
  expect(await discord.channels.get("1")).toEqual({ id: "1" });
  expect((await failure(discord.roles.create("1", {}))).name).toBe("OutcomeUnknownError");
  expect(await discord.channels.get("1")).toEqual({ id: "1" });
  expect(seen).toHaveLength(4);
});

test("writes share the connection at once, so losing it leaves them all unknown", async () => {
  const { discord, seen, sessions } = await overHttp2([stall]);
  const writes = [discord.roles.create("1", {}), discord.emojis.create("1", {})].map(failure);
  await expect.poll(() => seen, { timeout: 10_000 }).toHaveLength(2);
  expect(sessions).toHaveLength(1);
  sessions[0].destroy();
  for (const { name } of await Promise.all(writes)) expect(name).toBe("OutcomeUnknownError");
});
