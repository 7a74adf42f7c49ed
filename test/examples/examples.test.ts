import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createClient, ErrorCode } from "routecord";
import { createFakeDiscord, type FakeDiscord } from "routecord/testing";
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { hasRedis, startRedis } from "../redis/redis-server.ts";
import { run, succeed } from "../run.ts";
import { ROOT } from "../types/compile.ts";

let fake: FakeDiscord;
beforeEach(async () => void (fake = await createFakeDiscord()));
afterEach(() => fake.close());

/** The arguments that start an example against the fake, and nothing else. */
function example(name: string, args: string[], env: Record<string, string> = {}) {
  const urls = [fake.baseUrl, env.REDIS_URL].filter((url) => url !== undefined);
  const options = {
    cwd: ROOT,
    timeout: 25_000,
    env: {
      DISCORD_TOKEN: "test",
      DISCORD_BASE_URL: fake.baseUrl,
      ALLOWED_PORTS: urls.map((url) => new URL(url).port).join(),
      ...env,
    },
  };
  const preload = ["--conditions=routecord-source", "--import", "./test/own-sockets-only.ts"];
  return [process.execPath, [...preload, `examples/${name}.ts`, ...args], options] as [
    string,
    string[],
    typeof options,
  ];
}

test("the demo posts in order, with no 429", async () => {
  const printed = await succeed(...example("demo", []));
  expect(printed).toMatch(/Tip 1 \| Tip 2 \| Tip 3 \| Tip 4 \| Tip 5 \| Tip 6/);
  expect(printed).toMatch(/429s: 0\n$/);
});

test("the exporter saves every message and file once, over two runs", async () => {
  const parent = mkdtempSync(join(tmpdir(), "routecord-export-"));
  onTestFinished(() => rmSync(parent, { recursive: true }));
  const channelId = fake.id();
  const path = (file = "") => join(parent, channelId, file);
  const exportChannel = () => succeed(...example("export-channel", [channelId, parent]));

  for (let n = 0; n < 250; n++) fake.addMessage(channelId, { content: `no. ${n}\n` });
  expect(await exportChannel()).toContain("Saved 250 new");

  const { messages } = createClient({ token: "test", baseUrl: fake.baseUrl });
  const { attachments } = await messages.create(channelId, {
    files: [{ name: "my notes.txt", data: "kept" }],
  });
  expect(await exportChannel()).toContain("Saved 1 new");

  const lines = readFileSync(path("messages.jsonl"), "utf8").trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toEqual(fake.messages(channelId));
  const file = `${attachments[0]!.id}-my_notes.txt`;
  expect(readdirSync(path()).toSorted()).toEqual([file, "messages.jsonl"]);
  expect(readFileSync(path(file), "utf8")).toBe("kept");
});

describe.skipIf(!hasRedis)("the bulk role job", () => {
  async function startJob(members: number) {
    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    const userIds = Array.from({ length: members }, () => fake.id());
    // Every tenth member has the role already.
    fake.on("members.list", () =>
      userIds.map((id, position) => ({ user: { id }, roles: position % 10 ? [] : ["9"] })),
    );
    return {
      lacking: userIds.filter((_, position) => position % 10),
      job: () => run(...example("bulk-role", ["7", "9", "3"], { REDIS_URL: redis.url })),
    };
  }

  test("reaches each member once from three processes, with no 429", async () => {
    const { lacking, job } = await startJob(50);
    fake.setLimit("members.addRole", { model: "fixed_window", limit: 10, perMs: 500 });
    fake.fail("members.addRole", { status: 404, code: ErrorCode.UnknownMember }, { times: 1 });

    const { status, stdout } = await job();

    expect(status).toBe(0);
    expect(stdout.match(/\d+ added.*/g)?.toSorted()).toEqual([
      "14 added, 1 had left",
      "15 added, 0 had left",
      "15 added, 0 had left",
    ]);
    const reached = fake.callsTo("members.addRole").map(({ params }) => params.user_id);
    expect(reached.toSorted()).toEqual(lacking);
    expect(fake.stats.rateLimited).toBe(0);
  });

  test("stops early, and fails, without the permission", async () => {
    const { job } = await startJob(500);
    fake.fail("members.addRole", { status: 403, code: 50013, message: "Missing Permissions" });
    const stderr = expect.stringContaining("Missing Permissions");
    expect(await job()).toMatchObject({ status: 1, stderr });
    expect(fake.callsTo("members.addRole").length).toBeLessThanOrEqual(30);
  });
});
