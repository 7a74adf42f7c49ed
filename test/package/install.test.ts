import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, inject, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { linksOf, pages } from "../docs/pages.ts";
import { run, succeed } from "../run.ts";
import { ROOT } from "../types/compile.ts";
import { createProject, type Project, QUIET } from "./project.ts";

const { directory, repository, tarball, files } = inject("packed");

const ENTRY_POINTS = Object.keys(manifest.exports)
  .filter((entry) => !entry.endsWith(".json"))
  .map((entry) => posix.join("routecord", entry));

const program = (load: string) => `
  const load = (name) => ${load}(name);
  (async () => {
    for (const name of ${JSON.stringify(ENTRY_POINTS)}) await load(name);
    const fake = await (await load("routecord/testing")).createFakeDiscord();
    const discord = (await load("routecord")).createClient({ token: "t", baseUrl: fake.baseUrl });
    const message = await discord.messages.create("1", { content: "hi", files: [new File(["a"], "a.txt")] });
    console.log(message.content, message.attachments[0].filename);
    await fake.close();
  })();`;

/** Prints each export that has more than one copy, among all entry points and both loaders. */
const COPIES = `
  (async () => {
    const first = new Map();
    const copies = [];
    for (const entry of ${JSON.stringify(ENTRY_POINTS)}) {
      for (const [name, value] of [await import(entry), require(entry)].flatMap(Object.entries)) {
        if (!first.has(name)) first.set(name, value);
        if (first.get(name) !== value) copies.push(entry + " " + name);
      }
    }
    console.log(JSON.stringify(copies));
  })();`;

/** The arguments of each of the README's first commands, with our repository as the checkout. */
const FROM_GIT = /```sh\n([^]*?)\n```/
  .exec(readFileSync(join(ROOT, "README.md"), "utf8"))![1]!
  .replace("file:///path/to/routecord", pathToFileURL(repository).href)
  .split("\n")
  .map((line) => line.replace(/ +#.*/, "").split(" ").slice(1));

describe.each([
  ["the tarball", 11, [["install", tarball]]],
  ["the tarball", 12, [["install", tarball]]],
  ["a git URL", 11, FROM_GIT],
  ["a git URL", 12, FROM_GIT],
])("installed from %s by npm %i", (_, version, commands) => {
  let project: Project;
  beforeAll(async () => {
    const npm = (await createProject(directory, `npm@${version}`)).path("node_modules/.bin/npm");
    project = await createProject(directory);
    for (const args of commands) await succeed(npm, [...args, ...QUIET], { cwd: project.root });
  }, 300_000);

  test.each([
    ["import", "main.mjs"],
    ["require", "main.cjs"],
  ])("%s loads every entry point, and makes a call", async (load, file) => {
    project.write(file, program(load));
    expect(await project.node(file)).toBe("hi a.txt\n");
  });

  test("import and require share one copy, and so one limiter", async () => {
    project.write("copies.cjs", COPIES);
    expect(JSON.parse(await project.node("copies.cjs"))).toEqual([]);
  });

  test("require works on a Node that cannot require ES modules", async () => {
    project.write("main.cjs", program("require"));
    expect(await project.node("--no-experimental-require-module", "main.cjs")).toBe("hi a.txt\n");
  });

  test("the command runs", async () => {
    expect((await project.routecord("--version")).stdout).toBe(`${manifest.version}\n`);
  });

  test("no optional peer comes with it", () => {
    const peers = Object.keys(manifest.peerDependencies);
    expect(peers.filter((name) => existsSync(project.path(`node_modules/${name}`)))).toEqual([]);
  });
});

describe("the tarball", () => {
  const tool = (name: string, ...args: string[]) =>
    run(join(ROOT, "node_modules/.bin", name), args);

  test("holds no test, no leftover and nothing of refresh", () => {
    expect(files).toContain("LICENSE");
    expect(files.filter((file) => /^test\/|stale\.js|\/refresh\//.test(file))).toEqual([]);
  });

  test("holds every file that its pages link to", () => {
    const linked = files.filter((file) => pages.has(file)).flatMap(linksOf);
    const isHeld = (path) => files.some((file) => file === path || file.startsWith(`${path}/`));
    expect(linked).not.toEqual([]);
    expect(linked.filter(({ file }) => !isHeld(file))).toEqual([]);
  });

  test("holds the source of every declaration, for go-to-definition", () => {
    const declarations = files.filter((file) => /^dist\/.*\.d\.ts$/.test(file));
    const sources = declarations.map((file) => {
      const map = JSON.parse(readFileSync(join(repository, `${file}.map`), "utf8"));
      return posix.join(posix.dirname(file), map.sources[0]);
    });
    expect(sources).toContain("generated/index.ts");
    const needed = [...sources, ...declarations.map((file) => `${file}.map`)];
    expect(needed.filter((file) => !files.includes(file))).toEqual([]);
  });

  test("passes publint", async () => {
    expect(await tool("publint", "run", tarball, "--strict")).toMatchObject({ status: 0 });
  });

  test("passes attw", async () => {
    expect(await tool("attw", tarball, "--no-definitely-typed")).toMatchObject({ status: 0 });
  });
});
