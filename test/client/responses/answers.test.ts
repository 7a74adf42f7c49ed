import { randomBytes } from "node:crypto";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { DiscordError, RoutecordError } from "routecord";
import { failure, ok, reply, reset, scripted, tooMany, transports } from "../scripted-server.ts";

describe.each(transports)("over %s", (_, fetch) => {
  test.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["br", brotliCompressSync],
  ])("small and large %s answers are read", async (encoding, compress) => {
    const values = [{ text: "é" }, { text: randomBytes(60_000).toString("hex") }];
    const script = values.map((value) =>
      reply(200, compress(JSON.stringify(value)), { "content-encoding": encoding }),
    );
    const { discord } = await scripted(script, { fetch });
    for (const value of values) expect(await discord.channels.get("1")).toEqual(value);
  });

  test("empty, null, PNG and CSV answers have their own forms", async () => {
    const png = new Uint8Array([137, 80, 78, 71, 0, 255]);
    const { discord } = await scripted(
      [
        reply(204),
        reply(304),
        reply(200, null),
        reply(200, png, { "content-type": "image/png" }),
        reply(200, "user_id\n1", { "content-type": "text/csv" }),
      ],
      { fetch },
    );
    expect(await discord.messages.delete("1", "2")).toBeUndefined();
    expect(await discord.messages.delete("1", "2")).toBeUndefined();
    expect(await discord.messages.list("1")).toEqual([]);
    expect(await discord.guilds.getWidgetImage("1")).toStrictEqual(png);
    expect(await discord.invites.getTargetUsers("a")).toBe("user_id\n1");
  });

  test("a redirect is an error, and is not followed", async () => {
    const other = await scripted();
    const { discord } = await scripted([reply(307, "", { location: other.baseUrl })], { fetch });
    expect(await failure(discord.channels.get("1"))).toMatchObject({ status: 307 });
    expect(other.seen).toEqual([]);
  });

  test.each([reply(404, {}), reset, tooMany(3600)])(
    "a failure's stack reaches the caller (%#)",
    async (answer) => {
      const { discord } = await scripted([answer], { retries: 0, fetch });
      async function theCaller() {
        await discord.channels.get("1");
      }
      // The second 429 is refused within the call itself.
      for (const _ of [1, 2]) expect((await failure(theCaller())).stack).toContain("theCaller");
    },
  );
});

test("field errors are flattened to paths, under the route's template", async () => {
  const leaf = (code) => ({ _errors: [{ code, message: `is ${code}` }] });
  const errors = {
    ...leaf("ROOT"),
    message: leaf("A"),
    embeds: { 0: { fields: { 2: { name: leaf("B") } } } },
  };
  const { discord } = await scripted([
    reply(400, { code: 50035, message: "Invalid Form Body", errors }),
  ]);
  const error = await failure(discord.messages.create("1", {}));
  expect(error).toBeInstanceOf(DiscordError);
  expect(error).toBeInstanceOf(RoutecordError);
  expect(error).toMatchObject({
    status: 400,
    code: 50035,
    route: "POST /channels/{channel_id}/messages",
  });
  expect(error.fields[2]).toEqual({ path: "embeds[0].fields[2].name", code: "B", message: "is B" });
  expect(error.message.split("\n")).toEqual([
    "POST /channels/{channel_id}/messages: 400 Invalid Form Body (code 50035)",
    "  body: is ROOT",
    "  message: is A",
    "  embeds[0].fields[2].name: is B",
  ]);
});

test.each([
  [413, `<html><head><title>Too large</title></head>${"<p>x</p>".repeat(9999)}`, "413 Too large"],
  [400, undefined, "400 with no body"],
  [400, null, "400 null"],
  [400, { image: ["Too big"] }, "400 Invalid request\n  image: Too big"],
  [400, { error: "invalid_grant", error_description: "Bad code" }, "400 invalid_grant: Bad code"],
  [
    400,
    `{"message":"Deep","errors":${'{"a":'.repeat(5000)}1${"}".repeat(5001)}`,
    `400 Deep\n  ${"a.".repeat(32)}a: has errors nested too deeply to list`,
  ],
  [
    403,
    { code: 10008, message: "Unknown" },
    "403 Unknown (code 10008: an anti-abuse block, not a missing message)",
  ],
])("any error body gives a useful message (%#)", async (status, body, message) => {
  const { discord } = await scripted([reply(status, body)]);
  expect((await failure(discord.channels.get("1"))).message).toBe(
    `GET /channels/{channel_id}: ${message}`,
  );
});

test("an answer that is corrupt, or inflates past the limit, fails the call", async () => {
  const huge = Buffer.concat(Array(130).fill(gzipSync(Buffer.alloc(1 << 20))));
  const gzip = (bytes) => reply(200, bytes, { "content-encoding": "gzip" });
  const { discord } = await scripted([gzip("not gzip"), gzip(huge), ok], { retries: 0 });
  expect((await failure(discord.guilds.getWidgetImage("1"))).name).toBe("NetworkError");
  expect((await failure(discord.guilds.getWidgetImage("1"))).name).toBe("NetworkError");
});

test("request reads an unknown route's answer by its content type", async () => {
  const { request } = await scripted([
    ok,
    reply(200, "a", { "content-type": "text/plain" }),
    reply(200, "a", { "content-type": "image/png" }),
  ]);
  for (const value of [{ id: "1" }, "a", new Uint8Array([97])])
    expect(await request("GET", "/new")).toEqual(value);
});

test.each(["plain", "é画🙂", Buffer.of(0xff)])("large text is read as UTF-8 (%#)", async (unit) => {
  const bytes = Buffer.concat(Array(100_000).fill(Buffer.from(unit)));
  const { discord } = await scripted([reply(200, bytes, { "Content-Type": "text/csv" })]);
  expect((await discord.invites.getTargetUsers("a")) === new TextDecoder().decode(bytes)).toBe(
    true,
  );
});

test("the stack reaches the caller through paging too", async () => {
  const { discord } = await scripted([reply(403, {})]);
  async function theCaller() {
    for await (const _ of discord.messages.list.all("1"));
  }
  expect((await failure(theCaller())).stack).toContain("theCaller");
});
