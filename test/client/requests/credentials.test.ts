import { inspect } from "node:util";
import { createClient, memoryStore } from "routecord";
import { describe, expect, test } from "vitest";
import {
  failure,
  HOOK_TOKEN,
  ok,
  reply,
  reset,
  scripted,
  stall,
  TOKEN,
  tooMany,
  transports,
} from "../scripted-server.ts";

const print = (value) => inspect(value, { depth: null, showHidden: true, getters: true });
const authorizations = (seen) => seen.map(({ headers }) => headers.authorization);
const echo =
  (status) =>
  (response, { url, headers, bytes }) =>
    reply(status, {
      message: `${url} ${headers.authorization} ${bytes}`,
      errors: { _errors: [{ message: url }] },
    })(response);

test("the bot token stays off token routes and the OAuth2 form", async () => {
  const { discord, request, seen } = await scripted();
  await discord.webhooks.execute("1", HOOK_TOKEN, {});
  await discord.interactions.respond("1", HOOK_TOKEN, { type: 1 });
  await request("GET", `/webhooks/1/${HOOK_TOKEN}/newer`);
  await discord.oauth2.token({
    client_id: "1",
    client_secret: "a&b",
    scope: ["identify", "email"],
  });
  expect(authorizations(seen)).toEqual(Array(4).fill(undefined));
  expect(seen[3].headers["content-type"]).toBe("application/x-www-form-urlencoded");
  expect(String(seen[3].bytes)).toBe("client_id=1&client_secret=a%26b&scope=identify%20email");
});

test("a missing credential is named before sending, and open routes need none", async () => {
  const { discord, seen } = await scripted([ok], { token: undefined });
  await discord.invites.get("a");
  expect((await failure(discord.channels.get("1"))).argument).toBe("token");
  expect((await failure((await scripted()).discord.members.getCurrent("1"))).argument).toBe("auth");
  expect(authorizations(seen)).toEqual([undefined]);
});

test.each([undefined, "user"])(
  "a bearer function is read as each attempt leaves (identity %s)",
  async (identity) => {
    for (const wrap of [(token) => token, async (token) => token]) {
      const { discord, seen } = await scripted([tooMany(0.01), ok]);
      const tokens = ["old", "new"];
      await discord.members.getCurrent("1", {
        auth: { bearer: () => wrap(tokens.shift()), identity },
      });
      expect(authorizations(seen)).toEqual(["Bearer old", "Bearer new"]);
    }
  },
);

test("a bearer function that throws rejects its own call only", async () => {
  const { discord } = await scripted();
  const boom = new Error("no session");
  const auth = { bearer: () => Promise.reject(boom), identity: "user" };
  const first = failure(discord.members.getCurrent("1", { auth }));
  await discord.members.getCurrent("1", { auth: { ...auth, bearer: "fine" } });
  expect(await first).toBe(boom);
});

test("limits follow an identity across a refresh, and no further", async () => {
  const { discord } = await scripted([tooMany(3600), ok]);
  const as = (bearer, identity) => discord.members.getCurrent("1", { auth: { bearer, identity } });
  await failure(as("old", "first"));
  expect((await failure(as("new", "first"))).name).toBe("RateLimitError");
  expect(await as("other", "second")).toEqual({ id: "1" });
});

test("a 401 pauses the credential that was used, and no other", async () => {
  const { discord, seen } = await scripted([reply(401, { code: 50027 }), ok]);
  expect((await failure(discord.webhooks.execute("1", HOOK_TOKEN, {}))).code).toBe(50027);
  expect(await failure(discord.webhooks.execute("1", HOOK_TOKEN, {}))).toMatchObject({
    name: "RefusedError",
    why: "credential_paused",
  });
  await discord.webhooks.execute("1", "another", {});
  await discord.channels.get("1");
  expect(seen).toHaveLength(3);
});

test("a follow-up that 404s may work a moment later", async () => {
  const gone = reply(404, { code: 10015 });
  const { discord } = await scripted([gone, gone, ok]);
  const followUp = () => discord.interactions.createFollowup("1", HOOK_TOKEN, {});
  for (const _ of [1, 2]) expect((await failure(followUp())).code).toBe(10015);
  expect(await followUp()).toEqual({ id: "1" });
});

describe.each(transports)("over %s", (_, fetch) => {
  test.each(
    Object.entries({
      echo400: echo(400),
      echo500: echo(500),
      reset,
      stall,
      limited: tooMany(3600),
    }),
  )("no secret is in errors, events or keys after %s", async (_, answer) => {
    const events = [];
    const options = { retries: 0, timeoutMs: 300, onEvent: (event) => events.push(event) };
    const { discord, request, limits } = await scripted([answer], { ...options, fetch });
    const errors = await Promise.all(
      [
        discord.channels.get("1"),
        discord.webhooks.execute("1", HOOK_TOKEN, {}),
        discord.interactions.respond("1", "interaction-secret", {}),
        discord.members.getCurrent("1", { auth: { bearer: async () => "bearer-secret" } }),
        discord.oauth2.token({
          client_secret: "client-secret+/",
          code: "code-secret",
          refresh_token: "refresh-secret",
        }),
        request("GET", `/webhooks/1/${HOOK_TOKEN}/newer`),
        request("GET", `/webhooks/undefined/${HOOK_TOKEN}`),
      ].map(failure),
    );
    expect(print([errors, events, limits.inspect()])).not.toContain("-secret");
  });
});

test("a transport's own error is stripped of the URL and headers that it holds", async () => {
  const fetch = (url, init) =>
    Promise.reject(Object.assign(new Error(`cannot load ${url}`), { init }));
  const { discord } = await scripted([ok], { fetch, retries: 0 });
  const errors = [
    await failure(discord.webhooks.execute("1", HOOK_TOKEN, {})),
    await failure(discord.channels.get("1")),
  ];
  expect(errors[0].message).toContain("/webhooks/1/[secret]");
  expect(print(errors)).not.toContain("-secret");
});

test("printing a client shows no token", () => {
  const client = createClient({
    token: TOKEN,
    baseUrl: "http://127.0.0.1:1",
    store: memoryStore(),
  });
  expect(print(client)).not.toContain("-secret");
});

test("a grant's constant fields are added to the form", async () => {
  const { discord, seen } = await scripted();
  await discord.oauth2.refreshToken({ refresh_token: "a", grant_type: "other" });
  expect(String(seen[0].bytes)).toBe("refresh_token=a&grant_type=refresh_token");
});

test.each(["authorization_pending", "slow_down"])(
  "a device grant that is answered %s shows why, and can be asked for again",
  async (why) => {
    const granted = { access_token: "user" };
    const { discord, seen } = await scripted([reply(400, { error: why }), reply(200, granted)]);
    const exchange = () => discord.oauth2.exchangeDeviceCode({ device_code: "device-secret" });
    expect(await failure(exchange())).toMatchObject({ name: "DiscordError", body: { error: why } });
    expect(await exchange()).toEqual(granted);
    expect(seen).toHaveLength(2);
  },
);

test("a long segment of an unknown path is a secret, even when the answer echoes it", async () => {
  const { request } = await scripted([(response, { url }) => reply(404, url)(response)]);
  const error = await failure(request("GET", `/novelties/${HOOK_TOKEN.repeat(3)}`));
  expect(error.message).toBe("GET /novelties/{value}: 404 /novelties/[secret]");
});
