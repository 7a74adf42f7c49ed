// Times splitMessage, and streamMessage beside discord.js loops on the fake with its limits on.
// Usage: node -C routecord-source test/bench/messages.ts [split] [stream]
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { REST } from "discord.js";
import { createClient } from "../../src/index.ts";
import { splitMessage, streamMessage } from "../../src/messages/index.ts";
import { createFakeDiscord } from "../../src/testing/index.ts";
import { answerOf } from "../messages/texts.ts";
import { median, printTable } from "./harness/report.ts";

const parts = process.argv.length > 2 ? process.argv.slice(2) : ["split", "stream"];

async function timeSplits() {
  const repeated = (unit) => (length) => unit.repeat(length / unit.length);
  const texts = {
    "answers with code": (length) => answerOf(length, 1),
    "one paragraph": repeated("Some words, and a <@123456789012345678>. "),
    Chinese: repeated("速率限制是按路由计算的"),
    emoji: repeated("👩‍👩‍👧‍👦🇯🇵"),
    "unclosed marks": repeated("[a](<*|`"),
    fences: repeated("```a\n"),
  };
  const rows = [];
  for (const [name, make] of Object.entries(texts)) {
    const sizes = [await make(500_000), await make(5_000_000)];
    const times = [[], []];
    // The sizes take turns, so that a slow moment falls on both.
    for (let round = 0; round < 5; round++) {
      for (const [at, text] of sizes.entries()) {
        const startMs = performance.now();
        assert(splitMessage(text).length >= text.length / 2500);
        times[at].push(performance.now() - startMs);
      }
    }
    const [small, large] = times.map(median);
    if (large > 12 * small) process.exitCode = 1;
    rows.push([name, ...[small, large, large / small].map((value) => value.toFixed(1))]);
  }
  printTable(["splitMessage, ms", "500 kB", "5 MB", "Ratio"], rows);
}

/** Awaits an edit whenever `isDue`, and starts a new message at 2,000 characters. */
function discordJsLoop(isDue) {
  return async (fake, channelId, chunks) => {
    const rest = new REST({ api: `${fake.origin}/api` }).setToken("discord.js");
    const path = `/channels/${channelId}/messages`;
    let [text, shown, id, shownAtMs] = ["", "", "", -Infinity];
    async function show() {
      if (!text.trim() || text === shown) return;
      const options = { body: { content: (shown = text) } };
      ({ id } = await (id ? rest.patch(`${path}/${id}`, options) : rest.post(path, options)));
      shownAtMs = performance.now();
    }
    for await (const chunk of chunks) {
      if (text.length + chunk.length > 2000) {
        await show();
        [text, shown, id] = ["", "", ""];
      }
      text += chunk;
      if (isDue(performance.now() - shownAtMs)) await show();
    }
    await show();
  };
}

const streamTo = (targetOf) => async (fake, channelId, chunks) => {
  await using discord = createClient({ token: "routecord", baseUrl: fake.baseUrl });
  await streamMessage(discord, targetOf(fake, channelId), chunks);
};

const STREAMERS = {
  "streamMessage, channel": streamTo((_, channelId) => channelId),
  "streamMessage, interaction": streamTo((fake, channelId) => fake.createInteraction(channelId)),
  "discord.js, an edit for each chunk": discordJsLoop(() => true),
  "discord.js, an edit a second": discordJsLoop((sinceMs) => sinceMs >= 1000),
};

/** A model writes 100 chunks at its own pace, whether or not they are read. */
async function timeStream(streamer, text, overMs) {
  await using fake = await createFakeDiscord({ latency: { roundTripMs: 80, jitterMs: 15 } });
  const channelId = fake.id();
  const startMs = performance.now();
  async function* chunks() {
    for (let at = 0; at < 100; at++) {
      await sleep(Math.max(0, startMs + (overMs * at) / 99 - performance.now()));
      yield text.slice(at * 50, at * 50 + 50);
    }
  }
  await streamer(fake, channelId, chunks());
  const lateMs = performance.now() - startMs - overMs;
  const stored = fake.messages(channelId).map(({ content }) => content);
  assert.equal(stored.join("").replaceAll(" ", ""), text.replaceAll(" ", ""));
  return { lateMs, calls: fake.calls.length, rateLimited: fake.stats.rateLimited };
}

async function timeStreams() {
  const text = "The limiter sends each call as soon as Discord has room. "
    .repeat(99)
    .slice(0, 5000);
  // The source's end falls at different places between two edits.
  const paces = [2000, 5200, 8400, 11_600, 14_800];
  const rows = await Promise.all(
    Object.entries(STREAMERS).map(async ([name, streamer]) => {
      const runs = await Promise.all(paces.map((overMs) => timeStream(streamer, text, overMs)));
      const late = runs.map(({ lateMs }) => lateMs);
      const refused = runs.reduce((sum, run) => sum + run.rateLimited, 0);
      if (name.startsWith("stream") && (refused || Math.max(...late) > 1500)) process.exitCode = 1;
      const calls = median(runs.map((run) => run.calls));
      return [name, ...[median(late), Math.max(...late), calls, refused].map((n) => n.toFixed(0))];
    }),
  );
  printTable(["ms from the source's end", "Median", "Worst", "Calls", "429s"], rows);
}

if (parts.includes("split")) await timeSplits();
if (parts.includes("stream")) await timeStreams();
