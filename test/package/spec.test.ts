import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, inject, test } from "vitest";
import { compile, ROOT } from "../types/compile.ts";
import { createProject, type Project } from "./project.ts";

const { directory, tarball } = inject("packed");
const SPEC = join(ROOT, "../shared/data/openapi.json");

const [, manual = ""] = readFileSync(join(ROOT, "docs/calls-and-ids.md"), "utf8").split(
  "## Adding a route",
);
const block = (language: string) =>
  new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``).exec(manual)![1]!;
const FRAGMENT = block("json");

const PROGRAM = `
  import { once } from "node:events";
  import { createServer } from "node:http";
  import type { AddressInfo } from "node:net";
  import { json } from "node:stream/consumers";
  import { createClient, GizmoId, GuildId } from "./discord/index.js";

  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const content = JSON.stringify([method, url, headers.authorization, await json(request)]);
    response.setHeader("content-type", "application/json").end(JSON.stringify({ content }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const baseUrl = \`http://127.0.0.1:\${(server.address() as AddressInfo).port}/api/v10\`;
  const discord = createClient({ token: "t", baseUrl });
  const { setGizmo } = discord.guilds;

  const message = await setGizmo(GuildId("1"), GizmoId("2"), { channel_id: "3" });
  console.log(setGizmo.route.major, message.content);
  await discord.close();
  server.close();

  export const mistakes = () => [
    // @ts-expect-error
    setGizmo(GizmoId("2"), GuildId("1"), { channel_id: "3" }),
    // @ts-expect-error
    setGizmo("1", "2", { channel_id: message.id }),
    // @ts-expect-error
    setGizmo("1", "2", {}),
    // @ts-expect-error
    message.gizmo,
  ];`;

let project: Project;
beforeAll(async () => {
  project = await createProject(directory, tarball, "ts-morph@29", "prettier@3", "@types/node@26");
  project.write("gizmos.json", FRAGMENT);
});

function filesIn(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => /\.\w+$/.test(name));
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

const generate = (out: string, ...args: string[]) =>
  project.routecord("generate", "--out", out, ...args);

test("the manual's fragment gives a typed function that is sent with the bot's token", async () => {
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: ["node"] };
  project.write("tsconfig.json", { compilerOptions, files: ["src/main.ts"] });
  expect(await generate("src/discord", "--spec", "gizmos.json")).toEqual({
    status: 0,
    stdout: expect.stringContaining(`${block("text")}\nWrote `),
    stderr: "",
  });
  project.write("src/main.ts", PROGRAM);
  expect(await compile(project.root)).toBe("");

  const { buildSync } = await import("esbuild");
  const options = { bundle: true, format: "esm", packages: "external" } as const;
  buildSync({
    ...options,
    entryPoints: [project.path("src/main.ts")],
    outfile: project.path("main.js"),
  });
  expect((await project.node("main.js")).trim()).toBe(
    'guild_id ["PUT","/api/v10/guilds/1/gizmos/2","Bot t",{"channel_id":"3"}]',
  );
});

test("a bad file gets one message with its place, and the old output stays whole", async () => {
  await generate("kept", "--spec", "gizmos.json");
  const before = filesIn(project.path("kept"));
  const named = '"put": { "x-routecord-function": "messages.create",';
  for (const [text, message] of [
    ['{ "name": "my-bot" }', "bad.json: not an OpenAPI document"],
    [
      FRAGMENT.replace("MessageResponse", "Mesage"),
      '/put/responses/200/content/application~1json/schema: the reference "#/components/schemas/Mesage"',
    ],
    [FRAGMENT.replace('"put": {', named), "/put: another function is called messages.create"],
  ] as const) {
    project.write("bad.json", text);
    const { status, stdout, stderr } = await generate("kept", "--spec", "bad.json");
    expect([status, stdout, stderr.trim().split("\n")]).toEqual([
      1,
      "",
      [expect.stringContaining(message)],
    ]);
  }
  expect(filesIn(project.path("kept"))).toEqual(before);
});

test("--check sees a changed fragment", async () => {
  await generate("checked", "--spec", "gizmos.json");
  expect((await generate("checked", "--spec", "gizmos.json", "--check")).status).toBe(0);
  project.write("changed.json", FRAGMENT.replace("MessageResponse", "UserResponse"));
  expect((await generate("checked", "--spec", "changed.json", "--check")).status).toBe(1);
});

test("every run says how many functions a partial --schemas file leaves untyped", async () => {
  project.write("few.json", { version: 1, operations: {}, types: {}, constants: {} });
  const { length } = JSON.parse(readFileSync(join(ROOT, "routes/index.json"), "utf8"));
  for (const start of ["Wrote", "few is up to date"]) {
    const { stdout } = await generate("few", "--schemas", "few.json");
    expect(stdout).toMatch(
      new RegExp(
        `^${start}.*\\n${length} functions are untyped.*\\nfew.json replaces.* use --spec`,
      ),
    );
  }
  expect((await generate("few", "--schemas", "few.json", "--spec", "gizmos.json")).status).toBe(2);
});

test.skipIf(!existsSync(SPEC))(
  "the spec that the package was built from gives its SDK",
  async () => {
    expect((await generate("whole", "--spec", SPEC, "--import-extension", "ts")).stdout).toMatch(
      /^Nothing in .* is new/,
    );
    expect(filesIn(project.path("whole"))).toEqual(filesIn(join(ROOT, "generated")));
  },
);
