import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { DefaultRestOptions, REST } from "@discordjs/rest";
import * as undici8 from "undici";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ok, reply, tooMany } from "../client/scripted-server.ts";
import {
  attached,
  attachedRest,
  CHANNEL,
  GUILD,
  HOOK_TOKEN,
  MESSAGE,
  outcomeOf,
  same,
  serve,
  TOKEN,
  undici6,
  WEBHOOK,
} from "./compare.ts";

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
const HOOK = `/webhooks/${WEBHOOK}/${HOOK_TOKEN}` as const;
const EDIT = `/channels/${CHANNEL}/messages/${MESSAGE}` as const;
const raw = (body) => ({ body, passThroughBody: true });

describe("the server receives the same request", () => {
  test.each<[string, string, string, () => object]>([
    ["a read", "get", "/users/@me", () => ({})],
    ["a JSON body", "patch", EDIT, () => ({ body: { content: "héllo 🎉", flags: null } })],
    ["an array", "put", `/applications/${GUILD}/commands`, () => ({ body: [{ name: "a" }] })],
    ["a body with toJSON", "patch", EDIT, () => ({ body: { toJSON: () => ({ content: "a" }) } })],
    ["a large body", "patch", EDIT, () => ({ body: { content: "é".repeat(400_000) } })],
    ["no body on a write", "post", `/channels/${CHANNEL}/typing`, () => ({})],
    ["a body on a read", "get", "/users/@me", () => ({ body: { dropped: true } })],
    ["a query", "get", "/users/@me/guilds", () => ({ query: new URLSearchParams("a=b c&a=é") })],
    ["a query in the route", "get", "/users/@me/guilds?limit=1", () => ({})],
    ["a reason", "delete", EDIT, () => ({ reason: `é 100% ${"long ".repeat(200)}` })],
    ["headers", "get", "/users/@me", () => ({ headers: { "X-A": "1", "User-Agent": "lost" } })],
    ["auth: false", "post", HOOK, () => ({ auth: false, body: { content: "a" } })],
    ["the token on a webhook's route", "get", HOOK, () => ({})],
    ["its own header", "get", "/x", () => ({ auth: false, headers: { authorization: "Basic a" } })],
    ["authPrefix", "get", "/users/@me", () => ({ authPrefix: "Bearer" })],
    ["versioned: false", "get", "/oauth2/@me", () => ({ versioned: false })],
    ["a route that the index lacks", "post", `/guilds/${GUILD}/novelties`, () => ({ body: {} })],
    ["a word in an id's place", "get", "/channels/undefined/messages", () => ({})],
    ["an emoji as it is", "put", `${EDIT}/reactions/👍/@me`, () => ({})],
    ["an escaped emoji", "put", `${EDIT}/reactions/a%3A1/%40me`, () => ({})],
    ["a broken escape", "get", "/invites/100%", () => ({})],
    ["dots that leave the API's path", "get", "/invites/../../../elsewhere", () => ({})],
    ["a final slash", "get", "/users/@me/", () => ({})],
    ["no files", "post", HOOK, () => ({ files: [] })],
    [
      "files, with their keys and sniffed types",
      "post",
      HOOK,
      () => ({
        body: { content: "a\nb" },
        files: [
          { name: "picture.txt", data: PNG },
          { name: 'é "quoted".bin', data: Buffer.from("plain"), key: "files[7]" },
          { name: "a.txt", data: "text\n", contentType: "text/x-own" },
          { name: "number", data: 12 },
          { name: "empty", data: Buffer.alloc(0) },
          { name: "large", data: Buffer.alloc(300_000, 7) },
        ],
      }),
    ],
    [
      "appendToFormData",
      "post",
      `/guilds/${GUILD}/stickers`,
      () => ({
        appendToFormData: true,
        body: { name: "a", description: "two\nlines", count: 1 },
        files: [{ key: "file", name: "a.png", data: PNG }],
      }),
    ],
    ["passThroughBody with text", "post", "/x", () => raw("\\ud83d")],
    ["passThroughBody with bytes", "post", "/x", () => raw(PNG)],
    ["passThroughBody with a form", "post", "/oauth2/token", () => raw(new URLSearchParams("a=b"))],
    ["passThroughBody with a Blob", "post", "/x", () => raw(new Blob([PNG]))],
    ["passThroughBody with a stream", "post", "/x", () => raw(Readable.from([PNG, PNG]))],
  ])("%s", async (_, method, route, options) => {
    const { seen } = await same([ok], (rest) => rest[method](route, options()));
    expect(seen).toHaveLength(1);
  });

  test("api, version, headers, authPrefix and userAgentAppendix apply, and can change", async () => {
    const options = {
      version: "9",
      headers: { "X-Proxy": "a" },
      authPrefix: "Bearer",
      userAgentAppendix: "mine/1",
    };
    const program = async (rest, origin) => {
      await rest.get("/users/@me");
      Object.assign(rest.options, { api: `${origin}/other/base`, version: "8", headers: {} });
      await rest.get("/users/@me");
    };
    const { seen } = await same([ok], program, options);
    expect(seen.map(({ url }) => url)).toEqual(["/api/v9/users/@me", "/other/base/v8/users/@me"]);
  });

  test("a call has the token and the body that were set when it was made", async () => {
    const { seen } = await same([ok], (rest) => {
      const body = { content: "first" };
      const first = rest.patch(EDIT, { body });
      body.content = "second";
      return first.then(() => rest.setToken("another").patch(EDIT, { body }));
    });
    expect(seen.map(({ headers }) => headers.authorization)).toEqual([
      `Bot ${TOKEN}`,
      "Bot another",
    ]);
  });

  test("a call that cannot be encoded gets the same error, and is not sent", async () => {
    const { seen } = await same([ok], async (rest) => [
      await outcomeOf(rest.patch(EDIT, { body: { id: 1n } })),
      // undici's errors may come from any copy of it, and all copies agree on instanceof.
      await rest.get("/x", { headers: { "X-A": "two\nlines" } }).catch((error) => {
        expect(error).toBeInstanceOf(undici6.errors.InvalidArgumentError);
        return [error.name, error.code, error.message];
      }),
      await outcomeOf(rest.post("/x", raw({ not: "bytes" }))),
      await outcomeOf(rest.setToken(null).get("/users/@me")),
    ]);
    expect(seen).toEqual([]);
  });
});

