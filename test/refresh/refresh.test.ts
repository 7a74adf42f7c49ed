import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { readAnnotations } from "../../src/route-index/annotations.ts";
import { createProject, idParameter, json, object, ref, security } from "./project.ts";

const ROOM = "/channels/{channel_id}";

function addUnknownRoute({ spec }) {
  spec.paths["/gizmos/{gizmo_id}"] = {
    parameters: [idParameter("gizmo_id")],
    get: { operationId: "get_gizmo", security, responses: { 200: json(ref("Room")) } },
  };
}

describe("the index", () => {
  test("has bucketmap's fields in its order, sorted by path and then method", async () => {
    const index = (await createProject()).index();
    expect(JSON.stringify(index[0])).toBe(
      '{"method":"GET","path":"/channels/{channel_id}","name":"Get channel","source":"discord","auth":["bot"],"major":"channel_id","global":true,"model":"token_bucket","family":"room","coverage":"exercised"}',
    );
    expect(index.map(({ method, source, coverage }) => `${method} ${source} ${coverage}`)).toEqual([
      "GET discord exercised",
      "PATCH discord not_exercised",
      "GET discord exercised",
      "POST userdoccers not_exercised",
    ]);
    expect(index[1].notes).toEqual(["Not probed: It writes."]);
  });

  test("keeps its bytes when the sources list things in another order", async () => {
    const project = await createProject();
    const before = project.text("index.json") + project.text("schemas.json");
    const reversed = (record) => Object.fromEntries(Object.entries(record).reverse());
    project.spec.paths = reversed(project.spec.paths);
    project.spec.components.schemas = reversed(project.spec.components.schemas);
    project.annotations.routes = reversed(project.annotations.routes);
    expect(await project.run()).toMatchObject({
      ok: true,
      changes: "No changes for users of the SDK.",
    });
    expect(project.text("index.json") + project.text("schemas.json")).toBe(before);
  });

  test("takes a major from a correction, which is stale if the path lacks it", async () => {
    const project = await createProject();
    project.spec.paths["/apps/{app_id}/guilds/{guild_id}"] = { post: { security, responses: {} } };
    project.annotations.routes["POST /apps/{app_id}/guilds/{guild_id}"] = {};
    const correction = { reason: "Measured.", at: ["* /apps/*"], fix: "major", major: "guild_id" };
    project.corrections.push(correction);
    expect((await project.run()).ok).toBe(true);
    expect(project.index()[0].major).toBe("guild_id");
    correction.major = "channel_id";
    expect((await project.run()).verdict).toContain('major at "* /apps/*": stale');
  });

  test("gains a route that only an annotation has, typed unknown", async () => {
    const project = await createProject();
    const add = { name: "Ring", source: "discord", auth: ["bot"] };
    project.annotations.routes["POST /webhooks/{webhook_id}/{webhook_token}/ring"] = {
      function: "bells.ring",
      add,
    };
    expect((await project.run()).ok).toBe(true);
    expect(project.index().at(-1).major).toBe("webhook_id+webhook_token");
    expect(project.schemas().operations["POST /webhooks/{}/{}/ring"]).toMatchObject({
      body: { kind: "unknown" },
      result: { kind: "unknown" },
    });
  });
});

