import { expect, inject, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { run } from "../run.ts";
import { createProject } from "./project.ts";

const { directory, tarball } = inject("packed");
const { vitest, "discord.js": discordJs } = manifest.devDependencies;

/** It never destroys its client, so only `fake.close()` can let the process end. */
const BOT_TEST = `
  test("a bot that is left logged in", async () => {
    const fake = await createFakeDiscord({ limits: false });
    const { channels } = fake.addGuild({ channels: [{ name: "general" }] });
    const client = new Client({ intents: ["Guilds", "GuildMessages"], rest: { api: fake.origin + "/api" } });
    client.on("messageCreate", (message) => message.content.endsWith("ping") && message.channel.send("pong"));
    await client.login("test");

    await fake.interact("gateway", { channelId: channels[0].id }).say("<@" + fake.botId + "> ping");
    await fake.idle({ quietMs: 300 });
    assert.equal(fake.messages(channels[0].id).at(-1).content, "pong");
    await fake.close();
  });`;

const IMPORTS = `
  import assert from "node:assert/strict";
  import { Client } from "discord.js";
  import { createFakeDiscord } from "routecord/testing";`;
const REQUIRES = IMPORTS.replace(/import (.+) from (".+")/g, "const $1 = require($2)");

test("a discord.js bot's test passes under each runner, and its process ends", async () => {
  const packages = [`discord.js@${discordJs}`, `vitest@${vitest}`, "jest@30"];
  const project = await createProject(directory, tarball, ...packages);
  project.write("package.json", { private: true });
  project.write("jest.test.js", REQUIRES + BOT_TEST);
  project.write("node.test.mjs", `import { test } from "node:test";${IMPORTS}${BOT_TEST}`);
  project.write("vitest.test.mjs", `import { test } from "vitest";${IMPORTS}${BOT_TEST}`);

  for (const [file, ...args] of [
    [process.execPath, "--test", "node.test.mjs"],
    [project.path("node_modules/.bin/jest"), "--runInBand", "--runTestsByPath", "jest.test.js"],
    [project.path("node_modules/.bin/vitest"), "run", "vitest.test.mjs"],
  ]) {
    // A process that does not end is killed, and then has no status of 0.
    const { status, stdout, stderr } = await run(file, args, project.options);
    expect(status, stdout + stderr).toBe(0);
    expect(stdout + stderr).toMatch(/pass 1|1 passed/);
    expect(stdout + stderr).not.toMatch(/did not exit|timed out/);
  }
});