describe("the program gets the same result", () => {
  test.each([
    ["JSON", ok],
    [
      "JSON with a charset",
      reply(200, "[1]", { "content-type": "application/json; charset=utf-8" }),
    ],
    ["no content", reply(204)],
    ["bytes", reply(200, PNG, { "content-type": "image/png" })],
    ["text", reply(200, "a,b", { "content-type": "text/csv" })],
    ["a 202", reply(202, { code: 110000, message: "Index not yet available", retry_after: 1 })],
    ["a redirect", reply(302, undefined, { location: "/elsewhere" })],
    ["broken JSON", reply(200, "{", { "content-type": "application/json" })],
  ])("%s", async (_, answer) => {
    const { seen } = await same([answer], async (rest) => {
      const outcome = await outcomeOf(rest.get("/users/@me"));
      const { value } = outcome;
      return value instanceof ArrayBuffer ? { bytes: [...new Uint8Array(value)] } : outcome;
    });
    expect(seen).toHaveLength(1);
  });

  test.each([
    ["the default makeRequest", {}],
    ["fetch as makeRequest", { makeRequest: fetch }],
  ])("an answer that takes longer than the timeout to arrive, with %s", async (_, means) => {
    const slowly = async (response) => {
      response.writeHead(200, { "content-type": "application/json" }).write("[0");
      for (let piece = 0; piece < 15; piece++) response.write(await sleep(100, ",0"));
      response.end("]");
    };
    const options = { ...means, timeout: 1000, retries: 0 };
    const { saw } = await same([slowly], (rest) => rest.get("/users/@me"), options);
    expect(saw).toHaveLength(16);
  });

  test("queueRequest gives an answer whose body can be piped", async () => {
    const answer = reply(201, { id: "1" }, { "x-a": "b" });
    const { saw } = await same([answer], async (rest) => {
      const response = await rest.queueRequest({ method: "GET", fullRoute: "/users/@me" });
      const { status, statusText, ok, headers, bodyUsed } = response;
      const body = Buffer.concat(await response.body.toArray()).toString();
      const keys = Object.keys(response).sort();
      headers.delete("date");
      headers.set("content-type", "a/b");
      headers.append("x-a", "c");
      const others = {
        type: headers.get("Content-Type"),
        has: headers.has("date"),
        lists: [[...headers], [...headers.keys()], [...headers.values()], headers.getSetCookie()],
        copy: Object.fromEntries(new Headers(headers)),
      };
      return {
        status,
        statusText,
        ok,
        bodyUsed,
        body,
        keys,
        header: headers.get("X-A"),
        ...others,
      };
    });
    expect(saw.body).toBe('{"id":"1"}');
  });
});

