import { expect, test } from "vitest";
import {
  ArgumentError,
  cdn,
  dataUri,
  parseWebhookUrl,
  snowflakeAt,
  snowflakeTime,
} from "../../src/client/public.ts";

test.each([
  ["\x89PNG\r\n", "image/png"],
  ["\xFF\xD8\xFF\xE0", "image/jpeg"],
  ["GIF89a", "image/gif"],
  ["RIFF\n\0\0\0WEBP", "image/webp"],
  ["OggS", "audio/ogg"],
  ["ID3", "audio/mpeg"],
])("a data URI's type comes from the bytes (%#)", async (start, type) => {
  const bytes = Buffer.from(start + "\x80".repeat(20_000), "latin1");
  const uri = `data:${type};base64,${bytes.toString("base64")}`;
  expect(dataUri(bytes)).toBe(uri);
  expect(await dataUri(new Blob([bytes]))).toBe(uri);
});

test("unknown bytes need a type, and a path is not data", () => {
  expect(() => dataUri(new Uint8Array([1]))).toThrow("contentType");
  expect(() => dataUri("avatar.png")).toThrow(ArgumentError);
  expect(dataUri(new Uint8Array([1]), "a/b")).toBe("data:a/b;base64,AQ==");
});

test("an id tells its time, as in Discord's worked example", () => {
  expect(snowflakeTime("175928847299117063")).toBe(1462015105796);
  expect(snowflakeTime(snowflakeAt(new Date(1462015105796)))).toBe(1462015105796);
  expect(snowflakeAt(0)).toBe("0");
  expect(() => snowflakeTime("")).toThrow(ArgumentError);
});

test("a user with no avatar gets the default for their discriminator, or else for their id", () => {
  const base = "https://cdn.discordapp.com";
  const user = { id: String(4n << 22n), avatar: null, discriminator: "1337" };
  expect(cdn.avatar(user)).toBe(`${base}/embed/avatars/2.png`);
  expect(cdn.avatar({ ...user, discriminator: "0" })).toBe(`${base}/embed/avatars/4.png`);
  expect(cdn.avatar({ ...user, avatar: "f" }, { size: 64 })).toBe(
    `${base}/avatars/${user.id}/f.webp?size=64`,
  );
});

test("CDN URLs follow the hash and the format", () => {
  const base = "https://cdn.discordapp.com";
  expect(cdn.avatar("1", "a_f", { size: 64 })).toBe(
    `${base}/avatars/1/a_f.webp?size=64&animated=true`,
  );
  expect(cdn.avatar(String(8n << 22n), null)).toBe(`${base}/embed/avatars/2.png`);
  expect(cdn.defaultAvatar("1", "0009")).toBe(`${base}/embed/avatars/4.png`);
  expect(cdn.memberBanner("1", "2", "f", { format: "png" })).toBe(
    `${base}/guilds/1/users/2/banners/f.png`,
  );
  expect([cdn.sticker("1", 3), cdn.sticker("1", 4)]).toEqual([
    `${base}/stickers/1.json`,
    "https://media.discordapp.net/stickers/1.gif",
  ]);
  expect(() => cdn.guildIcon("1", null)).toThrow(ArgumentError);
  expect(() => cdn.emoji("1", { size: 100 })).toThrow("size");
});

test("a webhook URL is taken apart, and a bad one is not quoted", () => {
  expect(
    parseWebhookUrl(" https://canary.discord.com/api/v10/webhooks/12/a-b_c/github?thread_id=3\n"),
  ).toEqual({ id: "12", token: "a-b_c", threadId: "3" });
  expect(() => parseWebhookUrl("https://discord.com/api/webhooks/secret")).toThrow(
    /^(?!.*secret)url must/,
  );
});
