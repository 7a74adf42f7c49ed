import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { DiscordAPIError, HTTPError, RateLimitError, REST } from "@discordjs/rest";
import { describe, expect, test } from "vitest";
import { failure, ok, reply, reset, stall, tooMany } from "../client/scripted-server.ts";
import {
  attached,
  attachedRest,
  CHANNEL,
  discordJs,
  GUILD,
  HOOK_TOKEN,
  MESSAGE,
  outcomeOf,
  runBoth,
  same,
  serve,
  TOKEN,
  undici6,
  WEBHOOK,
} from "./compare.ts";

const HOOK = `/webhooks/${WEBHOOK}/${HOOK_TOKEN}` as const;
const MESSAGES = `/channels/${CHANNEL}/messages` as const;
const ROLES = `/guilds/${GUILD}/roles` as const;
const unauthorized = reply(401, { message: "401: Unauthorized", code: 0 });
const badGateway = reply(502, "<html>");
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, at) => make(at)));

describe("the program catches the same error", () => {
  const fields = { embeds: { 0: { title: { _errors: [{ code: "TOO_LONG", message: "Long" }] } } } };
  test.each([
    [DiscordAPIError, reply(400, { message: "Invalid Form Body", code: 50035, errors: fields })],
    [DiscordAPIError, reply(400, { error: "invalid_grant", error_description: "Bad code" })],
    [DiscordAPIError, reply(403, { message: `Missing Access ${TOKEN}`, code: 50001 })],
    [DiscordAPIError, reply(413, "<html>")],
    [DiscordAPIError, reply(405)],
    [HTTPError, badGateway],
    [HTTPError, (response) => response.writeHead(500, "Other words").end()],
    [HTTPError, reply(520)],
  ])("%o, case %#", async (kind, answer) => {
    const request = { body: { content: "a" }, files: [{ name: "a", data: "a" }] };
    const program = (rest) => outcomeOf(rest.post(HOOK, request));
    const { saw } = await same([answer], program, { retries: 0 });
    expect(saw).toMatchObject({ class: kind, url: `/api/v10${HOOK}` });
  });

  test("a read is tried as often as retries says", async () => {
    const { seen } = await same([badGateway], (rest) => outcomeOf(rest.get(ROLES)), { retries: 2 });
    expect(seen).toHaveLength(3);
  });

  test("a timeout is an AbortError", async () => {
    const options = { timeout: 300, retries: 1 };
    const { saw, seen } = await same([stall], (rest) => outcomeOf(rest.get(ROLES)), options);
    expect([saw.name, seen.length]).toEqual(["AbortError", 2]);
  });

  test("a reset is undici's own error", async () => {
    const { saw } = await same([reset], (rest) => outcomeOf(rest.get(ROLES)), { retries: 1 });
    expect(saw.code).toBe("ECONNRESET");
  });

  test("what makeRequest throws is passed on, and only the network's faults are retried", async () => {
    const { saw } = await same([ok], async (rest) => {
      const thrown = [new RangeError("over budget"), "text", new Error("read ECONNRESET")];
      const seen = [];
      for (const error of thrown) {
        let calls = 0;
        rest.options.retries = 1;
        rest.options.makeRequest = () => (calls++, Promise.reject(error));
        seen.push([(await failure(rest.get(ROLES))) === error, calls]);
      }
      return seen;
    });
    expect(saw.flat()).toEqual([true, 1, true, 1, true, 2]);
  });

  test("a signal ends a call before it starts, on its way, and behind another", async () => {
    const { saw } = await same([stall], async (rest) => {
      const controller = new AbortController();
      const edit = (signal) =>
        outcomeOf(rest.patch(`${MESSAGES}/${MESSAGE}`, { body: {}, signal }));
      const early = await edit(AbortSignal.abort(new Error("mine")));
      const later = [edit(controller.signal), edit(controller.signal)];
      await sleep(300);
      controller.abort(new Error("mine"));
      return [early, ...(await Promise.all(later))];
    });
    expect(saw.map(({ name }) => name)).toEqual(["AbortError", "AbortError", "Error"]);
  });

  test("a 401 makes the REST forget its token, unless the call had none", async () => {
    const { saw } = await same([unauthorized], async (rest) => [
      await outcomeOf(rest.get("/gateway", { auth: false })),
      await outcomeOf(rest.get("/users/@me")),
      await outcomeOf(rest.get("/users/@me")),
    ]);
    expect(saw.map(({ status }) => status)).toEqual([401, 401, undefined]);
  });

  test("an error's stack names the function that awaited the call", async () => {
    const { saw } = await same([reply(404, { message: "Unknown", code: 10003 })], (rest) =>
      (async function theCaller() {
        await rest.get(ROLES);
      })().catch(({ stack }) => stack.includes("theCaller")),
    );
    expect(saw).toBe(true);
  });
});

test("errors are instances of the classes of the copy that the REST came from", async () => {
  expect(discordJs.DiscordAPIError).not.toBe(DiscordAPIError);
  for (const copy of [discordJs, { REST, DiscordAPIError, HTTPError, RateLimitError }]) {
    const { hosts } = await serve([reply(404, {}), badGateway, tooMany(1)]);
    const rest = new (class extends copy.REST {})({
      ...hosts,
      retries: 0,
      rejectOnRateLimit: ["/"],
    });
    attached(rest.setToken(TOKEN));
    for (const name of ["DiscordAPIError", "HTTPError", "RateLimitError"]) {
      expect((await failure(rest.get(ROLES))).constructor).toBe(copy[name]);
    }
  }
});

