import { copyFileSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createFakeDiscord } from "routecord/testing";
import { beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { run } from "../run.ts";
import { ROOT } from "../types/compile.ts";
import { createProject, type Project } from "./project.ts";

const { directory, tarball } = inject("packed");
const manual = readFileSync(join(ROOT, "docs/runtimes.md"), "utf8");
const recipes = manual.match(/^npx esbuild (.*\\\n)*.*/gm) ?? [];

let project: Project;
beforeAll(async () => {
  project = await createProject(directory, tarball);
  // Its dependencies may use require, and must get the same copy.
  project.write("library.cjs", 'module.exports = require("routecord").createClient;');
  project.write(
    "bot.js",
    `import { createClient } from "routecord";
     import { redisStore } from "routecord/redis";
     import required from "./library.cjs";
     createClient({ token: "t", baseUrl: process.argv[2] })
       .messages.create("1", { content: "hi" })
       .then(({ content }) => console.log(content, typeof redisStore, required === createClient));`,
  );
});

test("the manual has a recipe for each module format", () => {
  expect(recipes.map((recipe) => /--format=(\w+)/.exec(recipe)?.[1])).toEqual(["cjs", "esm"]);
});

test.each(recipes)("a bundle runs with no node_modules: %s", async (recipe) => {
  const esbuild = JSON.stringify(join(ROOT, "node_modules/.bin/esbuild"));
  const command = `${recipe.replace("npx esbuild", esbuild)} --log-level=warning`;
  expect(await run("sh", ["-c", command], project.options)).toMatchObject({
    status: 0,
    stderr: "",
  });
  const bundle = /--outfile=(\S+)/.exec(recipe)![1]!;
  const elsewhere = join(mkdtempSync(join(directory, "deployed-")), bundle);
  copyFileSync(project.path(bundle), elsewhere);

  const fake = await createFakeDiscord();
  onTestFinished(() => fake.close());
  expect(await project.node(elsewhere, fake.baseUrl)).toBe("hi function true\n");
});
