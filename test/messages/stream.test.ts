import { Readable } from "node:stream";
import { setImmediate as tick, setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { MessageFlags, parseWebhookUrl } from "routecord";
import { IncompleteStreamError, splitMessage, streamMessage } from "routecord/messages";
import { describe, expect, test, vi } from "vitest";
import { start } from "./set-up.ts";
import { answerOf, answers } from "./texts.ts";

const until = (check) => vi.waitFor(check, { timeout: 10_000, interval: 5 });
const failure = (promise) => promise.then(expect.unreachable, (error) => error);
const SHORT = { maxLength: 20 };
const LONG =
  "One two three four.\n\nFive six seven.\n\nEight nine ten eleven twelve thirteen, and all.";

/** A source that the test feeds. */
function source() {
  const fed = { cancelled: false };
  fed.stream = new ReadableStream({
    start(controller) {
      fed.say = (text) => controller.enqueue(text);
      fed.end = () => controller.close();
      fed.fail = (error) => controller.error(error);
    },
    cancel: () => void (fed.cancelled = true),
  });
  return fed;
}

async function* inPieces(text, size, pause = tick) {
  for (let at = 0; at < text.length; at += size)
    yield await pause().then(() => text.slice(at, at + size));
}

test("the first words show before any more come, and later ones follow in a stall", async () => {
  const { discord, channelId, contents } = await start();
  const { stream, say, end } = source();
  const streaming = streamMessage(discord, channelId, stream);
  say("\n\n");
  say("Hello");
  await until(() => expect(contents()).toEqual(["Hello"]));
  say(":\n```py\nprint(");
  await until(() => expect(contents()).toEqual(["Hello:\n```py\nprint(\n```"]));
  say("1)\n```");
  end();
  expect(await streaming).toMatchObject([{ content: "Hello:\n```py\nprint(1)\n```" }]);
});

test("no text vanishes while a stream stalls just past a message's end", async () => {
  const { discord, channelId, contents } = await start();
  const { stream, say, end } = source();
  const streaming = streamMessage(discord, channelId, stream, SHORT);
  say("Hi.\n\nHow are you");
  await until(() => expect(contents()).toEqual(["Hi.\n\nHow are you"]));
  say(" today?");
  await sleep(100);
  expect(contents()).toEqual(["Hi.\n\nHow are you"]);
  end();
  await streaming;
  expect(contents()).toEqual(["Hi.", "How are you today?"]);
});

test("however its text is chunked, a stream ends as the parts of the whole", async () => {
  // Every piece is shown, since these calls answer at once.
  const stored = [];
  const save = async (id, { content }) => {
    if (!content.trim() || !content.isWellFormed()) throw new Error("not a message");
    return (stored[id] = { id, content });
  };
  const discord = {
    messages: {
      create: (_, body) => save(stored.length, body),
      update: (_, id, body) => save(id, body),
    },
    limits: { paceMs: () => 0 },
  };
  const sizes = [fc.integer({ min: 1, max: 40 }), fc.integer({ min: 60, max: 500 })];
  const property = fc.asyncProperty(answers, ...sizes, async (text, size, maxLength) => {
    fc.pre(text.length > maxLength);
    stored.length = 0;
    const messages = await streamMessage(discord, "1", inPieces(text, size), { maxLength });
    expect(stored.map(({ content }) => content)).toEqual(splitMessage(text, { maxLength }));
    expect(messages).toEqual(stored);
  });
  await fc.assert(property, { seed: 24, numRuns: 40 });
}, 60_000);

test.each([true, false])(
  "under a limit it draws no 429, with merge %s",
  async (merge) => {
    const { fake, discord, channelId, contents } = await start({ limits: true }, { merge });
    fake.setLimit("messages.update", { model: "token_bucket", limit: 2, perMs: 400 });
    const text = await answerOf(5000, 1);
    await streamMessage(
      discord,
      channelId,
      inPieces(text, 50, () => sleep(10)),
    );
    expect(contents()).toEqual(splitMessage(text).map((part) => part.trim()));
    expect(fake.stats.rateLimited).toBe(0);
  },
  30_000,
);

test("an edit that waits for the limit goes with the text that came meanwhile", async () => {
  const { fake, discord, channelId, contents } = await start({ limits: true });
  fake.setLimit("messages.update", { model: "fixed_window", limit: 1, perMs: 2000 });
  const { stream, say, end } = source();
  const streaming = streamMessage(discord, channelId, stream);
  for (const shown of ["a", "ab"]) {
    say(shown.at(-1));
    await until(() => expect(contents()).toEqual([shown]));
  }
  await until(() => expect(discord.limits.inspect().inFlight).toBe(0));
  for (const piece of "cde") await sleep(10).then(() => say(piece));
  end();
  await streaming;
  expect(fake.callsTo("messages.update").map(({ body }) => body.content)).toEqual(["ab", "abcde"]);
}, 30_000);

test.each(["token_bucket", "fixed_window"])(
  "edits leave a %s room for the last word",
  async (model) => {
    const { fake, discord, channelId } = await start({ limits: true });
    fake.setLimit("messages.update", { model, limit: 5, perMs: 5000 });
    let waitMs;
    async function* chunks() {
      for (let count = 0; count < 100; count++) yield await sleep(10, "word ");
      waitMs = discord.limits.waitMs(discord.messages.update, channelId);
    }
    await streamMessage(discord, channelId, chunks());
    expect(waitMs).toBe(0);
    expect(fake.callsTo("messages.update").length).toBeGreaterThan(1);
  },
);

test.each([
  ["a string", () => "größe 🎲"],
  ["an array with gaps", () => ["größe", undefined, "", " \ud83c", null, "\udfb2"]],
  [
    "bytes that split characters",
    () => ReadableStream.from([...Buffer.from("größe 🎲")].map((byte) => Uint8Array.of(byte))),
  ],
  ["a stream of Node's", () => Readable.from(["größe ", Buffer.from("🎲")])],
])("it reads %s", async (_, chunks) => {
  const { discord, channelId, contents } = await start();
  await streamMessage(discord, channelId, chunks());
  expect(contents()).toEqual(["größe 🎲"]);
});

test("a blank source writes nothing", async () => {
  const { fake, discord, channelId } = await start();
  expect(await streamMessage(discord, channelId, [" ", "\n"])).toEqual([]);
  expect(fake.calls).toEqual([]);
});

test("no post or edit pings, whatever the client's default, unless the caller says so", async () => {
  const { fake, discord, channelId } = await start(
    {},
    { allowedMentions: { parse: ["everyone"] } },
  );
  const webhook = await discord.webhooks.create(channelId, { name: "hook" });
  for (const allowed_mentions of [undefined, { users: ["1"] }]) {
    for (const target of [channelId, webhook, fake.createInteraction()]) {
      const before = fake.calls.length;
      await streamMessage(discord, target, inPieces(LONG, 5), { ...SHORT, allowed_mentions });
      const writes = fake.calls.slice(before).filter(({ body }) => body?.content);
      expect(writes.map(({ method }) => method)).toContain("PATCH");
      for (const { body } of writes) {
        expect(body.allowed_mentions).toEqual(allowed_mentions ?? { parse: [] });
      }
    }
  }
});

test("only the first message is a reply", async () => {
  const { fake, discord, channelId } = await start();
  const message_reference = { message_id: fake.addMessage(channelId, { content: "?" }).id };
  await streamMessage(discord, channelId, LONG, { maxLength: 60, message_reference });
  const posts = fake.callsTo("messages.create");
  expect(posts.map(({ body }) => body.message_reference)).toEqual([message_reference, undefined]);
});

describe("to a webhook", () => {
  test("it posts and edits in the URL's thread", async () => {
    const { fake, discord, channelId, contents } = await start();
    const { id, token } = await discord.webhooks.create(channelId, { name: "hook" });
    const thread = await discord.threads.create(channelId, { name: "talk" });
    const hook = parseWebhookUrl(`http://127.0.0.1/webhooks/${id}/${token}?thread_id=${thread.id}`);
    await streamMessage(discord, hook, inPieces(LONG, 5), { ...SHORT, username: "Model" });
    expect(contents(thread.id)).toEqual(splitMessage(LONG, SHORT));
    expect(fake.messages(thread.id).at(-1).author.username).toBe("Model");
  });

  test("of a forum, it opens one post", async () => {
    const { fake, discord, contents } = await start();
    const [forum] = fake.addGuild({ channels: [{ type: 15 }] }).channels;
    const hook = await discord.webhooks.create(forum.id, { name: "hook" });
    const options = { ...SHORT, thread_name: "Answer" };
    const [first] = await streamMessage(discord, hook, inPieces(LONG, 5), options);
    expect(contents(first.channel_id)).toEqual(splitMessage(LONG, SHORT));
  });
});

describe("to an interaction", () => {
  const parts = splitMessage(LONG, SHORT);
  const { Ephemeral } = MessageFlags;

  test("it defers before the first words, which may come after the deadline", async () => {
    let lateMs = 0;
    const { fake, discord, channelId, contents } = await start({ now: () => Date.now() + lateMs });
    const { id, token, applicationId } = fake.createInteraction(channelId);
    const { stream, say, end } = source();
    const target = { id, token, application_id: applicationId };
    const streaming = streamMessage(discord, target, stream, SHORT);
    await until(() => expect(contents()).toEqual([""]));
    lateMs = 10_000;
    say(LONG);
    end();
    await streaming;
    expect(contents()).toEqual(parts);
  });

  test.each([
    ["none", undefined, Ephemeral, parts, Ephemeral],
    ["a deferral", { type: 5 }, undefined, parts, 0],
    ["a private deferral", { type: 5, data: { flags: Ephemeral } }, undefined, parts, Ephemeral],
    ["a message", { type: 4, data: { content: "Hm." } }, undefined, ["Hm.", ...parts], 0],
  ])("whose answer is %s, it is as private as it began", async (_, answer, flags, all, stored) => {
    const { fake, discord, channelId, contents } = await start();
    const interaction = fake.createInteraction(channelId);
    if (answer) await discord.interactions.respond(interaction.id, interaction.token, answer);
    await streamMessage(discord, interaction, inPieces(LONG, 5), { ...SHORT, flags });
    expect(contents()).toEqual(all);
    expect(fake.messages(channelId).map((message) => message.flags)).toEqual(all.map(() => stored));
  });

  test("it follows what the bot says while the source is still silent", async () => {
    const { fake, discord, channelId, contents } = await start();
    const interaction = fake.createInteraction(channelId);
    const { applicationId, token } = interaction;
    const { stream, say, end } = source();
    const streaming = streamMessage(discord, interaction, stream, SHORT);
    await until(() => expect(contents()).toEqual([""]));
    await discord.interactions.createFollowup(applicationId, token, { content: "Hm." });
    say(LONG);
    end();
    await streaming;
    expect(contents()).toEqual(["Hm.", ...parts]);
  });

  test("private text is not put in a public deferral, nor in a channel", async () => {
    const { fake, discord, channelId, contents } = await start();
    const interaction = fake.createInteraction(channelId);
    await discord.interactions.respond(interaction.id, interaction.token, { type: 5 });
    for (const target of [interaction, channelId]) {
      const error = await failure(streamMessage(discord, target, "secret", { flags: Ephemeral }));
      expect(error.message).toContain("ephemeral");
    }
    expect(contents()).toEqual([""]);
  });

  test("that was not answered in time, the error says so", async () => {
    let lateMs = 0;
    const { fake, discord } = await start({ now: () => Date.now() + lateMs });
    const interaction = fake.createInteraction();
    lateMs = 4000;
    const error = await failure(streamMessage(discord, interaction, "Late."));
    expect(error).toMatchObject({ cause: { code: 10062 }, unsent: "Late.", messages: [] });
  });
});

describe("a stream that ends early", () => {
  async function begun(targetOf = ({ channelId }) => channelId, options = {}, fakeOptions = {}) {
    const scene = await start(fakeOptions, { retries: 0 });
    const fed = source();
    const ended = streamMessage(scene.discord, targetOf(scene), fed.stream, options).catch(
      (e) => e,
    );
    fed.say("Hello");
    await until(() => expect(scene.contents()).toEqual(["Hello"]));
    await until(() => expect(scene.discord.limits.inspect().inFlight).toBe(0));
    return { ...scene, fed, ended };
  }

  test.each([new Error("overloaded"), undefined])(
    "by throwing %s is written first",
    async (error) => {
      const { discord, channelId, contents } = await start();
      async function* chunks() {
        yield* inPieces(LONG, 30);
        throw error;
      }
      expect(await failure(streamMessage(discord, channelId, chunks(), SHORT))).toBe(error);
      expect(contents()).toEqual(splitMessage(LONG, SHORT));
    },
  );

  test("by an abort is cancelled in its stall, written, and rejects with the reason", async () => {
    const stop = new AbortController();
    const { fed, ended, contents } = await begun(undefined, { signal: stop.signal });
    fed.say(" there");
    await tick();
    stop.abort();
    expect(await ended).toBe(stop.signal.reason);
    expect([fed.cancelled, contents()]).toEqual([true, ["Hello there"]]);
  });

  test("by an abort does not wait long for a silent Discord", async () => {
    const stop = new AbortController();
    const { fake, fed, ended } = await begun(undefined, { signal: stop.signal });
    fake.addFault({ kind: "stall" });
    fed.say(" there");
    await tick();
    stop.abort();
    expect(await ended).toMatchObject({ cause: stop.signal.reason, unsent: " there" });
  }, 14_000);

  test("because its message is deleted gives that text back, and posts no more", async () => {
    const { fake, discord, channelId, fed, ended, contents } = await begun();
    await discord.messages.delete(channelId, fake.messages(channelId)[0].id);
    fed.say(" there");
    expect(await ended).toBeInstanceOf(IncompleteStreamError);
    expect(await ended).toMatchObject({
      cause: { code: 10008 },
      unsent: "Hello there",
      messages: [],
    });
    expect([fed.cancelled, contents()]).toEqual([true, []]);
  });

  test("because its token expires gives what is missing", async () => {
    let lateMs = 0;
    const { fed, ended } = await begun(
      ({ fake, channelId }) => fake.createInteraction(channelId),
      {},
      { now: () => Date.now() + lateMs },
    );
    lateMs = 16 * 60_000;
    fed.say(" there");
    expect(await ended).toMatchObject({
      cause: { code: 50027 },
      unsent: " there",
      messages: [{ content: "Hello" }],
    });
  });

  test("on both sides reports both errors", async () => {
    const { fake, discord, channelId } = await start();
    fake.fail("messages.create", { status: 403, code: 50013 });
    const sourceError = new Error("overloaded");
    async function* chunks() {
      yield "Hello";
      throw sourceError;
    }
    const error = await failure(streamMessage(discord, channelId, chunks()));
    expect(error).toMatchObject({ cause: { code: 50013 }, unsent: "Hello", sourceError });
  });

  test("by a post whose answer is lost does not say that its text is missing", async () => {
    const { fake, discord, channelId } = await start();
    const hook = await discord.webhooks.create(channelId, { name: "hook" });
    fake.addFault({ on: "webhooks.execute", kind: "reset", applied: true });
    const { message, cause } = await failure(streamMessage(discord, hook, "Hello"));
    expect(message).toContain("5 characters may not have been written");
    expect(cause.name).toBe("OutcomeUnknownError");
  });

  test("does not, if an edit fails that a later one mends", async () => {
    const { fake, fed, ended } = await begun();
    fake.addFault({ on: "messages.update", kind: "server_error", times: 1 });
    fed.say(" there");
    await until(() => expect(fake.callsTo("messages.update")).toHaveLength(1));
    fed.end();
    expect(await ended).toMatchObject([{ content: "Hello there" }]);
  });

  test("has not read an endless source far ahead", async () => {
    const { fake, discord, channelId } = await start();
    fake.fail("messages.create", { status: 403, code: 50013 });
    let [read, isClosed] = [0, false];
    function* endless() {
      try {
        for (; ; read += 5) yield "word ";
      } finally {
        isClosed = true;
      }
    }
    const { unsent } = await failure(streamMessage(discord, channelId, endless()));
    expect([isClosed, unsent.length]).toEqual([true, read + 5]);
    expect(read).toBeLessThan(10_000);
  });
});

test.each([
  ["target", ["general", "a"]],
  ["target", [{ id: "1" }, "a"]],
  ["chunks", ["1", Promise.resolve("a")]],
  ["chunks", ["1", [{ choices: [] }]]],
  ["maxLength", ["1", "a", { maxLength: 2001 }]],
  ["options", ["1", "a", 64]],
  ["ephemeral", [{ id: "1", token: "t", applicationId: "2" }, "a", { ephemeral: true }]],
  ["flags", [{ id: "1", token: "t", applicationId: "2" }, "a", { flags: "Ephemeral" }]],
  ["flags", [{ id: "1", token: "t", applicationId: "2" }, "a", { flags: ["Ephemeral"] }]],
])("a bad %s is an ArgumentError", async (argument, args) => {
  const { fake, discord } = await start();
  await expect(streamMessage(discord, ...args)).rejects.toMatchObject({ argument });
  expect(fake.calls).toEqual([]);
});
