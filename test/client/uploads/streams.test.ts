import { createReadStream } from "node:fs";
import { PassThrough, Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { failure, listen, ok, reply, scripted } from "../scripted-server.ts";

const MIB = 2 ** 20;
const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 5 });
const withFile = (data) => ({ files: [{ name: "a", data }] });
const fileOf = async (got) => (await got.form()).get("files[0]").text();

function deferred() {
  let resolve;
  return { promise: new Promise((done) => (resolve = done)), resolve };
}

/** Makes streams, and counts the MiB that have been read from them. */
function streams(chunks, chunkMib) {
  const chunk = new Uint8Array(chunkMib * MIB);
  const counter = {
    readMib: 0,
    async *open() {
      for (let n = 0; n < chunks; n++) {
        counter.readMib += chunkMib;
        yield chunk;
      }
    },
  };
  return counter;
}

/** Keeps later messages of channel 1 in the queue, with the budget spent, until it is released. */
async function spendBudget() {
  const { promise: held, resolve } = deferred();
  const { discord, seen } = await scripted([resolve, ok]);
  const aborter = new AbortController();
  const first = discord.messages.create("1", {});
  const filler = streams(70, 1);
  const { signal } = aborter;
  const filling = failure(discord.messages.create("1", withFile(filler.open()), { signal }));
  await until(() => expect([seen.length, filler.readMib]).toEqual([1, 64]));
  async function release() {
    aborter.abort();
    ok(await held);
    await Promise.all([first, filling]);
  }
  return { discord, seen, release };
}

test.each([
  ["in order", 10, 1, true],
  ["in one chunk each", 1, 10, true],
  ["unordered", 10, 1, false],
])("a backlog of streams %s is read no faster than it is sent", async (_, n, mib, ordered) => {
  const source = streams(n, mib);
  const sizes = [];
  let peakMib = 0;
  const counters = { "x-ratelimit-limit": 1, "x-ratelimit-remaining": 0 };
  const spent = reply(200, {}, { ...counters, "x-ratelimit-reset-after": 0.02 });
  const { baseUrl } = await listen(async (request, response) => {
    let size = 0;
    for await (const chunk of request) size += chunk.length;
    if (sizes.length === 0) await until(() => expect(source.readMib).toBeGreaterThanOrEqual(64));
    peakMib = Math.max(peakMib, source.readMib - 10 * sizes.length);
    sizes.push(Math.floor(size / MIB));
    spent(response);
  });
  const { discord } = await scripted([], { baseUrl });
  const post = () => discord.messages.create("1", withFile(source.open()), { ordered });
  await Promise.all(Array.from({ length: 20 }, post));
  expect(sizes).toEqual(Array(20).fill(10));
  expect(peakMib).toBeLessThanOrEqual(64 + 30);
});

test("small streams are read at once, even many that share one source", async () => {
  const { promise: held, resolve } = deferred();
  const { discord, seen } = await scripted([resolve, ok]);
  const first = discord.messages.create("1", {});
  const source = Readable.from(Array(10).fill("x".repeat(20_000))).setMaxListeners(0);
  const copies = Array.from({ length: 12 }, () => source.pipe(new PassThrough()));
  const posts = copies.map((copy) => discord.messages.create("1", withFile(copy)));
  await until(() => expect(seen.length && copies.every((copy) => copy.readableEnded)).toBe(true));
  ok(await held);
  await Promise.all([first, ...posts]);
  expect(await fileOf(seen[12])).toHaveLength(200_000);
});

test("the error of a stream that is not yet read rejects its call at once", async () => {
  const { discord, release } = await spendBudget();
  const web = new ReadableStream({
    start: (control) => sleep(5).then(() => control.error("lost")),
  });
  for (const [open, cause] of [
    [() => web, "lost"],
    [() => createReadStream("no such file"), "ENOENT"],
  ]) {
    const error = await failure(discord.messages.create("1", withFile(open())));
    expect(error).toMatchObject({ argument: "files[0]", message: expect.stringContaining(cause) });
  }
  await release();
});

test("a stream that waits loses no bytes to another listener", async () => {
  const { discord, seen, release } = await spendBudget();
  const stream = Readable.from(["a", "b", "c"]);
  let heard = "";
  stream.on("data", (chunk) => (heard += chunk));
  const post = discord.messages.create("1", withFile(stream));
  stream.resume();
  await sleep(30);
  expect(heard).toBe("");
  await release();
  await post;
  expect([await fileOf(seen[1]), heard]).toEqual(["abc", "abc"]);
});

test("a call whose turn has come is read though the budget is spent", async () => {
  const { discord, seen, release } = await spendBudget();
  await discord.messages.create("2", withFile(Readable.from(["now"])));
  expect(await fileOf(seen[1])).toBe("now");
  await release();
});

test("a call that ends closes the streams that it has not read", async () => {
  const { discord, release } = await spendBudget();
  const cancel = vi.fn();
  const node = new PassThrough();
  const files = [node, new ReadableStream({ cancel })].map((data) => ({ name: "a", data }));
  await failure(discord.messages.create("1", { files }, { signal: AbortSignal.timeout(10) }));
  await until(() => expect([node.destroyed, cancel.mock.calls.length]).toEqual([true, 1]));
  await release();
});

test("a slow stream leaves its bucket to other calls, and keeps its place in its lane", async () => {
  const { discord, seen } = await scripted();
  const slow = new PassThrough();
  // Until a bucket's first answer, it has one slot.
  const edits = [
    discord.messages.update("1", "2", withFile(slow)),
    discord.messages.update("1", "2", { content: "after" }),
  ];
  await discord.messages.update("1", "3", { content: "other" });
  slow.end("late");
  await Promise.all(edits);
  expect([seen[0].json.content, await fileOf(seen[1]), seen[2].json.content]).toEqual([
    "other",
    "late",
    "after",
  ]);
});

test("a stream that outlasts the timeout but keeps moving is sent", async () => {
  const { discord, seen } = await scripted([ok], { timeoutMs: 600, retries: 0 });
  async function* trickle() {
    for (let n = 0; n < 10; n++) yield await sleep(100, "x");
  }
  await discord.messages.create("1", withFile(trickle()));
  expect(await fileOf(seen[0])).toHaveLength(10);
});
