import { createFakeDiscord, type FakeDiscord } from "routecord/testing";
import { expect, onTestFinished } from "vitest";
import { BYTES } from "./programs/everyday.ts";

export async function startFake(options = {}) {
  const fake = await createFakeDiscord({ latency: { roundTripMs: 10, jitterMs: 2 }, ...options });
  onTestFinished(() => fake.close());
  return fake;
}

/** Has `start` run programs/everyday.ts, with a 429 on its second upload, and checks what it did. */
export async function expectEveryday(
  fake: FakeDiscord,
  start: (channelId: string) => Promise<unknown>,
) {
  const channelId = fake.id();
  fake.setHiddenLimit("messages.create", { limit: 1, perMs: 1500, scope: "shared" });
  fake.fail("channels.delete", { status: 403, code: 50013, message: "Missing Permissions" });

  expect(await start(channelId)).toMatchObject({
    code: 50013,
    contents: ["second", "first"],
    helpers: ["data:a/b;base64,+vv8/f7/", "4194304"],
  });

  const posts = fake.callsTo("messages.create");
  expect(posts.map(({ status, files }) => [status, files[0]?.name])).toEqual([
    [200, "a.bin"],
    [429, "é.txt"],
    [200, "é.txt"],
  ]);
  expect(Buffer.compare(posts[0]!.files[0]!.bytes, BYTES)).toBe(0);
  expect(Buffer.from(posts[2]!.files[0]!.bytes).toString()).toBe("streamed");
  expect(posts[0]!.headers["user-agent"]).toMatch(/^DiscordBot \(/);
  expect(fake.callsTo("channels.delete")[0]?.reason).toBe("naïve");
}
