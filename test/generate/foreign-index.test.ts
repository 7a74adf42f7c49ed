import { readFileSync } from "node:fs";
import { join } from "node:path";
import { memoryStore } from "routecord";
import { expect, test } from "vitest";
import { compile, ROOT } from "../types/compile.ts";
import { editorFor } from "../types/editor.ts";
import { createProject, NO_SCHEMAS } from "./project.ts";

const ours = (file) => JSON.parse(readFileSync(join(ROOT, "routes", file), "utf8"));

/** Generates an SDK, then compiles it together with a program that uses it. */
async function build(index, schemas, program) {
  const project = createProject(index, schemas);
  await project.generate({ reference: project.path("routes.md") });
  project.write("main.ts", program);
  project.write("tsconfig.json", {
    extends: join(ROOT, "tsconfig.json"),
    compilerOptions: { rootDir: "/", typeRoots: [join(ROOT, "node_modules/@types")] },
    include: ["main.ts", "sdk", join(ROOT, "src/**/*.d.ts")],
  });
  return { ...project, errors: () => compile(project.root) };
}

async function clientOf(project) {
  const sdk = await import(project.path("sdk/index.ts"));
  const sent = [];
  const discord = sdk.createClient({
    token: "token",
    baseUrl: "http://127.0.0.1:9/api/v10",
    store: memoryStore(),
    fetch: async (url, init) => {
      const body = await new Response(init.body).text();
      sent.push(`${init.method} ${new URL(url).pathname.replace("/api/v10", "")} ${body}`.trim());
      return Response.json({ ok: true });
    },
  });
  return { sdk, discord, sent };
}

const namesOf = (discord) =>
  Object.entries(discord)
    .flatMap(([resource, members]) =>
      Object.entries(members).flatMap(([verb, fn]) => (fn.route ? `${resource}.${verb}` : [])),
    )
    .toSorted((a, b) => a.localeCompare(b));

test("a cut-down index with a new route compiles and runs", async () => {
  const index = [
    ...ours("index.json").filter(({ path }) => path === "/channels/{channel_id}"),
    { method: "GET", path: "/guilds/{id}", major: "id" },
    { method: "POST", path: "/channels/{id}/zap", major: "id" },
    {
      method: "PUT",
      path: "/guilds/{guild_id}/gizmos/{gizmo_id}/{slot}",
      major: "guild_id",
      family: "gizmos",
      global: false,
      model: "sliding_log",
    },
  ];
  const project = await build(
    index,
    ours("schemas.json"),
    `import { createClient, GizmoId } from "./sdk/index.js";
    const discord = createClient();
    const guild = await discord.guilds.get("1");
    const answer = await discord.guilds.setGizmo(guild.id, GizmoId("2"), "left", { any: "thing" });
    // @ts-expect-error
    answer.ok;
    discord.guilds.setGizmo.route.model satisfies "unknown";
    // @ts-expect-error
    await discord.guilds.setGizmo(GizmoId("2"), "2", "left");
    // @ts-expect-error
    await discord.channels.get(guild.id);
    // @ts-expect-error
    await discord.channels.createZap(guild.id);
    // @ts-expect-error
    await discord.channels.createZap("1", { reason: "why" });
    await discord.channels.createZap("1", { reason: "why" } as unknown);
    await discord.channels.createZap("1", { reason: "why", volts: 5 });
    await discord.channels.createZap("1", {}, { reason: "why" });
    await discord.channels.createZap("1", undefined, { reason: "why" });
    await discord.channels.createZap("1", [1]);
    await discord.channels.createZap("1");
    // @ts-expect-error
    discord.messages;`,
  );
  expect(await project.errors()).toBe("");

  const { discord, sent } = await clientOf(project);
  expect(namesOf(discord)).toEqual([
    "channels.createZap",
    "channels.delete",
    "channels.get",
    "channels.update",
    "guilds.get",
    "guilds.setGizmo",
  ]);
  expect(await discord.guilds.setGizmo("1", "2", "a b", { n: 1 })).toEqual({ ok: true });
  await expect(discord.guilds.get("general")).rejects.toThrow("id must be an id");
  expect(sent).toEqual(['PUT /guilds/1/gizmos/2/a%20b {"n":1}']);
  expect(project.read("routes.md")).toContain("| `guilds.setGizmo` | body, result |");
  await discord.close();
});

test("a body keeps a field of its own that has an option's name, and no other option", async () => {
  const project = await build(
    [{ method: "POST", path: "/widgets" }],
    {
      ...NO_SCHEMAS,
      operations: {
        "POST /widgets": {
          name: "widgets.create",
          params: [],
          body: { kind: "ref", name: "Widget" },
        },
      },
      types: { Widget: { kind: "object", fields: { priority: { kind: "integer" } } } },
    },
    `import { createClient } from "./sdk/index.js";
    await createClient().widgets.create({ priority: 1 });
    // @ts-expect-error
    await createClient().widgets.create({ priority: 1, reason: "why" });`,
  );
  expect(await project.errors()).toBe("");
  const { discord, sent } = await clientOf(project);
  await discord.widgets.create({ priority: 1 });
  await expect(discord.widgets.create({ reason: "why" })).rejects.toThrow("goes in the options");
  expect(sent).toEqual(['POST /widgets {"priority":1}']);
  await discord.close();
});

