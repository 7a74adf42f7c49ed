import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { splitMessage } from "routecord/messages";
import { beforeAll, expect, inject, test } from "vitest";
import { publicKey, signed } from "../interactions/signing.ts";
import { createProject, type Project } from "../package/project.ts";
import { succeed } from "../run.ts";
import { startFake } from "./expectations.ts";
import { startWorker } from "./start-worker.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

// The first cut falls among the emoji, so each runtime's own Unicode rules have to find it.
const TEXT = `${"a".repeat(1950)}${"👩‍👩‍👧‍👦🇯🇵".repeat(9)}\n\n\`\`\`js\n${"f();\n".repeat(450)}\`\`\``;

let project: Project;
beforeAll(async () => {
  const { directory, tarball } = inject("packed");
  project = await createProject(directory, tarball);
  cpSync(here("jobs"), project.root, { recursive: true });
});

async function expectJobs(fake, run: (given: string) => Promise<unknown>) {
  fake.setLimit("messages.update", { model: "token_bucket", limit: 2, perMs: 400 });
  const { body, headers } = signed('{"type":1,"event":{"type":"ENTITLEMENT_CREATE"}}');
  const channelId = fake.id();
  const given = {
    baseUrl: fake.baseUrl,
    channelId,
    // Not one that the fake made, whose 3 s a slow start would use up.
    interaction: { id: fake.id(), token: btoa("interaction:abc"), applicationId: fake.botId },
    text: TEXT,
    lambda: { headers, body: btoa(body), isBase64Encoded: true },
    publicKey,
  };
  const parts = splitMessage(TEXT);
  expect(await run(JSON.stringify(given))).toEqual({
    split: parts,
    streamed: parts,
    answered: parts,
    stopped: "TimeoutError",
    purged: parts.length,
    added: [["ping"], []],
    options: {},
    event: "ENTITLEMENT_CREATE",
  });
  expect(fake.messages(channelId)).toEqual([]);
  expect(fake.callsTo("channels.triggerTyping")).not.toEqual([]);
  expect(fake.stats.rateLimited).toBe(0);
}

test.each([
  ["deno", (host: string) => ["run", "--cached-only", "--no-prompt", `--allow-net=${host}`]],
  ["bun", () => ["run", "--no-install"]],
])("%s splits, streams, purges, syncs and verifies, and exits by itself", async (name, flags) => {
  const fake = await startFake();
  const env = { HOME: project.root, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
  const options = { cwd: project.root, env: { ...project.options.env, ...env }, timeout: 60_000 };
  await expectJobs(fake, async (given) => {
    const args = [...flags(new URL(fake.origin).host), "script.ts", given];
    return JSON.parse(await succeed(here(`node_modules/.bin/${name}`), args, options));
  });
});

test.each(["2024-01-01", "2026-12-01"])("so does workerd, as of %s", async (date) => {
  const fake = await startFake();
  const worker = await startWorker(project, fake, date);
  await expectJobs(fake, (given) => worker.get(`/?given=${encodeURIComponent(given)}`));
  expect(worker.log()).toBe("");
});
