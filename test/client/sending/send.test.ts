import { expect, test } from "vitest";
import { OpenCalls } from "../../../src/client/calls/open-calls.ts";
import { send } from "../../../src/client/sending/send.ts";
import { fetchTransport } from "../../../src/http/fetch-transport.ts";
import { undiciTransport } from "../../../src/http/undici-transport.ts";
import { memoryStore } from "../../../src/limiter/memory-store.ts";
import { compile } from "../../../src/routing/compile.ts";
import { endpointOf } from "../../routing/endpoints.ts";
import { failure, ok, reply, scripted, tooMany } from "../scripted-server.ts";

/** Sends as the proxy and the adapter do: their own bytes and headers, and no parser. */
async function setUp(script, transport = undiciTransport()) {
  const { baseUrl, seen } = await scripted(script);
  const { scheduler } = memoryStore().join(baseUrl, "anonymous", undefined);
  const { origin, pathname } = new URL(baseUrl);
  const context = { calls: new OpenCalls(scheduler), transport, origin, basePath: pathname };
  const request = {
    compiled: compile(endpointOf("messages.create")),
    route: { key: "post", major: "1", global: true },
    path: "/channels/1/messages",
    headers: {},
    body: "own bytes",
    repeat: "never",
    retries: 3,
    timeoutMs: 10_000,
  };
  return { seen, scheduler, post: (extra) => send(context, { ...request, ...extra }) };
}

test("without a parser the last answer is the result, and each attempt can be seen", async () => {
  const { post } = await setUp([tooMany(0.01), reply(403, "no")]);
  const attempts = [];
  const onAttempt = ({ response }, next) => attempts.push([response.status, next.type]);
  const response = await post({ onAttempt });
  expect([response.status, response.statusText, response.text()]).toEqual([403, "Forbidden", "no"]);
  expect(attempts).toEqual([
    [429, "retry"],
    [403, "fail"],
  ]);
});

test("a caller that rejects at a 429 ends the call, and the limiter still learns of it", async () => {
  const { post, seen, scheduler } = await setUp([tooMany(600), ok]);
  const mine = new Error("too slow for me");
  expect(await failure(post({ onAttempt: () => Promise.reject(mine) }))).toBe(mine);
  expect(seen).toHaveLength(1);
  expect(scheduler.inspect()).toMatchObject({ waiting: 0, inFlight: 0, invalidRequests: 1 });
});

test.each([
  ["undici", "a small request", undiciTransport(), 10, 1],
  ["undici", "an upload", undiciTransport(), 1e6, 1],
  ["fetch", "a small request", fetchTransport(), 10, 1],
  ["fetch", "an upload", fetchTransport(), 1e6, 0],
])("%s says when %s is written only if it can tell", async (_, __, transport, size, times) => {
  let written = 0;
  const { post } = await setUp([ok], (request) => transport(request, () => written++));
  await post({ body: [new Uint8Array(size)] });
  expect(written).toBe(times);
});