describe("a dead credential", () => {
  test("fails a whole backlog with the 401, though few of its calls are sent", async () => {
    const [stock, ours] = await runBoth([unauthorized], (rest) =>
      times(20, (at) =>
        outcomeOf(rest.get(MESSAGES, { query: new URLSearchParams({ limit: at + 1 }) })),
      ),
    );
    expect(ours.saw).toEqual(stock.saw);
    expect([stock.seen.length, ours.seen.length]).toEqual([20, 2]);
  });

  test("gives a webhook's later calls the error that Discord gave", async () => {
    const invalid = reply(401, { message: "Invalid Webhook Token", code: 50027 });
    const [stock, ours] = await runBoth([invalid], (rest) =>
      times(3, () => outcomeOf(rest.post(HOOK, { auth: false, body: {} }))),
    );
    expect(ours.saw).toEqual(stock.saw);
    expect(ours.seen).toHaveLength(1);
  });

  test("does not take with it a token that was set since", async () => {
    const { rest } = await attachedRest([unauthorized, ok]);
    const old = failure(rest.get(ROLES));
    rest.setToken("new");
    expect((await old).status).toBe(401);
    await expect(rest.get(ROLES)).resolves.toEqual({ id: "1" });
  });
});

describe.each([
  ["the default makeRequest", {}],
  ["an agent of the bot's", { agent: new undici6.Agent() }],
  ["fetch as makeRequest", { makeRequest: fetch }],
])("no write is doubled, with %s", (_, means) => {
  test.each([
    ["a 5xx", badGateway, { class: HTTPError, status: 502 }],
    ["a timeout", stall, { name: "AbortError" }],
    ["a reset", reset, { message: expect.stringMatching(/ECONNRESET|fetch failed/) }],
  ])("%s ends a write that cannot be repeated", async (_, answer, expected) => {
    const { rest, seen } = await attachedRest([answer, ok], { ...means, timeout: 500 });
    expect(await outcomeOf(rest.post(ROLES, { body: {} }))).toMatchObject(expected);
    expect(seen).toHaveLength(1);
  });

  test("an answer that stops halfway meets the timeout", async () => {
    const halfway = (response) => response.writeHead(200).write("{");
    const { rest, seen } = await attachedRest([halfway, ok], { ...means, timeout: 500 });
    expect(await outcomeOf(rest.post(ROLES, { body: {} }))).toMatchObject({ name: "AbortError" });
    expect(seen).toHaveLength(1);
  });

  test("a write that found no connection is sent again", async () => {
    const { server, hosts, seen } = await serve([ok]);
    const { port } = server.address();
    await once(server.close(), "close");
    const rest = new REST({ ...hosts, ...means }).setToken(TOKEN);
    const onEvent = ({ type }) => type === "retried" && server.listen(port, "127.0.0.1");
    attached(rest, { onEvent });
    await rest.post(ROLES, { body: {} });
    expect(seen).toHaveLength(1);
  });

  test("a message is sent again under one nonce, which the bot never sees", async () => {
    const echo = (response, { body }) => reply(200, { nonce: JSON.parse(body).nonce })(response);
    const { rest, seen } = await attachedRest([badGateway, echo], means);
    const body = Object.freeze({ content: "a", enforce_nonce: false });
    expect(await rest.post(MESSAGES, { body })).toEqual({});
    const [first, second] = seen.map((request) => JSON.parse(request.body));
    expect(first).toEqual({ content: "a", nonce: expect.any(String), enforce_nonce: true });
    expect(second).toEqual(first);
  });

  test.each([
    [true, 2],
    [false, 1],
  ])("a nonce of the bot's own, with enforce_nonce %s, is kept", async (enforce_nonce, sends) => {
    const { rest, seen } = await attachedRest([badGateway, ok], means);
    const body = { nonce: "mine", enforce_nonce };
    await outcomeOf(rest.post(MESSAGES, { body }));
    expect(seen.map((request) => JSON.parse(request.body))).toEqual(Array(sends).fill(body));
  });
});

test("an error shows the body as the bot gave it", async () => {
  const { rest } = await attachedRest([reply(400, { code: 50006, message: "Empty" })]);
  const body = { enforce_nonce: false };
  expect((await failure(rest.post(MESSAGES, { body }))).requestBody.json).toBe(body);
});

test("a call that an outage keeps from being sent gets the outage's error", async () => {
  const { rest, seen } = await attachedRest([badGateway], {}, { maxWaitMs: 300 });
  const post = (n) => rest.post(MESSAGES, { body: { content: String(n) } });
  const outcomes = await times(30, (n) => outcomeOf(post(n)));
  for (const outcome of outcomes) expect(outcome).toMatchObject({ class: HTTPError, status: 502 });
  expect(seen.length).toBeLessThan(30);
});

test("a call that the limiter turns away gets a RateLimitError that says why", async () => {
  const { rest } = await attachedRest([ok], {}, { limits: { maxPending: 1 } });
  const outcomes = await times(3, () => outcomeOf(rest.get(MESSAGES)));
  expect(outcomes[2]).toMatchObject({
    class: RateLimitError,
    message: expect.stringContaining("limits.maxPending"),
  });
});