describe("a refresh fails", () => {
  test("with every cause and its place, and writes nothing", async () => {
    const project = await createProject();
    const before = project.text("schemas.json");
    addUnknownRoute(project);
    project.spec.components.schemas.Room.properties.topic.if = {};
    project.annotations.routes["GET /gone"] = { function: "gone.get" };
    project.annotations.routes[`PATCH ${ROOM}`].wire = { nonce: true };
    project.annotations.ids.role = ["role_id"];
    project.annotations.leftOut.push({ routes: ["PUT *"], coverage: "gated", note: "None." });
    project.corrections.push({ reason: "Gone.", at: ["Room.size"], fix: "optional" });

    const { ok, verdict } = await project.run();
    expect(ok).toBe(false);
    expect(verdict.split("\n").filter((line) => line.startsWith("- "))).toEqual([
      '- spec #/components/schemas/Room/properties/topic: the schema keyword "if" is not understood',
      '- annotations.json routes "GET /gone": stale: neither source has this route',
      "- spec #/paths/~1gizmos~1{gizmo_id}/get: GET /gizmos/{gizmo_id} is not in the index, and no annotation explains it",
      '- corrections.json corrections[0] optional at "Room.size": stale: there is no such place',
      '- annotations.json leftOut[1] "PUT *": stale: no route fits it',
      `- annotations.json routes "PATCH ${ROOM}" wire.nonce: stale: the body has no enforce_nonce`,
      `- annotations.json ids "role": stale: "role_id" decides no id's kind`,
    ]);
    expect(verdict).toContain('"GET /gizmos/{gizmo_id}": { "function": "gizmos.get" }');
    expect(project.text("schemas.json")).toBe(before);
  });

  test("unless forced, when what is not understood becomes unknown", async () => {
    const project = await createProject();
    addUnknownRoute(project);
    project.spec.components.schemas.Room.properties.topic.if = {};
    expect((await project.run({ force: true })).ok).toBe(true);
    const { operations, types } = project.schemas();
    expect(operations["GET /gizmos/{}"].name).toBe("gizmos.get");
    expect(types.Room.fields.topic).toEqual({ kind: "unknown", optional: true });
    expect(project.index()[2]).toMatchObject({
      model: "unknown",
      global: true,
      coverage: "not_exercised",
    });
  });

  test.each([
    [
      "a name",
      (p) => (p.annotations.routes[`GET ${ROOM}`].function = "channels.fetch"),
      "channels.get(channel_id) would become channels.fetch(channel_id)",
    ],
    [
      "an argument list",
      (p) => delete p.spec.paths[ROOM].patch.requestBody,
      "channels.update(channel_id, body) would become channels.update(channel_id)",
    ],
  ])("when %s would change", async (_, edit, cause) => {
    const project = await createProject();
    edit(project);
    expect(await project.run()).toMatchObject({
      ok: false,
      verdict: expect.stringContaining(cause),
    });
  });

  test.each([
    [
      "two functions of one name",
      (p) => (p.annotations.routes[`PATCH ${ROOM}`].function = "channels.get"),
      "another function is called channels.get",
    ],
    [
      "a query parameter named as an option",
      (p) => (p.spec.paths[ROOM].get.parameters = [{ name: "reason", in: "query", schema: {} }]),
      "the name of a call option",
    ],
    [
      "a file with no way to travel",
      (p) =>
        (p.spec.paths[ROOM].patch.requestBody = json(
          object({ file: { type: "string", contentEncoding: "binary" } }),
        )),
      "the body holds a file",
    ],
    ["a reference to nothing", (p) => delete p.spec.components.schemas.Mood, "leads nowhere"],
    [
      "paging on a route with no cursor",
      (p) =>
        (p.annotations.routes["GET /guilds/{guild_id}/channels"].wire = {
          paging: { by: ["after"], size: 9 },
        }),
      "the query has no after",
    ],
  ])("on %s, which force survives", async (_, edit, cause) => {
    const project = await createProject();
    edit(project);
    expect(await project.run()).toMatchObject({
      ok: false,
      verdict: expect.stringContaining(cause),
    });
    expect((await project.run({ force: true })).ok).toBe(true);
  });

  test("not on a route whose ids or required query the probe cannot find", async () => {
    const project = await createProject();
    addUnknownRoute(project);
    project.annotations.routes["GET /gizmos/{gizmo_id}"] = { function: "gizmos.get" };
    project.spec.paths[ROOM].get.parameters = [
      { name: "q", in: "query", required: true, schema: {} },
    ];
    expect((await project.run()).ok).toBe(true);
    const unplanned = project.index().filter(({ notes }) => notes?.[0].includes("has no plan"));
    expect(unplanned.map(({ path, coverage }) => `${path} ${coverage}`)).toEqual([
      `${ROOM} not_exercised`,
      "/gizmos/{gizmo_id} not_exercised",
    ]);
  });

  test("not when the spec renames a parameter or an operation", async () => {
    const project = await createProject();
    const before = project.text("schemas.json");
    project.spec.paths["/channels/{room}"] = {
      ...project.spec.paths[ROOM],
      parameters: [idParameter("room")],
    };
    project.spec.paths[ROOM].get.operationId = "fetch_room";
    delete project.spec.paths[ROOM];
    expect((await project.run()).ok).toBe(true);
    expect(project.text("schemas.json")).toBe(before);
  });

  test("on a slip in the annotations, naming each", async () => {
    const project = await createProject();
    project.annotations.routes[`GET ${ROOM}`] = { function: "close.get", famly: "room" };
    await expect(project.run()).rejects.toThrow(
      /channel_id\} > function: must not use[^]*famly: no such setting/,
    );
  });

  test("on an entry that is given twice, of which JSON would keep one", async () => {
    const { options } = await createProject();
    const routes = '"GET /a": { "model": "single" }, "GET /a": {}';
    writeFileSync(options.annotations, `{ "version": 1, "routes": { ${routes} } }`);
    expect(() => readAnnotations(options.annotations)).toThrow('the key "GET /a" is given twice');
  });

  test("on values that the SDK would give one name, which --force numbers", async () => {
    const project = await createProject();
    project.spec.components.schemas.Mood.oneOf.push({ title: "calm", const: 2 });
    expect((await project.run()).verdict).toContain("Mood: two of its values would be called Calm");
    await project.run({ force: true });
    expect(project.schemas().types.Mood.members[2]).toEqual({ name: "Calm2", value: 2 });
  });

  test("on a parameter whose reference leads nowhere", async () => {
    const project = await createProject();
    project.spec.paths[ROOM].get.parameters = [{ $ref: "#/components/parameters/Page" }];
    expect((await project.run()).verdict).toContain('"#/components/parameters/Page" leads nowhere');
  });

  test("not on keywords that change no type", async () => {
    const project = await createProject();
    const { topic } = project.spec.components.schemas.Room.properties;
    Object.assign(topic, { deprecated: true, default: "", examples: ["news"] });
    expect((await project.run({ check: true })).ok).toBe(true);
  });

  test("on a file that is no OpenAPI document", async () => {
    const project = await createProject();
    project.spec = [];
    await expect(project.run({ force: true })).rejects.toThrow("not an OpenAPI document");
  });
});

