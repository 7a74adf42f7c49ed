// Times the fake's start, and calls on it with few and with many members stored.
// Usage: node -C routecord-source test/bench/fake.ts [--no-build]
import { execFileSync } from "node:child_process";
import { createClient } from "../../src/index.ts";
import { createFakeDiscord } from "../../src/testing/index.ts";
import { buildPackage } from "./harness/processes.ts";
import { median, printTable } from "./harness/report.ts";

const START_TARGET_MS = 150;
/** The most that a call may cost on the large guild, as a multiple of the small one. */
const COST_TARGET = 1.5;
const SIZES = [100, 100_000];
const ROUNDS = 7;
const CALLS = 100;

const START = `
  const startMs = performance.now();
  const fake = await (await import("routecord/testing")).createFakeDiscord();
  console.log(performance.now() - startMs);
  await fake.close();`;

if (!process.argv.includes("--no-build")) buildPackage();
const cwd = new URL("../..", import.meta.url);
const startMs = median(
  Array.from({ length: ROUNDS }, () =>
    Number(
      execFileSync(process.execPath, ["--input-type=module", "-e", START], {
        cwd,
        encoding: "utf8",
      }),
    ),
  ),
);
console.log(`Import and start, in a new process: ${startMs.toFixed(0)} ms\n`);

async function prepare(size: number) {
  const fake = await createFakeDiscord({ limits: false, record: false });
  const bot = createClient({ token: "bench", baseUrl: fake.baseUrl });
  const role = fake.id();
  const seedMs = performance.now();
  const { id, members } = fake.addGuild({
    members: Array.from({ length: size }, () => ({ roles: [role] })),
  });
  console.log(`Seeding ${size} members: ${(performance.now() - seedMs).toFixed(0)} ms`);
  // Spread over the first half of the guild, so that a page after any of them is full.
  const user = (n: number) => members[(n * 7919) % (size / 2)]!.user;
  const calls: Record<string, (n: number) => Promise<unknown>> = {
    "read a member": (n) => bot.members.get(id, user(n).id),
    "change a nickname": (n) => bot.members.update(id, user(n).id, { nick: `n${n}` }),
    "add a role": (n) => bot.members.addRole(id, user(n).id, role),
    "list 50 members": (n) => bot.members.list(id, { after: user(n).id, limit: 50 }),
    "search by name": (n) => bot.members.search(id, { query: user(n).username }),
    "count each role's members": () => bot.roles.getMemberCounts(id),
    "kick and add back": async (n) => {
      await bot.members.kick(id, user(n).id);
      await bot.members.add(id, user(n).id, { access_token: "t", roles: [role] });
    },
    "create and delete a role": async () => bot.roles.delete(id, (await bot.roles.create(id)).id),
  };
  return { fake, bot, calls };
}

const guilds = [await prepare(SIZES[0]!), await prepare(SIZES[1]!)];
const rows: string[][] = [];
let missed = startMs > START_TARGET_MS;
for (const name of Object.keys(guilds[0]!.calls)) {
  const times = guilds.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, { calls }] of guilds.entries()) {
      const beganMs = performance.now();
      for (let n = 0; n < CALLS; n++) await calls[name]!(round * CALLS + n);
      times[at]!.push(((performance.now() - beganMs) * 1000) / CALLS);
    }
  }
  const [small, large] = times.map(median) as [number, number];
  missed ||= large / small > COST_TARGET;
  rows.push([name, small.toFixed(0), large.toFixed(0), (large / small).toFixed(2)]);
}
console.log();
printTable(["µs, client included", ...SIZES.map((size) => `${size} members`), "ratio"], rows);
for (const { fake, bot } of guilds) await Promise.all([bot.close(), fake.close()]);
process.exitCode = Number(missed);
