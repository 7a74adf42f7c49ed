import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { createFakeDiscord } from "routecord/testing";
import { expect, onTestFinished, test } from "vitest";
import { reply, tooMany } from "../client/scripted-server.ts";
import { hasRedis, startRedis } from "../redis/redis-server.ts";
import { succeed } from "../run.ts";
import { seedGuild, serve } from "./compare.ts";

const program = (name) => fileURLToPath(new URL(`programs/${name}.ts`, import.meta.url));
const allowing = (...urls) => ({
  env: { ...process.env, ALLOWED_PORTS: urls.map((url) => new URL(url).port).join() },
});

test.runIf(hasRedis).each([
  ["with redisStore draw no 429", true],
  ["without it do", false],
])("two processes on one token %s", { timeout: 90_000 }, async (_, isShared) => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const fake = await createFakeDiscord({ latency: { roundTripMs: 20, jitterMs: 3 } });
  onTestFinished(() => fake.close());
  fake.setLimit("members.addRole", { model: "fixed_window", limit: 10, perMs: 1000 });
  const guild = seedGuild(fake, { members: 40, roles: 1, channels: 120 });

  // Each waits here, so that they start together however long they took to load.
  const waiting = [];
  const gate = await serve([
    (response) => waiting.push(response) === 2 && waiting.forEach((each) => each.end()),
  ]);
  const shards = [0, 1].map((shard) => {
    const own = (_, at) => at % 2 === shard;
    const job = {
      api: `${fake.origin}/api`,
      gate: gate.origin,
      redisUrl: isShared && redis.url,
      guildId: guild.id,
      roleId: guild.roleIds[0],
      memberIds: guild.memberIds.filter(own),
      channelIds: guild.channelIds.filter(own),
    };
    const args = ["--conditions=routecord-source", program("shard"), JSON.stringify(job)];
    return succeed(process.execPath, args, allowing(fake.origin, gate.origin, redis.url));
  });
  await Promise.all(shards);

  const refused = fake.calls.filter(({ status }) => status === 429);
  expect(fake.calls.filter(({ status }) => status < 300)).toHaveLength(160);
  expect(refused.length === 0).toBe(isShared);
});

test("a bot that is bundled and minified, with no packages beside it, gets its own errors", async () => {
  const folder = await mkdtemp(join(tmpdir(), "routecord-bot-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const outfile = join(folder, "bot.cjs");
  const settings = { bundle: true, minify: true, platform: "node", logLevel: "error" } as const;
  await build({ ...settings, entryPoints: [program("errors")], outfile });
  const { hosts } = await serve([reply(404, {}), reply(502), tooMany(1)]);
  const printed = await succeed(process.execPath, [outfile, hosts.api], allowing(hosts.api));
  expect(printed).toBe("true\ntrue\ntrue\n0\n");
});
