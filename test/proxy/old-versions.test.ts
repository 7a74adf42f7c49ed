import { expect, test } from "vitest";
import { failure, ok, reply, scripted } from "../client/scripted-server.ts";
import { proxyToScript } from "./set-up.ts";

const limited = (wait, headers) => reply(429, { retry_after: wait, global: false }, headers);

test.each(["/api", "/api/v6", "/api/v7"])("under %s a wait of 400 is 400 ms", async (base) => {
  const { send, seen } = await proxyToScript([limited(400, { "retry-after": 400 }), ok]);
  const startMs = performance.now();
  expect((await send("POST", `${base}/webhooks/1/secret`, {})).status).toBe(200);
  expect(performance.now() - startMs).toBeGreaterThan(390);
  expect(seen).toHaveLength(2);
});

test.each([
  ["/api", limited(90_000, { "retry-after": 90 }), 90],
  ["/api", limited(90.5, { "retry-after": 90_500 }), 90.5],
  ["/api", limited(90, { "x-ratelimit-reset-after": 89.9 }), 90],
  ["/api", reply(429, "<html>", { "retry-after": 90 }), 90],
  ["/api/v8", limited(400), 400],
  ["/api/v10", limited(400), 400],
])("under %s the pause is as long as Discord meant: case %#", async (base, answer, seconds) => {
  const { send, seen } = await proxyToScript([answer]);
  await send("POST", `${base}/webhooks/1/secret`, {});
  const current = await send("POST", "/api/v10/webhooks/1/secret", {});
  const old = await send("POST", "/api/webhooks/1/secret", {});
  expect(seen).toHaveLength(1);
  for (const left of [current.json.retry_after, old.json.retry_after / 1000]) {
    expect(left).toBeGreaterThan(seconds - 5);
    expect(left).toBeLessThan(seconds + 1);
  }
});

test("a client with an old base URL reads the wait in the same way", async () => {
  const { baseUrl } = await scripted([limited(90_000)]);
  const { discord } = await scripted([], { baseUrl: baseUrl.replace("/v10", "") });
  expect((await failure(discord.channels.get("1"))).retryAfterMs).toBe(90_000);
});
