import { createFakeDiscord } from "routecord/testing";
import { beforeAll, expect, inject, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { createProject, type Project } from "./project.ts";

const { directory, tarball } = inject("packed");

let project: Project;
beforeAll(async () => {
  const peers = (["discord.js", "@discordjs/rest"] as const).map(
    (name) => `${name}@${manifest.devDependencies[name]}`,
  );
  project = await createProject(directory, tarball, ...peers);
});

/** `import` gives @discordjs/rest error classes of its own, apart from those that `require` gives. */
const BOTS = {
  "discord.js": "new library.Client({ intents: [], rest: { api } })",
  "@discordjs/rest": "new library.REST({ api })",
};

const program = (load: string, name: keyof typeof BOTS) => `
  (async () => {
    const library = await ${load}("${name}");
    const { attach } = await ${load}("routecord/discord.js");
    const api = process.argv[2];
    const bot = ${BOTS[name]};
    const seen = [];
    const discord = attach(bot, { middleware: [(call, next) => (seen.push(call.route.path), next())] });
    const rest = (bot.rest ?? bot).setToken("t");

    await rest.post("/channels/1/messages", { body: { content: "theirs" } });
    const typed = discord.messages.create("1", { content: "typed" });
    await Promise.all([typed, rest.post("/channels/1/messages", { body: { content: "last" } })]);
    const error = await rest.delete("/guilds/2/members/3").catch((thrown) => thrown);
    console.log(JSON.stringify({ seen, theirClass: error instanceof library.DiscordAPIError, code: error.code }));
  })();`;

test.each([
  ["require", "discord.js", "bot.cjs"],
  ["import", "discord.js", "bot.mjs"],
  ["require", "@discordjs/rest", "bot.cjs"],
  ["import", "@discordjs/rest", "bot.mjs"],
] as const)("with %s, attach takes over %s and throws its errors", async (load, name, file) => {
  const fake = await createFakeDiscord();
  onTestFinished(() => fake.close());
  fake.setLimit("messages.create", { model: "fixed_window", limit: 1, perMs: 200 });
  fake.fail("members.kick", { status: 403, code: 50013, message: "Missing Permissions" });
  project.write(file, program(load, name));

  const post = "/channels/{channel_id}/messages";
  expect(JSON.parse(await project.node(file, `${fake.origin}/api`))).toEqual({
    seen: [post, post, post, "/guilds/{guild_id}/members/{user_id}"],
    theirClass: true,
    code: 50013,
  });
  expect(fake.messages("1").map(({ content }) => content)).toEqual(["theirs", "typed", "last"]);
  expect(fake.stats.rateLimited).toBe(0);
});