test("the report lists breaking changes first, by which way each type travels", async () => {
  const project = await createProject();
  const { Room, Mood } = project.spec.components.schemas;
  delete Room.properties.topic;
  Room.properties.size = { type: "integer" };
  Room.required = ["id", "type", "size"];
  Mood.oneOf.push({ title: "SHY", const: 2 });
  project.spec.paths[ROOM].patch.requestBody = json(
    object({ name: { type: ["string", "null"] }, mood: ref("Mood"), size: { type: "integer" } }, [
      "size",
    ]),
  );
  addUnknownRoute(project);
  expect((await project.run({ force: true })).changes).toBe(`Breaking changes (4):
- channels.update.body: is no longer optional
- ChannelUpdateRequest.size: required field added
- Room.mood: is now optional
- Room.topic: field removed

Other changes (4):
- gizmos.get: added, for GET /gizmos/{gizmo_id}
- ChannelUpdateRequest.name: is now nullable
- Mood.Shy=2: value added
- Room.size: required field added`);
});

test("the report calls breaking only what can break a caller, and groups what is alike", async () => {
  const project = await createProject();
  const { schemas } = project.spec.components;
  const { get, patch } = project.spec.paths[ROOM];
  const name = (maxLength) => json(object({ name: { type: "string", maxLength } }));
  patch.requestBody = name(100);
  schemas.Room.properties.level = { type: "integer" };
  await project.run({ force: true });

  patch.requestBody = name(50);
  get.parameters = [{ name: "key", in: "query", required: true, schema: { type: "string" } }];
  schemas.Room.properties.level = ref("Mood");
  schemas.Room.required.push("level", "topic");
  schemas.Mood.oneOf[0].title = "Calm";
  schemas.Hall = object({ ...schemas.Room.properties, seats: {} }, schemas.Room.required);
  patch.responses[200] = json(ref("Hall"));
  project.annotations.ids.channel.push("Hall.id");
  expect((await project.run({ force: true })).changes).toBe(`Breaking changes (2):
- channels.get.query: required field added
- ChannelUpdateRequest.name: max was 100, is now 50

Other changes (4):
- channels.update.result: was Room, is now Hall
- Room.{topic, level}: is no longer optional
- Room.level: was number, is now Mood
- type added: ChannelGetQuery, Hall`);
});

