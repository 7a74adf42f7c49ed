// Times discord.js's log-in to the fake, its fetch of every member, and one turn of a test.
// Usage: node -C routecord-source test/bench/gateway.ts
import { once } from "node:events";
import { Client } from "discord.js";
import { attach } from "../../src/discord-js/index.ts";
import { createFakeDiscord } from "../../src/testing/index.ts";
import { median, printTable } from "./harness/report.ts";

const LOGIN_TARGET_MS = 100;
/** The most that a member may cost in the largest guild, as a multiple of the one before. */
const GROWTH_TARGET = 1.5;
const SIZES = [10, 1000, 10_000, 100_000];
const ROUNDS = 3;

async function timed(run: () => unknown): Promise<number> {
  const startMs = performance.now();
  await run();
  return performance.now() - startMs;
}

/** Milliseconds to log in, to fetch the members, and from a user's message to an idle bot. */
async function measure(size: number, attached: boolean, rounds: number): Promise<number[]> {
  await using fake = await createFakeDiscord({ limits: false });
  const { id, channels } = fake.addGuild({ members: size, channels: [{ name: "general" }] });
  const user = fake.interact("gateway", { channelId: channels[0]!.id });
  const runs: number[][] = [];
  while (runs.length < rounds) {
    const client = new Client({
      intents: ["Guilds", "GuildMembers", "GuildPresences", "GuildMessages"],
      rest: { api: `${fake.origin}/api` },
    });
    if (attached) attach(client.rest);
    client.on("messageCreate", (message) => void (message.author.bot ? 0 : message.reply("pong")));
    runs.push([
      await timed(() => Promise.all([once(client, "clientReady"), client.login("bench")])),
      await timed(() => client.guilds.cache.get(id)!.members.fetch()),
      await timed(() => user.say("ping").then(() => fake.idle())),
    ]);
    if (client.guilds.cache.get(id)!.members.cache.size <= size)
      throw new Error("Members are missing");
    await client.destroy();
  }
  return runs[0]!.map((_, column) => median(runs.map((run) => run[column]!)));
}

const results = new Map([["10, first in the process", await measure(10, false, 1)]]);
results.set("10, attached", await measure(10, true, ROUNDS));
for (const size of SIZES) results.set(String(size), await measure(size, false, ROUNDS));
printTable(
  ["Members", "Log-in to ready, ms", "Fetch of all, ms", "A reply and idle(), ms"],
  [...results].map(([name, times]) => [name, ...times.map((ms) => ms.toFixed(0))]),
);

const [before, largest] = SIZES.slice(-2).map((size) => {
  const [loginMs, fetchMs] = results.get(String(size))!;
  return (loginMs! + fetchMs!) / size;
});
const isSlow = results.get("10")![0]! > LOGIN_TARGET_MS;
process.exitCode = Number(isSlow || largest! / before! > GROWTH_TARGET);
