import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { DiscordAPIError, REST } from "@discordjs/rest";
import { ArgumentError, createClient, DiscordError, memoryStore } from "routecord";
import { attach } from "routecord/discord.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { failure, ok, reply, stall } from "../client/scripted-server.ts";
import {
  attached,
  attachedRest,
  CHANNEL,
  discordJs,
  GUILD,
  MESSAGE,
  serve,
  TOKEN,
} from "./compare.ts";

const EDIT = `/channels/${CHANNEL}/messages/${MESSAGE}` as const;
const authorizations = (seen) => seen.map(({ headers }) => headers.authorization);

function warnings() {
  const spy = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([message]) => message);
}

describe("attach refuses", () => {
  class Version3 extends REST {
    constructor(options) {
      super({ retryBackoff: 0, ...options });
    }
  }
  const methods = Object.getOwnPropertyDescriptors(REST.prototype);
  Object.defineProperties(Version3.prototype, { ...methods, constructor: { value: Version3 } });
  Object.setPrototypeOf(Version3.prototype, Object.getPrototypeOf(REST.prototype));

  test.each([
    ["nothing", undefined],
    ["null", null],
    ["a token", TOKEN],
    ["the class", REST],
    ["a routecord client", createClient()],
    ["a REST of version 1", { rest: { requestManager: {}, setToken() {}, raw() {} } }],
    ["a REST of version 3", new Version3({})],
    ["a look-alike", { queueRequest() {}, setToken() {} }],
  ])("%s, and says what it takes", (_, target) => {
    expect(() => attach(target)).toThrow(
      /^client must be a Client or WebhookClient of discord.js 14/,
    );
  });

  test("a REST whose own queueRequest it would skip, and says what to do", () => {
    class Logged extends REST {
      override queueRequest(request) {
        return super.queueRequest(request);
      }
    }
    const patched = new REST();
    vi.spyOn(patched, "queueRequest");
    for (const rest of [new Logged(), patched]) {
      expect(() => attach(rest)).toThrow(/queueRequest of its own.* wrap it after attach/);
    }
  });

  test.each([
    [{ token: TOKEN }, /^token .* rest.setToken/],
    [{ baseUrl: "http://127.0.0.1:1" }, /^baseUrl .* api and version/],
    [{ dispatcher: {} }, /^dispatcher .* agent/],
    [{ fetch }, /^fetch .* makeRequest/],
    [{ limits: { globalPerSecond: 0 } }, /^limits cannot be used/],
    [{ middleware: [1] }, /^middleware must be/],
    [{ maxWaitMs: -1 }, /^maxWaitMs must be/],
    [TOKEN, /^options must be an object/],
  ])("the options %j, and changes nothing", (options, message) => {
    const rest = new REST();
    const keys = Reflect.ownKeys(rest);
    expect(() => attach(rest, options)).toThrow(message);
    expect(() => attach(rest, options)).toThrow(ArgumentError);
    expect(Reflect.ownKeys(rest)).toEqual(keys);
  });
});

test("attaching twice gives the same client, and warns of options that come too late", async () => {
  const warned = warnings();
  const { rest, discord, seen } = await attachedRest([ok]);
  expect(attach({ rest })).toBe(discord);
  expect(warned()).toEqual([]);
  expect(attach(rest, { store: memoryStore() })).toBe(discord);
  expect(warned()).toEqual([expect.stringMatching(/ignored: store$/)]);
  await rest.get("/users/@me");
  expect([seen.length, rest.handlers.size]).toEqual([1, 0]);
});

test("a wrapper around request, or around queueRequest once attached, sees each call", async () => {
  const { hosts } = await serve([ok]);
  const rest = new REST(hosts).setToken(TOKEN);
  const request = vi.spyOn(rest, "request");
  attached(rest);
  const queueRequest = vi.spyOn(rest, "queueRequest");
  await rest.get("/users/@me");
  const counts = [request.mock.calls.length, queueRequest.mock.calls.length, rest.handlers.size];
  expect(counts).toEqual([1, 1, 0]);
});

test("printing shows no token, and the REST has no new keys", async () => {
  const { rest, discord } = await attachedRest([ok]);
  await rest.get("/users/@me");
  expect(inspect([rest, discord], { depth: 9, showHidden: true })).not.toContain(TOKEN);
  expect(Object.keys(rest)).toEqual(Object.keys(new REST()));
});

describe("typed calls", () => {
  test("have a token that was set before attach, and their body as it was at the call", async () => {
    const { hosts, seen } = await serve([ok]);
    const discord = attached(new REST(hosts).setToken(TOKEN));
    const body = { content: "first" };
    const edited = discord.messages.update(CHANNEL, MESSAGE, body);
    body.content = "second";
    await edited;
    expect([authorizations(seen), seen[0].body]).toEqual([[`Bot ${TOKEN}`], '{"content":"first"}']);
  });

  test("follow the token as it is set, changed and removed", async () => {
    const { hosts, seen } = await serve([ok]);
    const rest = new REST(hosts);
    const discord = attached(rest);
    expect((await failure(discord.channels.get(CHANNEL))).argument).toBe("token");
    for (const token of ["one", "two"]) {
      expect(rest.setToken(token)).toBe(rest);
      await discord.channels.get(CHANNEL);
    }
    rest.setToken(null);
    expect((await failure(discord.channels.get(CHANNEL))).argument).toBe("token");
    expect(authorizations(seen)).toEqual(["Bot one", "Bot two"]);
  });

  test("reject with routecord's errors", async () => {
    const { discord } = await attachedRest([reply(404, { message: "Unknown", code: 10003 })]);
    expect(await failure(discord.channels.get(CHANNEL))).toBeInstanceOf(DiscordError);
  });

  test("draw on the counters that the bot's calls do, as does a client on the same store", async () => {
    const store = memoryStore();
    const spent = {
      "x-ratelimit-limit": 1,
      "x-ratelimit-remaining": 0,
      "x-ratelimit-reset-after": 9,
    };
    const { rest, discord, origin } = await attachedRest([reply(200, [], spent)], {}, { store });
    const other = createClient({ token: TOKEN, baseUrl: `${origin}/api/v10`, store });
    await rest.get(`/guilds/${GUILD}/roles`);
    for (const { limits, roles } of [discord, other]) {
      expect(limits.waitMs(roles.list, GUILD)).toBeGreaterThan(5000);
    }
  });
});

