import { describe, expect, test } from "vitest";
import {
  A,
  B,
  CHANNEL,
  outcomesOf,
  sleep,
  useVirtualClock,
  virtualDiscord,
} from "./virtual-discord.ts";

useVirtualClock();

const TOO_LONG = "x".repeat(2001);
const numbers = (count) => Array.from({ length: count }, (_, index) => String(index));

/** A bucket of one, which the first edit has just spent. */
async function limited(options = {}) {
  const world = virtualDiscord({ limit: 1, ...options });
  await outcomesOf([world.edit("first")]);
  world.requests.length = 0;
  return world;
}

test("while there is room for all edits, all are sent", async () => {
  const { edit, contents } = virtualDiscord();
  await outcomesOf(numbers(5).map((text) => edit(text)));
  expect(contents()).toEqual(numbers(5));
});

test("with no room for all, the last is sent, and each caller gets its own copy of its answer", async () => {
  const { edit, contents, count } = virtualDiscord();
  const results = await outcomesOf(numbers(6).map((text) => edit(text)));
  expect(contents()).toEqual(["0", "5"]);
  expect(results.map(({ content }) => content)).toEqual(["0", "5", "5", "5", "5", "5"]);
  expect(new Set(results).size).toBe(6);
  expect(count("replaced")).toBe(4);
});

test("middleware sees every edit", async () => {
  let seen = 0;
  const { edit, contents } = await limited({ middleware: [(_, next) => (seen++, next())] });
  await outcomesOf(numbers(4).map((text) => edit(text)));
  expect([seen, contents()]).toEqual([5, ["3"]]);
});

test.each([
  ["sets more fields", { content: "a" }, { content: "b", embeds: [] }, {}, 1],
  ["has the same flags", { content: "a", flags: 4 }, { content: "b", flags: 4 }, {}, 1],
  ["lacks a field", { content: "a", embeds: [] }, { content: "b" }, {}, 2],
  ["has other flags", { content: "a" }, { content: "b", flags: 4 }, {}, 2],
  ["has other attachments", { attachments: [] }, { attachments: [{ id: "5" }] }, {}, 2],
  ["has a poll", { content: "a" }, { content: "b", poll: {} }, {}, 2],
  ["has a file", { content: "a" }, { content: "b", files: [new File(["x"], "x")] }, {}, 2],
  ["has another reason", { content: "a" }, { content: "b" }, { reason: "why" }, 2],
  ["has another header", { content: "a" }, { content: "b" }, { headers: { "x-a": "1" } }, 2],
  ["has another query", { content: "a" }, { content: "b" }, { searchParams: { a: 1 } }, 2],
  ["has merge: false", { content: "a" }, { content: "b" }, { merge: false }, 2],
])("where the later edit %s, as in %j and %j with %j, %i leave", async (_, a, b, options, sent) => {
  const { edit, requests } = await limited();
  await outcomesOf([edit(a), edit(b, A, options)]);
  expect(requests).toHaveLength(sent);
});

test("an edit with merge: false is sent whatever follows, as are all of such a client's", async () => {
  const [one, all] = [await limited(), await limited({ merge: false })];
  await outcomesOf([one.edit("a", A, { merge: false }), one.edit("b"), one.edit("c")]);
  await outcomesOf([all.edit("a"), all.edit("b"), all.edit("c")]);
  expect([one.contents(), all.contents()]).toEqual([
    ["a", "c"],
    ["a", "b", "c"],
  ]);
});

test.each([
  ["a pin", ({ pins }) => pins.add(CHANNEL, A)],
  ["the archiving of its thread", ({ channels }) => channels.update(CHANNEL, { archived: true })],
])("no edit is replaced across %s", async (_, write) => {
  const { discord, edit, contents } = await limited();
  await outcomesOf([edit("a"), write(discord), edit("b")]);
  expect(contents()).toEqual(["a", undefined, "b"]);
});

test.each([
  [{ name: "a" }, { name: "b", topic: "b" }, 1],
  [{ topic: "a" }, { name: "b" }, 2],
  [{ name: "a" }, { name: "b", nsfw: true }, 2],
  [{ nsfw: false }, { nsfw: true }, 2],
])("of a channel's edits %j and %j, %i leave", async (a, b, sent) => {
  const { discord, requests } = virtualDiscord({ limit: 1 });
  const update = (body) => discord.channels.update(CHANNEL, body);
  await outcomesOf([update({ position: 1 }), update(a), update(b)]);
  expect(requests).toHaveLength(1 + sent);
});