test("every path gets a name of its own that JavaScript allows", async () => {
  const names = {
    "GET /widgets": "widgets.list",
    "GET /widgets/{widget_id}": "widgets.get",
    "DELETE /widgets/{widget_id}/entries/{entry_id}": "widgets.deleteEntry",
    "GET /widgets/@me/status": "widgets.getMeStatus",
    "GET /widgets/parts": "widgets.getParts",
    "GET /widgets/{widget_id}/parts": "widgets.getByWidgetIdParts",
    "POST /close": "closeApi.create",
    "GET /constructor/{class}/{options}/{body}": "constructorApi.get",
    "GET /default": "default.list",
    "GET /2fa": "api2fa.list",
    "PATCH /{key}": "api.update",
  };
  const index = Object.keys(names).map((key) => {
    const [method, path] = key.split(" ");
    return { method, path };
  });
  const project = await build(index, NO_SCHEMAS, "export {};");
  expect(await project.errors()).toBe("");
  const { discord } = await clientOf(project);
  for (const [key, name] of Object.entries(names)) {
    const [resource, verb] = name.split(".");
    const { method, path } = discord[resource][verb].route;
    expect(`${method} ${path}`).toBe(key);
  }
  await discord.close();
});

test("names and notes stay text, whatever they hold", async () => {
  const run = "globalThis.escaped = true";
  const hostile = `*/ ${run}; /* "; ${run}; " \`\${${run}}\` \\\n${run}\u2028${run}\u202E @deprecated | <img> ![a](b) **/`;
  const field = { kind: "literal", value: hostile };
  const size = { kind: "integer", description: hostile };
  const project = await build(
    [
      {
        method: "GET",
        path: "/widgets",
        name: hostile,
        family: hostile,
        notes: [hostile, "/", "*"],
      },
    ],
    {
      version: 1,
      operations: {
        "GET /widgets": {
          name: "widgets.list",
          params: [],
          result: { kind: "ref", name: "Widget" },
          status: { kind: "gone", note: hostile },
          wire: { lane: hostile },
        },
      },
      types: {
        Widget: { kind: "object", fields: { [hostile]: field, size } },
        Odd: {
          kind: "enum",
          members: [hostile, "__proto__"].map((name) => ({ name, value: name })),
        },
      },
      constants: { Bits: { kind: "flags", values: { [hostile]: 3 } } },
    },
    `import { createClient, type Widget } from "./sdk/index.js";
    ({ ${JSON.stringify(hostile)}: ${JSON.stringify(hostile)}, size: 1 }) satisfies Widget;
    await createClient().widgets.list();`,
  );
  expect(await project.errors()).toBe("");

  const { sdk, discord } = await clientOf(project);
  expect(globalThis).not.toHaveProperty("escaped");
  expect(discord.widgets.list.route.family).toBe(hostile);
  expect(Object.values(sdk.Odd)).toEqual([hostile, "__proto__"]);
  expect(sdk.Bits).toEqual({ [hostile]: 8 });
  const hover = editorFor(project.path("main.ts"), project.read("main.ts")).hover;
  expect(hover("list").tags).toEqual(["deprecated"]);
  expect(hover("size").tags).toBeUndefined();
  for (const { doc } of [hover("list"), hover("size")]) {
    expect(doc).toContain("globalThis.escaped");
    expect(doc).not.toMatch(/(?<!\\)[<[]/);
  }
  const row = project.read("routes.md").match(/^\| `widgets\.list`.*/m)[0];
  expect(row.split("|")).toHaveLength(11);
  expect(row).not.toContain("<img>");
  await discord.close();
});

test("a major edited out of its path does not compile", async () => {
  const project = await build(undefined, undefined, "export {};");
  const file = project.fileWith(/"guild_id"/);
  project.write(file, project.read(file).replace('"guild_id"', '"channel_id"'));
  expect(await project.errors()).toMatch(/updateWidget\.route\.major/);
});

test("an SDK generated by 0.1 says to generate it again, compiled or run", async () => {
  const project = await build(undefined, undefined, "export {};");
  project.write(
    "sdk/old.ts",
    `import { assemble, connect, type BaseClient } from "routecord/runtime";
    const tables = { widgets: { list: { route: { path: "/widgets" }, bind: () => () => {} } } };
    export const createClient = (options: object) =>
      assemble<BaseClient>(connect(options, []), tables);`,
  );
  const advice = "Generate it again: npx routecord generate";
  expect(await project.errors()).toContain(advice);
  const { createClient } = await import(project.path("sdk/old.ts"));
  expect(() => createClient({ baseUrl: "http://127.0.0.1:9/api/v10" })).toThrow(advice);
});

test("a webhook's token is kept secret, whatever the index calls it", async () => {
  const index = [{ method: "POST", path: "/webhooks/{id}/{key}/gizmos", major: "id+key" }];
  const project = createProject(index, NO_SCHEMAS);
  await project.generate();
  const { createClient } = await import(project.path("sdk/index.ts"));
  let headers;
  const discord = createClient({
    token: "token",
    baseUrl: "http://127.0.0.1:9/api/v10",
    store: memoryStore(),
    fetch: async (_, init) => {
      headers = new Headers(init.headers);
      return Response.json({ message: "No gizmos" }, { status: 400 });
    },
  });
  const error = await discord.webhooks.createGizmos("1", "hook-secret", {}).catch((e) => e);
  expect(error).toMatchObject({ status: 400 });
  expect(error.params).toEqual({ id: "1" });
  expect(headers.has("authorization")).toBe(false);
});