describe("the global limit", () => {
  /** How many of 70 calls leave before any has to wait. */
  async function burstOf(rest) {
    let sent = 0;
    rest.options.makeRequest = () => (sent++, new Promise(() => {}));
    for (let id = 1; id <= 70; id++) rest.get(`/channels/${id}`).catch(() => {});
    await sleep(0);
    return sent;
  }

  test.each([
    [{}, {}, 50],
    [{ globalRequestsPerSecond: 10 }, {}, 10],
    [{ globalRequestsPerSecond: Infinity }, {}, 70],
    [{ globalRequestsPerSecond: 10 }, { limits: { globalPerSecond: 60 } }, 60],
  ])("with %o and %o is %i", async (restOptions, options, expected) => {
    const { rest } = await attachedRest([ok], restOptions, options);
    expect(await burstOf(rest)).toBe(expected);
  });

  test("can be set anew once the client that set it is destroyed", async () => {
    const warned = warnings();
    const { hosts } = await serve([ok]);
    const store = memoryStore();
    const [old, next] = [10, 20].map((globalRequestsPerSecond) => {
      const rest = { ...hosts, globalRequestsPerSecond };
      return new discordJs.Client({ intents: [], rest });
    });
    for (const client of [old, next]) attached(client, { store });
    old.rest.setToken(TOKEN);
    await old.destroy();
    expect([await burstOf(next.rest.setToken(TOKEN)), warned()]).toEqual([20, []]);
  });

  test("is each token's own, and a conflict on one token only warns", async () => {
    const warned = warnings();
    const { hosts } = await serve([ok]);
    const store = memoryStore();
    const rests = [10, 20, 30].map(
      (limit) => new REST({ ...hosts, globalRequestsPerSecond: limit }),
    );
    for (const rest of rests) attached(rest, { store });
    await sleep(0);
    rests[0].setToken("one");
    rests[1].setToken("two");
    expect(warned()).toEqual([]);
    rests[2].setToken("two");
    expect(warned()).toEqual([
      expect.stringContaining("another open client with this token set 20"),
    ]);
    expect([await burstOf(rests[0]), await burstOf(rests[2])]).toEqual([10, 20]);
  });
});

describe("middleware", () => {
  test("wraps the bot's calls and typed calls once each, and sees what the caller will", async () => {
    const seen = [];
    const layer = async ({ route, params }, next) => {
      const outcome = await next().catch((error) => error.constructor);
      seen.push([route.path, params, outcome]);
    };
    const script = [reply(500), ok, ok, reply(404, {})];
    const { rest, discord } = await attachedRest(script, {}, { middleware: [layer] });
    expect(await rest.get(`/channels/${CHANNEL}`)).toEqual({ id: "1" });
    await discord.channels.get(CHANNEL);
    expect(await failure(rest.get(`/channels/${CHANNEL}`))).toBeInstanceOf(DiscordAPIError);
    const call = ["/channels/{channel_id}", { channel_id: CHANNEL }];
    expect(seen).toEqual([{ id: "1" }, { id: "1" }, DiscordAPIError].map((end) => [...call, end]));
  });

  test("can answer for a call, and passes no content on as an ArrayBuffer", async () => {
    const cached = { id: "cached" };
    const layer = ({ route }, next) => (route.method === "GET" ? cached : next());
    const { rest, seen } = await attachedRest([reply(204)], {}, { middleware: [layer] });
    expect(await rest.get(EDIT)).toBe(cached);
    expect(await rest.delete(EDIT)).toBeInstanceOf(ArrayBuffer);
    expect(seen).toHaveLength(1);
  });
});

describe("close", () => {
  test("ends the bot's calls as aborted, and gives later ones back to discord.js", async () => {
    const { rest, discord, seen } = await attachedRest([stall, ok]);
    const open = failure(rest.get(EDIT));
    await vi.waitUntil(() => seen.length);
    await discord.close();
    expect((await open).name).toBe("AbortError");
    await rest.get(EDIT);
    expect(rest.handlers.size).toBe(1);
    expect(attached(rest)).not.toBe(discord);
    await rest.get("/users/@me");
    expect([rest.handlers.size, seen.length]).toEqual([1, 3]);
  });

  test("with drainMs lets the calls of that same tick finish, ahead of later ones", async () => {
    const { rest, discord, seen } = await attachedRest([ok]);
    const edit = (content) => rest.patch(EDIT, { body: { content } });
    await Promise.all([
      edit("a"),
      discord.messages.update(CHANNEL, MESSAGE, { content: "b" }),
      edit("c"),
      discord.close({ drainMs: 10_000 }),
      edit("d"),
    ]);
    expect(seen.map(({ body }) => JSON.parse(body).content)).toEqual("abcd".split(""));
  });

  test("with a bad argument leaves the bot attached", async () => {
    const { rest, discord } = await attachedRest([ok]);
    expect(await failure(discord.close({ drainMs: -1 }))).toBeInstanceOf(ArgumentError);
    await rest.get(EDIT);
    expect(rest.handlers.size).toBe(0);
  });
});
