import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Permission } from "routecord";
import { beforeAll, expect, inject, test } from "vitest";
import { createProject, type Project } from "../package/project.ts";
import { succeed } from "../run.ts";
import { startFake } from "./expectations.ts";
import { startWorker } from "./start-worker.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

let project: Project;
beforeAll(async () => {
  const { directory, tarball } = inject("packed");
  project = await createProject(directory, tarball);
  cpSync(here("permissions"), project.root, { recursive: true });
});

async function expectPermissions(fake, run: (given: string) => Promise<unknown>) {
  const guildId = fake.id();
  const overwrite = { id: guildId, type: 0, allow: "0", deny: String(Permission.SendMessages) };
  const { channels } = fake.addGuild({
    id: guildId,
    botPermissions: Permission.ViewChannel | Permission.SendMessages | Permission.EmbedLinks,
    roles: [{ name: "low" }, { name: "high", position: 9 }],
    channels: [{ name: "news", permission_overwrites: [overwrite] }],
  });
  const given = { baseUrl: fake.baseUrl, guildId, channelId: channels[0].id, botId: fake.botId };
  expect(await run(JSON.stringify(given))).toEqual({
    bits: String(Permission.ViewChannel),
    outranks: ["@everyone", "low"],
    needs: ["ViewChannel", "SendMessages"],
    denial: {
      missing: ["SendMessages"],
      message: "Send Messages is denied to @everyone in #news",
      known: true,
    },
  });
}

test.each([
  ["deno", (host: string) => ["--cached-only", "--no-prompt", `--allow-net=${host}`]],
  ["bun", () => ["--no-install"]],
])("%s computes permissions and explains a denial", async (name, flagsFor) => {
  const fake = await startFake({ permissions: true });
  const quiet = { HOME: project.root, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
  const options = { cwd: project.root, env: { ...project.options.env, ...quiet }, timeout: 60_000 };
  const command = ["run", ...flagsFor(new URL(fake.origin).host), "script.ts"];
  await expectPermissions(fake, async (given) =>
    JSON.parse(await succeed(here(`node_modules/.bin/${name}`), [...command, given], options)),
  );
});

test.each(["2024-01-01", "2026-12-01"])("so does workerd, as of %s", async (date) => {
  const fake = await startFake({ permissions: true });
  const worker = await startWorker(project, fake, date);
  await expectPermissions(fake, (given) => worker.get(`/?given=${encodeURIComponent(given)}`));
});
