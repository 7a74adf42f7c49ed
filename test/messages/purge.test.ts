import { purge } from "routecord/messages";
import { expect, test } from "vitest";
import { start } from "./set-up.ts";

const DAY_MS = 86_400_000;

async function channel(count, fakeOptions) {
  const scene = await start(fakeOptions);
  const { fake, discord, channelId } = scene;
  const add = (content, fields, ageMs) =>
    fake.addMessage(channelId, {
      content,
      ...(ageMs && { timestamp: new Date(Date.now() - ageMs).toISOString() }),
      ...fields,
    });
  const ids = Array.from({ length: count }, (_, at) => add(String(at)).id);
  const deletes = () =>
    fake.calls
      .filter(({ method }) => method !== "GET")
      .map(({ body }) => body?.messages?.length ?? 1);
  return { ...scene, add, ids, deletes, run: (options) => purge(discord, channelId, options) };
}

test("1,000 recent messages take 10 reads and 10 deletes", async () => {
  const { fake, run, deletes, contents } = await channel(1002);
  const progress = [];
  const onProgress = (deleted) => progress.push(deleted);
  expect(await run({ count: 1000, reason: "spam", onProgress })).toBe(1000);
  expect(deletes()).toEqual(Array(10).fill(100));
  expect(fake.callsTo("messages.list")).toHaveLength(10);
  expect(progress).toEqual([100, 200, 300, 400, 500, 600, 700, 800, 900, 1000]);
  expect(fake.callsTo("messages.bulkDelete")[9].reason).toBe("spam");
  expect(contents()).toEqual(["0", "1"]);
}, 30_000);

test("old messages, and one that is left over, go one by one", async () => {
  const { add, run, deletes, contents } = await channel(101);
  for (const ageMs of [14 * DAY_MS - 1000, 15 * DAY_MS]) add("old", {}, ageMs);
  expect(await run({ count: 500 })).toBe(103);
  expect([deletes(), contents()]).toEqual([[100, 1, 1, 1], []]);
});

test("on a clock that is behind Discord's, old messages still go", async () => {
  const { add, run, contents } = await channel(0, { now: () => Date.now() + DAY_MS });
  for (const days of [13.5, 13.6]) add("old", {}, days * DAY_MS);
  expect([await run({ count: 2 }), contents()]).toEqual([2, []]);
});

test("what is pinned, undeletable or filtered out is spared, and does not count", async () => {
  const { add, run, contents } = await channel(3);
  add("pinned", { pinned: true });
  add("starter", { type: 21 });
  add("kept");
  const filter = async ({ content }) => content !== "kept";
  expect(await run({ count: 2, filter })).toBe(2);
  expect(contents()).toEqual(["0", "pinned", "starter", "kept"]);
  expect(await run({ count: 9, includePinned: true })).toBe(3);
  expect(contents()).toEqual(["starter"]);
});

test("between two messages it takes the newest, and reads no further back", async () => {
  const { fake, ids, run, contents } = await channel(400);
  expect(await run({ count: 2, after: ids[394], before: ids[399] })).toBe(2);
  expect(contents().slice(394)).toEqual(["394", "395", "396", "399"]);
  expect(await run({ count: Infinity, after: ids[394] })).toBe(3);
  expect(fake.callsTo("messages.list")).toHaveLength(2);
});

test.each([
  [404, 10008],
  [403, 50021],
])(
  "a message that gets %i %i is passed over, and no older one takes its place",
  async (status, code) => {
    const { fake, add, run, contents } = await channel(0);
    const [, , stuck] = [18, 17, 16, 15].map((days) => add(String(days), {}, days * DAY_MS));
    fake.fail("messages.delete", { status, code }, { params: { message_id: stuck.id } });
    expect([await run({ count: 3 }), contents()]).toEqual([2, ["18", "16"]]);
  },
);

test("in a DM it deletes the bot's own, and is refused only once for the user's", async () => {
  const { fake, add, run, contents } = await channel(2);
  const author = { id: fake.id() };
  const refusal = { status: 403, code: 50003 };
  fake.fail("messages.bulkDelete", refusal);
  for (const { id } of [add("a", { author }), add("b", { author })]) {
    fake.fail("messages.delete", refusal, { params: { message_id: id } });
  }
  expect([await run({ count: 9 }), contents()]).toEqual([2, ["a", "b"]]);
  expect(fake.calls.filter(({ status }) => status === 403)).toHaveLength(2);
});

test("a missing permission rejects at once", async () => {
  const { fake, run, deletes } = await channel(50);
  for (const name of ["messages.bulkDelete", "messages.delete"]) {
    fake.fail(name, { status: 403, code: 50013 });
  }
  await expect(run({ count: 50 })).rejects.toMatchObject({ code: 50013 });
  expect(deletes()).toEqual([50, 1]);
});

test("an abort ends it with its reason, and the rest is never read", async () => {
  const { fake, run, contents } = await channel(350);
  const stop = new AbortController();
  const purging = run({ count: 350, signal: stop.signal, onProgress: () => stop.abort("stop") });
  await expect(purging).rejects.toBe("stop");
  expect([contents().length, fake.calls.length]).toEqual([250, 2]);
});

test.each([
  ["count", undefined],
  ["count", 5],
  ["includePinned", { count: 5, includePinned: "false" }],
  ["author", { count: 5, author: "1" }],
  ...[undefined, -1, 1.5, NaN, "5", null].map((count) => ["count", { count }]),
  ...["", null, 5, new Date()].map((after) => ["after", { count: 5, after }]),
  ["before", { count: 5, before: "" }],
  ["filter", { count: 5, filter: null }],
])("a bad %s, in %j, deletes nothing", async (argument, options) => {
  const { fake, run } = await channel(2);
  await expect(run(options)).rejects.toMatchObject({ name: "ArgumentError", argument });
  expect([await run({ count: 0 }), fake.calls]).toEqual([0, []]);
});