test("--docs records the link to each route's heading, and other routes link to Userdoccers", async () => {
  const project = await createProject();
  mkdirSync(project.path("developers/resources"), { recursive: true });
  writeFileSync(
    project.path("developers/resources/room.mdx"),
    '## Rooms\r\n\r\n## Read a Room (old)\r\n<Route method="GET">/channels/[\\{channel.id\\}](/a#b)</Route>\r\n',
  );
  await project.run({ docs: project.path("developers") });
  const url = "https://docs.discord.com/developers/resources/room#read-a-room-old";
  expect(JSON.parse(project.text("docs-links.json")).routes).toEqual({ [`GET ${ROOM}`]: url });
  expect(project.schemas().operations).toMatchObject({
    "GET /channels/{}": { docs: url },
    "POST /guilds/{}/gadgets": { docs: "https://docs.discord.food/resources/gadget#create-gadget" },
  });
});

test("a field gets the first description that fits, and one that no field gets is stale", async () => {
  const project = await createProject();
  const descriptions = [
    { in: ["Room"], fields: { mood: "How it feels." } },
    { in: ["*"], fields: { mood: "How it should feel.", size: "In metres." } },
  ];
  writeFileSync(project.path("descriptions.json"), JSON.stringify({ version: 1, descriptions }));
  const { verdict } = await project.run({ force: true });
  expect(verdict).toMatch(/^Problems \(1\):\n.*descriptions\[1\] "size": stale/);
  const { Room, ChannelUpdateRequest } = project.schemas().types;
  expect(Room.fields.mood.description).toBe("How it feels.");
  expect(ChannelUpdateRequest.fields.mood.description).toBe("How it should feel.");
});

test("check passes on current files, and otherwise fails without writing", async () => {
  const project = await createProject();
  const before = project.text("schemas.json");
  expect((await project.run({ check: true })).ok).toBe(true);
  project.spec.components.schemas.Mood.oneOf.push({ title: "SHY", const: 2 });
  expect(await project.run({ check: true })).toMatchObject({
    ok: false,
    changes: expect.stringContaining("Shy"),
  });
  expect(project.text("schemas.json")).toBe(before);
});

test("annotations saved with a byte order mark, CRLF and lower-case methods read the same", async () => {
  const { options } = await createProject();
  const clean = readAnnotations(options.annotations);
  const text = JSON.stringify(JSON.parse(readFileSync(options.annotations, "utf8")), null, 2);
  writeFileSync(
    options.annotations,
    `\uFEFF${text.replaceAll("\n", "\r\n").replaceAll('"GET /', '"get /')}`,
  );
  expect(readAnnotations(options.annotations)).toEqual(clean);
});

test("the command exits with 1 and prints the causes", { timeout: 60_000 }, async () => {
  const project = await createProject();
  addUnknownRoute(project);
  await project.run();
  const args = Object.entries(project.options).flatMap(([name, value]) => [`--${name}`, value]);
  await expect(
    promisify(execFile)(process.execPath, [
      "--conditions=routecord-source",
      "codegen/refresh/main.ts",
      ...args,
    ]),
  ).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining("gizmos.get: added"),
    stderr: expect.stringContaining("Nothing was written"),
  });
});
