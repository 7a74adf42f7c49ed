import { describe, expect, test } from "vitest";
import { reply } from "../../client/scripted-server.ts";
import { attachedRest, CHANNEL, MESSAGE } from "../../discord-js/compare.ts";
import {
  counted,
  onClock,
  outcomesOf,
  respond,
  sleep,
  TRIP_MS,
  useVirtualClock,
} from "../on-clock.ts";

const HOUR_MS = 3_600_000;

describe.each([
  ["reply", "1", { content: "hi", message_reference: { message_id: "5" } }],
  ["forward", "2", { message_reference: { type: 1, channel_id: "1", message_id: "5" } }],
])("a %s holds the delete of its message", (_, channel, body) => {
  useVirtualClock();

  test.each([
    ["through a short wait for its limit", 2000, 0, 2000 + TRIP_MS],
    ["for 3 s while it is not answered", 0, 10_000, 3000],
    ["not at all, if it is known to wait longer", 30_000, 0, 0],
  ])("%s", async (__, limitMs, stallMs, heldMs) => {
    const { discord, timed, requests } = onClock(async ({ method }) => {
      if (method !== "POST") return 200;
      if (requests.length > 1) await sleep(stallMs);
      return respond(200, {}, counted(1, 0, limitMs));
    });
    await outcomesOf([discord.messages.create(channel, { content: "first" })]);
    const [post, removal] = await outcomesOf([
      timed(() => discord.messages.create(channel, body)),
      timed(() => discord.messages.delete("1", "5")),
    ]);
    expect([post.ended, removal]).toEqual(["ok", { ended: "ok", ms: heldMs + TRIP_MS }]);
  });
});

test.each([
  ["a 429", reply(429, { retry_after: 3600, global: false }, counted(10, 0, HOUR_MS))],
  ["a hidden limit", reply(429, { retry_after: 3600 }, { "x-ratelimit-scope": "shared" })],
])("under attach, a crosspost that waits an hour for %s holds no delete", async (_, limited) => {
  const { rest, seen } = await attachedRest([limited, reply(204)]);
  const path = `/channels/${CHANNEL}/messages/${MESSAGE}` as const;
  const controller = new AbortController();
  const crosspost = rest.post(`${path}/crosspost`, { signal: controller.signal });
  await rest.delete(path);
  expect(seen.map(({ method }) => method)).toEqual(["POST", "DELETE"]);
  controller.abort();
  await expect(crosspost).rejects.toMatchObject({ name: "AbortError" });
});