describe("when the later edit", () => {
  test("is refused, the newest that it replaced is sent, before the next write", async () => {
    const { discord, edit, requests, contents } = await limited();
    const results = await outcomesOf([
      ...["a", "b", TOO_LONG, TOO_LONG].map((text) => edit(text)),
      discord.messages.delete(CHANNEL, A),
    ]);
    expect(contents()).toEqual([TOO_LONG, TOO_LONG, "b", undefined]);
    expect(results.map((it) => it?.content ?? it?.code)).toEqual([
      "b",
      "b",
      50035,
      50035,
      undefined,
    ]);
    expect(requests.at(-1).method).toBe("DELETE");
  });

  test("is refused three times, the rest go in their order, so none waits for all the others", async () => {
    const { discord, edit, contents, messages } = await limited();
    const tooLong = numbers(20).map((number) => TOO_LONG + number);
    const results = await outcomesOf([
      ...["a", "b", ...tooLong].map((text) => edit(text)),
      discord.pins.add(CHANNEL, A),
    ]);
    const [early, late] = [tooLong.slice(0, -3), tooLong.slice(-3)];
    expect(contents()).toEqual([...late.toReversed(), "a", "b", ...early, undefined]);
    expect(results.slice(0, 3).map((it) => it.content ?? it.code)).toEqual(["a", "b", 50035]);
    expect(messages[A].content).toBe("b");
  });

  test("spends its retries, it has those of the one that it replaced", async () => {
    let failures = 0;
    const { edit, messages } = await limited({
      intercept: ({ body }) => body.content === "b" && ++failures < 8 && 503,
    });
    const results = await outcomesOf([edit("a"), edit("b")]);
    expect([...results, messages[A]].map(({ content }) => content)).toEqual(["b", "b", "b"]);
  });

  test("is aborted before it leaves, the one before it is sent", async () => {
    const { edit, contents } = await limited();
    const controller = new AbortController();
    const edits = [edit("a"), edit("b"), edit("c", A, { signal: controller.signal })];
    setTimeout(() => controller.abort(), 100);
    await outcomesOf(edits);
    expect(contents()).toEqual(["b"]);
  });

  test("is aborted after it left, the others get its answer", async () => {
    const controller = new AbortController();
    const intercept = ({ body }) => (body.content === "b" ? controller.abort() : undefined);
    const { edit, contents } = await limited({ intercept });
    const [a, b] = await outcomesOf([edit("a"), edit("b", A, { signal: controller.signal })]);
    expect([contents(), a.content ?? a.name, b.name]).toEqual([["b"], "b", "AbortError"]);
  });

  test("may have been applied and keeps failing, the others fail with it", async () => {
    const { edit, contents } = await limited({
      intercept: ({ body }) => body.content === "b" && 503,
    });
    const errors = await outcomesOf([edit("a"), edit("b")]);
    expect(errors.map(({ status }) => status)).toEqual([503, 503]);
    expect(contents()).not.toContain("a");
  });

  test("may have been applied and is aborted in its backoff, old text does not land on new", async () => {
    const controller = new AbortController();
    const intercept = ({ body }, serve) =>
      body.content === "b" && (serve(), setTimeout(() => controller.abort(), 60), 503);
    const { edit, messages } = await limited({ intercept });
    const [a] = await outcomesOf([edit("a"), edit("b", A, { signal: controller.signal })]);
    expect([a.name, messages[A].content]).toEqual(["OutcomeUnknownError", "b"]);
  });
});

test("an edit that waits for its retry is replaced too", async () => {
  const intercept = ({ body }) => body.content === "a" && 503;
  const { edit, contents } = await limited({ intercept });
  const later = sleep(1100).then(() => edit("b"));
  const results = await outcomesOf([edit("a"), later]);
  expect([contents(), results.map(({ content }) => content)]).toEqual([
    ["a", "b"],
    ["b", "b"],
  ]);
});

test("the edit that is sent has the highest priority of those that it replaced", async () => {
  const { edit, contents } = await limited();
  await outcomesOf([edit("other", B), edit("a", A, { priority: 1 }), edit("b")]);
  expect(contents()).toEqual(["b", "other"]);
});

describe.each([true, false])("with merge: %s, another message's edit goes next", (merge) => {
  test("during a stream", async () => {
    const { edit, requests } = virtualDiscord({ merge });
    const stream = numbers(45).map((text, at) => sleep(at * 50).then(() => edit(text)));
    const madeAtMs = performance.now() + 1500;
    await outcomesOf([...stream, sleep(1500).then(() => edit("neighbour", B))]);
    expect(requests.find(({ leftAtMs }) => leftAtMs >= madeAtMs).body.content).toBe("neighbour");
  });

  test("or soon, behind two backlogs that were made in the same turn", async () => {
    const { edit, contents, messages } = await limited({ merge });
    messages["13"] = { id: "13" };
    const backlogs = [A, B].flatMap((id) => numbers(20).map((text) => edit(text, id)));
    await outcomesOf([...backlogs, edit("neighbour", "13")]);
    expect(contents().indexOf("neighbour")).toBeLessThan(7);
  });
});

describe("typing", () => {
  const failsOnce = () => {
    let failures = 0;
    return ({ path }) => path.endsWith("typing") && failures++ === 0 && 502;
  };
  const paths = (requests) => requests.map(({ path }) => path.split("/").at(-1));

  test.each([0, 20, 100])("is never sent after a reply made %i ms later", async (afterMs) => {
    const { discord, requests } = virtualDiscord({ intercept: failsOnce() });
    const post = () => discord.messages.create(CHANNEL, { content: "hi" });
    const typing = discord.channels.triggerTyping(CHANNEL);
    const [result] = await outcomesOf([typing, afterMs ? sleep(afterMs).then(post) : post()]);
    expect([result, paths(requests)]).toEqual([
      undefined,
      afterMs ? ["typing", "messages"] : ["messages"],
    ]);
  });

  test("is tried again if the reply is in another channel", async () => {
    const { discord, requests } = virtualDiscord({ intercept: failsOnce() });
    await outcomesOf([discord.channels.triggerTyping(CHANNEL), discord.messages.create("2", {})]);
    expect(paths(requests).sort()).toEqual(["messages", "typing", "typing"]);
  });

  test("that has not left is replaced by later typing", async () => {
    const { discord, requests, count } = virtualDiscord();
    await outcomesOf(numbers(30).map(() => discord.channels.triggerTyping(CHANNEL)));
    expect([requests.length, count("replaced")]).toEqual([1, 29]);
  });
});