describe("a call goes by the means that the bot chose", () => {
  const tagging = (undici, tag) => {
    const agent = new undici.Agent();
    onTestFinished(() => agent.destroy());
    const dispatch = agent.dispatch.bind(agent);
    agent.dispatch = (options, handler) =>
      dispatch({ ...options, headers: { ...options.headers, "x-via": tag } }, handler);
    return agent;
  };
  const vias = (seen) => seen.map(({ headers }) => headers["x-via"]);

  const versions = [
    [6, undici6],
    [8, undici8],
  ];

  function setGlobal(undici, dispatcher) {
    const [before6, before8] = [undici6.getGlobalDispatcher(), undici8.getGlobalDispatcher()];
    onTestFinished(() => {
      undici8.setGlobalDispatcher(before8);
      undici6.setGlobalDispatcher(before6);
    });
    undici.setGlobalDispatcher(dispatcher);
  }

  test.each(versions)(
    "its dispatcher, or else its agent, or else a global one of undici %i",
    async (_, undici) => {
      setGlobal(undici, tagging(undici, "global"));
      const { seen } = await same([ok], async (rest) => {
        await rest.get("/users/@me");
        await rest.setAgent(tagging(undici6, "agent")).get("/users/@me");
        await rest.get("/users/@me", { dispatcher: tagging(undici6, "own") });
      });
      expect(vias(seen)).toEqual(["global", "agent", "own"]);
    },
  );

  test("a global dispatcher that it has wrapped itself is not taken for Node's default", async () => {
    setGlobal(undici6, new undici8.Dispatcher1Wrapper(tagging(undici8, "wrapped")));
    const { seen } = await same([ok], (rest) => rest.get("/users/@me"));
    expect(vias(seen)).toEqual(["wrapped"]);
  });

  test("an agent of undici 8, which discord.js cannot use, is refused with the remedy", async () => {
    const { rest, discord, seen } = await attachedRest([ok], { agent: new undici8.Agent() });
    const message = /agent comes from undici 8 or later.*setGlobalDispatcher/;
    await expect(rest.get("/users/@me")).rejects.toThrow(message);
    await expect(discord.users.getCurrent()).rejects.toThrow(message);
    expect(seen).toEqual([]);
  });

  describe.each(versions)("a global dispatcher of undici %i", (_, undici) => {
    const { Agent, Pool, ProxyAgent } = undici;

    /** Whether the call's connection was opened by that dispatcher. */
    async function isUsed(dispatcher, rest) {
      onTestFinished(() => dispatcher.destroy());
      setGlobal(undici, dispatcher);
      let connected = false;
      dispatcher.on("connect", () => (connected = true));
      await rest.get("/users/@me");
      return connected;
    }

    test("gives way to our connections, which stay open longer, if it has no settings", async () => {
      const { rest } = await attachedRest([ok]);
      expect(await isUsed(new Agent(), rest)).toBe(false);
    });

    test.each([
      ["an option", () => new Agent({ connections: 2 })],
      ["settings for its sockets", () => new Agent({ connect: { timeout: 5000 } })],
      ["a factory", () => new Agent({ factory: (origin) => new Pool(origin) })],
      ["a class of its own", () => new (class Mine extends Agent {})()],
    ])("is used if it has %s", async (_, create) => {
      const { rest } = await attachedRest([ok]);
      expect(await isUsed(create(), rest)).toBe(true);
    });

    test("is used if it has an interceptor", async () => {
      const { rest } = await attachedRest([ok]);
      const intercept = vi.fn((dispatch, options, handler) => dispatch(options, handler));
      const composed = new Agent().compose(
        (dispatch) => (options, handler) => intercept(dispatch, options, handler),
      );
      await isUsed(composed, rest);
      expect(intercept).toHaveBeenCalledOnce();
    });

    test("is used if it is a proxy", async () => {
      const { rest, seen } = await attachedRest([ok], { retries: 0 });
      const proxy = await serve([reply(403)]);
      let tunnels = 0;
      proxy.server.on("connect", (_, socket) => (tunnels++, socket.end("HTTP/1.1 403 No\r\n\r\n")));
      await outcomeOf(isUsed(new ProxyAgent(proxy.origin), rest));
      expect([tunnels + proxy.seen.length, seen.length]).toEqual([1, 0]);
    });
  });

  test("a typed call uses the agent and the headers too", async () => {
    const options = { agent: tagging(undici6, "agent"), headers: { "X-Proxy": "key" } };
    const { discord, seen } = await attachedRest([ok], options);
    await discord.channels.get(CHANNEL);
    expect(seen[0].headers).toMatchObject({ "x-via": "agent", "x-proxy": "key" });
  });

  test("its own makeRequest gets the same arguments, and its Response is passed on", async () => {
    const { saw } = await same([ok], async (rest) => {
      const calls = [];
      rest.options.makeRequest = (url, { signal, body, ...init }) => {
        calls.push({ url, ...init, isForm: body instanceof FormData, aborted: signal.aborted });
        return fetch(url, { ...init, body, signal });
      };
      const result = await rest.post(HOOK, { files: [{ name: "a", data: PNG }] });
      const response = await rest.queueRequest({ method: "GET", fullRoute: "/users/@me" });
      return { calls, result, url: response.url, text: await response.text() };
    });
    expect(saw.calls.map(({ isForm }) => isForm)).toEqual([true, false]);
  });

  test("a makeRequest that replaced the library's default is still called", async () => {
    const { makeRequest } = DefaultRestOptions;
    onTestFinished(() => void Object.assign(DefaultRestOptions, { makeRequest }));
    Object.assign(DefaultRestOptions, { makeRequest: async (_url) => Response.json("mine") });
    const { rest, discord } = await attachedRest([ok]);
    expect([await rest.get("/x"), await discord.channels.get(CHANNEL)]).toEqual(["mine", "mine"]);
  });

  test("a MockAgent is shown an upload as a FormData", async () => {
    const { origin, hosts } = await serve([ok]);
    const agent = new undici6.MockAgent();
    agent.disableNetConnect();
    agent
      .get(origin)
      .intercept({ method: "POST", path: `/api/v10${HOOK}` })
      .reply(200, ({ body }) => body.get("files[0]").name);
    const rest = new REST({ ...hosts, agent });
    attached(rest);
    const result = await rest.post(HOOK, { auth: false, files: [{ name: "a.png", data: PNG }] });
    expect(Buffer.from(result).toString()).toBe("a.png");
  });
});

test("a stream is sent whole again after a 429", async () => {
  const { rest, seen } = await attachedRest([tooMany(0.01), ok]);
  await rest.post("/x", raw(Readable.from([Buffer.from("a"), Buffer.from("b")])));
  expect(seen.map(({ body }) => body)).toEqual(["ab", "ab"]);
});

test("half of a surrogate pair is repaired, with or without files", async () => {
  const { rest, seen } = await attachedRest([ok]);
  const body = { content: "🎉".slice(0, 1) };
  await rest.patch(EDIT, { body });
  await rest.patch(EDIT, { body, files: [{ name: "a", data: "a" }] });
  const texts = [Buffer.from(seen[0].body, "latin1").toString(), seen[1].body[1].value];
  expect(texts).toEqual(Array(2).fill('{"content":"\uFFFD"}'));
});
