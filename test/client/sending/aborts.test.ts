import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { attachedRest, CHANNEL } from "../../discord-js/compare.ts";
import { runProgram } from "../run-program.ts";
import { failure, ok, reply, scripted, stall, tooMany, transports } from "../scripted-server.ts";

const spent = reply(200, [], {
  "x-ratelimit-bucket": "b",
  "x-ratelimit-limit": "1",
  "x-ratelimit-remaining": "0",
  "x-ratelimit-reset-after": "3600",
});

/** Makes a call, aborts it once the server has it, and returns the answer that is still owed. */
async function abortOnArrival(connect, call) {
  const arrived = Promise.withResolvers();
  const client = await connect([(response) => arrived.resolve(response), ok]);
  const controller = new AbortController();
  const rejected = failure(call(client, controller.signal));
  const response = await arrived.promise;
  controller.abort();
  expect((await rejected).name).toBe("AbortError");
  return { ...client, response };
}

describe.each([
  ...transports.map(([, fetch]) => ({
    name: `a typed call over ${fetch ? "fetch" : "undici"}`,
    connect: (script) => scripted(script, { fetch }),
    list: ({ discord }, signal) => discord.messages.list(CHANNEL, { signal }),
    post: ({ discord }, signal) => discord.messages.create(CHANNEL, {}, { signal }),
  })),
  {
    name: "an attached bot's call",
    connect: attachedRest,
    list: ({ rest }, signal) => rest.get(`/channels/${CHANNEL}/messages`, { signal }),
    post: ({ rest }, signal) => rest.post(`/channels/${CHANNEL}/messages`, { body: {}, signal }),
  },
])("$name that is aborted after it has left", ({ connect, list, post }) => {
  test.each([
    ["counters", spent],
    ["429", tooMany(3600)],
  ])("rejects at once, and the limiter still reads its %s", async (_, answer) => {
    const { discord, response, seen } = await abortOnArrival(connect, list);
    answer(response);
    const waitMs = () => discord.limits.waitMs(discord.messages.list, CHANNEL);
    await expect.poll(waitMs, { timeout: 10_000 }).toBeGreaterThan(3_000_000);
    expect(seen).toHaveLength(1);
  });

  test("holds the next write until its answer, and is not retried", async () => {
    const client = await abortOnArrival(connect, post);
    const next = post(client);
    await sleep(100);
    expect(client.seen).toHaveLength(1);
    reply(503, {})(client.response);
    await next;
    // Past the longest first backoff.
    await sleep(400);
    expect(client.seen).toHaveLength(2);
  });

  test("does not hold the next write until its timeout", async () => {
    const client = await abortOnArrival(connect, post);
    const deadline = AbortSignal.timeout(10_000);
    expect(await post(client, deadline)).toEqual({ id: "1" });
  });
});

const read = ({ discord }, signal) => discord.messages.list("1", { signal });

test("an answer that comes after the call has left its lanes is still read", async () => {
  const { discord, response } = await abortOnArrival(scripted, read);
  await sleep(2200);
  spent(response);
  const waitMs = () => discord.limits.waitMs(discord.messages.list, "1");
  await expect.poll(waitMs, { timeout: 10_000 }).toBeGreaterThan(3_000_000);
});

test("the events of an aborted call say once that it failed, and then what Discord answered", async () => {
  const types = [];
  const onEvent = ({ type }) => types.push(type);
  const { response } = await abortOnArrival((script) => scripted(script, { onEvent }), read);
  reply(500, {})(response);
  await expect.poll(() => types.at(-1), { timeout: 10_000 }).toBe("answered");
  expect(types.slice(-4)).toEqual(["queued", "sent", "failed", "answered"]);
});

test("closing the client ends a request that runs on, and a drain does not wait for it", async () => {
  const { discord, response, inspectLimiter } = await abortOnArrival(scripted, read);
  await discord.close({ drainMs: 600_000 });
  expect(inspectLimiter().inFlight).toBe(0);
  await expect.poll(() => response.closed, { timeout: 10_000 }).toBe(true);
});

test("an error of a call with a signal has its caller in its stack", async () => {
  const { discord } = await scripted([reply(404, {})]);
  async function theCaller() {
    await discord.channels.get("1", { signal: new AbortController().signal });
  }
  expect((await failure(theCaller())).stack).toContain("theCaller");
});

describe.each(transports)("a process that sends with %s", (_, fetch) => {
  /** Aborts a post when it is told, by a byte on its input, that the server has it. */
  async function run(script, rest) {
    const { baseUrl } = await scripted([(response) => (tell(), script(response)), ok]);
    const running = runProgram(`
      const discord = createClient({ token: "t", baseUrl: "${baseUrl}", timeoutMs: 600_000, ${fetch ? "fetch" : ""} });
      const controller = new AbortController();
      process.stdin.on("data", () => controller.abort("stop"));
      console.log(await discord.messages.create("1", {}, { signal: controller.signal }).catch(String));
      ${rest}`);
    const tell = () => running.child.stdin.end("!");
    return await running;
  }

  test("ends though an aborted request has no answer", async () => {
    expect((await run(stall, "")).stdout).toBe("stop\n");
  });

  test("does not end while a call waits behind an aborted request", async () => {
    const { stdout } = await run(
      stall,
      `console.log((await discord.messages.create("1", {})).id);`,
    );
    expect(stdout).toBe("stop\n1\n");
  });
});
