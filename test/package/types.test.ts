import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { run } from "../run.ts";
import { ROOT } from "../types/compile.ts";
import { createProject, type Project } from "./project.ts";

const { directory, tarball } = inject("packed");

const ANYWHERE = `
  import { ChannelTypes, createClient, type MessageResponse } from "routecord";
  import { match } from "routecord/routes";
  export { verifyInteraction } from "routecord/interactions";
  import { createLimiter } from "routecord/limiter";
  export async function main(): Promise<MessageResponse> {
    await using discord = createClient({ token: "t", fetch });
    const channel = await discord.channels.create("1", { name: "a", type: ChannelTypes.GuildText });
    const guild = await discord.guilds.get("1", { signal: AbortSignal.timeout(1) });
    // @ts-expect-error
    await discord.channels.get(guild.id);
    console.log(match("GET", "/gateway")?.path, createLimiter());
    await discord.pins.list(channel.id, { before: new Date() });
    const stream = { name: "b.txt", data: new Blob(["b"]).stream() };
    return discord.messages.create(channel.id, { files: [new File(["a"], "a.txt"), stream] });
  }`;

const ON_NODE = `${ANYWHERE}
  export * as discordJs from "routecord/discord.js";
  export * as probe from "routecord/probe";
  export * as redis from "routecord/redis";
  export * as runtime from "routecord/runtime";
  export * as testing from "routecord/testing";`;

const node = { types: ["node"], module: "nodenext" };
const bundler = { module: "esnext", moduleResolution: "bundler" };
const workers = { ...bundler, types: ["@cloudflare/workers-types"] };

let project: Project;
beforeAll(async () => {
  const types = ["@types/node@26", "@cloudflare/workers-types@5.20270101.1"];
  project = await createProject(directory, tarball, "typescript@5.9.3", "discord.js@14", ...types);
});

const tscOf = (root: string) => join(root, "node_modules/typescript/bin/tsc");

function tsc(root: string, file: string, program: string, options: object) {
  project.write(file, program);
  const shared = { strict: true, noEmit: true, target: "es2022", lib: ["es2022"] };
  const compilerOptions = { ...shared, skipLibCheck: false, ...options };
  project.write("tsconfig.json", { compilerOptions, files: [file] });
  const args = [tscOf(root), "--pretty", "false", "--listFiles"];
  return run(process.execPath, args, project.options);
}

async function check(...args: Parameters<typeof tsc>) {
  const { status, stdout } = await tsc(...args);
  expect(stdout.match(/^.*error TS.*$/gm)).toBeNull();
  expect(status).toBe(0);
  return stdout;
}

// None of the optional peers is installed.
describe.each(["5.9", "7"])("TypeScript %s, without skipLibCheck, compiles", (version) => {
  const root = () => (version === "7" ? ROOT : project.root);

  test("an ES module on Node", () => check(root(), "main.mts", ON_NODE, node));

  test("a CommonJS module on Node", () => check(root(), "main.cts", ON_NODE, node));

  test("a Worker, with no types of Node", async () => {
    expect(await check(root(), "worker.ts", ANYWHERE, workers)).not.toContain("@types/node");
  });

  test("a program with only the web's types", async () => {
    const web = { ...bundler, types: [], lib: ["es2022", "dom"] };
    expect(await check(root(), "web.ts", ANYWHERE, web)).not.toContain("@types/node");
  });
});

test('TypeScript 5.9 compiles with "module": "commonjs", which ignores exports', () =>
  check(project.root, "old.ts", ON_NODE, { ...node, module: "commonjs" }));

// These lean most on inference, which differs between compilers.
test("TypeScript 5.9 takes and refuses the same bodies as 7", async () => {
  cpSync(join(ROOT, "test/types/programs"), project.path("programs"), { recursive: true });
  const names = ["bot", "builders", "calls", "results", "variants"];
  const program = names.map((name) => `import "./programs/${name}.ts";`).join("\n");
  const options = { ...node, allowImportingTsExtensions: true, skipLibCheck: true };
  await check(project.root, "all.mts", program, options);
});

describe.each(["5.9", "7"])("TypeScript %s's error for a mistake", (version) => {
  const program = readFileSync(new URL("mistakes/mistakes.ts", import.meta.url), "utf8");
  const titlesIn = (lines: string[]) => lines.filter((line) => line.startsWith("// "));
  let errors: { title: string; message: string }[];

  beforeAll(async () => {
    const options = { ...node, exactOptionalPropertyTypes: true, skipLibCheck: true };
    const root = version === "7" ? ROOT : project.root;
    const { stdout } = await tsc(root, "mistakes.mts", program, options);
    errors = [...stdout.matchAll(/^mistakes\.mts\((\d+),\d+\): (.*(?:\n .*)*)/gm)].map(
      ([, line, message]) => ({
        title: titlesIn(program.split("\n").slice(0, Number(line))).at(-1)!,
        message: message!,
      }),
    );
  });

  test("is the only one", () => {
    expect(errors.map(({ title }) => title)).toEqual(titlesIn(program.split("\n")));
  });

  test("is under 1,200 characters, and speaks of neither overloads nor adding undefined", () => {
    const isPoor = ({ message }) => message.length >= 1200 || /overload|adding/i.test(message);
    expect(errors.filter(isPoor)).toEqual([]);
  });

  test("is as it was", async () => {
    const text = errors.map(({ title, message }) => `${title}\n${message}\n`).join("\n");
    await expect(text).toMatchFileSnapshot(`mistakes/typescript-${version}.txt`);
  });

  test("is as the manual quotes it", () => {
    const page = readFileSync(join(ROOT, "docs/types.md"), "utf8");
    const quoted = page.match(/(?<=`)"body.*?"(?=`)/g);
    const said = errors.map(({ message }) => message).join("\n");
    expect(quoted!.filter((text) => !said.includes(text))).toEqual([]);
  });
});
