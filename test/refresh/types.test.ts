import { expect, test } from "vitest";
import { createProject, json, object, ref } from "./project.ts";

const ROOM = "/channels/{channel_id}";
const MOODS = [
  { name: "CALM", value: 0 },
  { name: "LOUD", value: 1 },
];

async function refreshed(edit) {
  const project = await createProject();
  edit(project);
  expect((await project.run({ force: true })).ok).toBe(true);
  return project.schemas();
}

test("an answer's enums are open, and its discriminants are closed", async () => {
  const { types } = (await createProject()).schemas();
  expect(types.Room.fields.mood).toEqual({ kind: "ref", name: "Mood", nullable: true, open: true });
  expect(types.Room.fields.type).toEqual({ kind: "enum", members: MOODS });
});

test("a body's enum is closed, unless an answer has the same field to send back", async () => {
  const { types } = await refreshed(({ spec }) => {
    const fields = { mood: ref("Mood"), next_mood: ref("Mood") };
    spec.paths[ROOM].patch.requestBody = json(object(fields, Object.keys(fields)));
  });
  expect(types.ChannelUpdateRequest.fields).toEqual({
    mood: { kind: "ref", name: "Mood", open: true },
    next_mood: { kind: "ref", name: "Mood" },
  });
});

test("ids get their kinds in paths, answers and Userdoccers' tables", async () => {
  const { types, operations } = (await createProject()).schemas();
  expect(operations["GET /guilds/{}/channels"].params[0].shape).toEqual({
    kind: "id",
    of: "guild",
  });
  expect(types.Room.fields.id).toEqual({ kind: "id", of: "channel" });
  expect(types.GadgetCreateRequest.fields.channel_id).toEqual({ kind: "id", of: "channel" });
});

test("an id that follows its type makes a union", async () => {
  const { types } = await refreshed(({ spec, annotations }) => {
    spec.components.schemas.Room = object({ id: ref("SnowflakeType"), type: ref("Mood") }, [
      "id",
      "type",
    ]);
    annotations.idsByType = { Room: { 0: "role", 1: "user" } };
  });
  expect(types.Room.members.map(({ fields }) => [fields.type.value, fields.id.of])).toEqual([
    [0, "role"],
    [1, "user"],
  ]);
});

test("a path parameter whose type is not understood goes by its name", async () => {
  const { operations } = await refreshed(
    ({ spec }) => (spec.paths[ROOM].parameters[0].schema = { not: {} }),
  );
  expect(operations["GET /channels/{}"].params[0].shape).toEqual({ kind: "id", of: "channel" });
});

test("a body with no fields is no argument, and {} is sent", async () => {
  const { operations } = await refreshed(
    ({ spec }) => (spec.paths[ROOM].patch.requestBody = json(object({}))),
  );
  expect(operations["PATCH /channels/{}"].body).toBeUndefined();
  expect(operations["PATCH /channels/{}"].wire.body).toBe("object");
});

test("numbered file parts become one list", async () => {
  const { types } = await refreshed(({ spec, annotations }) => {
    const part = { type: "string", contentEncoding: "binary" };
    const schema = { allOf: [object({}), object({ "files[0]": part, "files[1]": part })] };
    spec.paths[ROOM].patch.requestBody.content["multipart/form-data"] = { schema };
    annotations.routes[`PATCH ${ROOM}`].wire = { upload: "attachments" };
  });
  expect(Object.keys(types.ChannelUpdateRequest.fields)).toEqual(["name", "mood", "files"]);
});

test("a not-ready answer is no result, and an empty one makes the result optional", async () => {
  const { operations } = await refreshed(({ spec }) =>
    Object.assign(spec.paths[ROOM].get.responses, { 202: json(object({})), 204: {} }),
  );
  expect(operations["GET /channels/{}"]).toMatchObject({
    result: { name: "Room" },
    resultOptional: true,
  });
});

test.each(["Error", "DiscordError", "ChannelId", "ChannelsGetOptions"])(
  "a schema called %s gives way to what has that name",
  async (name) => {
    const { types } = await refreshed(({ spec }) => {
      spec.components.schemas[name] = object({ code: { type: "integer" } });
      spec.components.schemas.Room.properties.last = ref(name);
    });
    expect(types.Room.fields.last.name).toBe(`${name}Object`);
    expect(types[`${name}Object`].kind).toBe("object");
  },
);

const room = (project) => project.spec.components.schemas.Room;
test("a result that is a union can be narrowed, until the spec narrows it", async () => {
  const project = await createProject();
  const { get } = project.spec.paths[ROOM];
  get.responses[200] = json({ oneOf: [ref("Room"), ref("Mood")] });
  project.corrections.push({
    reason: "Docs.",
    at: [`GET ${ROOM}`],
    fix: "narrowResult",
    member: "Room",
  });
  expect((await project.run({ check: true })).ok).toBe(true);
  get.responses[200] = json(ref("Room"));
  expect((await project.run()).verdict).toContain("stale: it changes nothing");
});

test.each([
  {
    correction: { fix: "addValues", at: ["Mood"], values: { SHY: 2 } },
    gives: { types: { Mood: { members: [...MOODS, { name: "SHY", value: 2 }] } } },
    mend: (project) =>
      project.spec.components.schemas.Mood.oneOf.push({ title: "TIMID", const: 2 }),
  },
  {
    correction: { fix: "addFields", at: ["Room"], fields: { nsfw: { kind: "boolean" } } },
    gives: { types: { Room: { fields: { nsfw: { kind: "boolean" } } } } },
    mend: (project) => (room(project).properties.nsfw = { type: "boolean" }),
  },
  {
    correction: { fix: "replace", at: ["Room.topic"], was: "string", with: { kind: "integer" } },
    gives: { types: { Room: { fields: { topic: { kind: "integer", optional: true } } } } },
    mend: (project) => (room(project).properties.topic = { type: "number" }),
  },
  {
    correction: { fix: "nullable", at: ["R*.topic"] },
    gives: { types: { Room: { fields: { topic: { nullable: true } } } } },
    mend: (project) => (room(project).properties.topic.type = ["string", "null"]),
  },
  {
    correction: { fix: "addMember", at: ["Room.topic"], member: { kind: "integer" } },
    gives: {
      types: {
        Room: { fields: { topic: { members: [{ kind: "string" }, { kind: "integer" }] } } },
      },
    },
    mend: (project) => (room(project).properties.topic.type = ["string", "integer"]),
  },
  {
    correction: { fix: "nullIsEmpty", at: ["GET /guilds/*"] },
    gives: { operations: { "GET /guilds/{}/channels": { wire: { result: "list" } } } },
    mend: ({ spec }) =>
      (spec.paths["/guilds/{guild_id}/channels"].get.responses[200] = json({
        type: "array",
        items: ref("Room"),
      })),
  },
  {
    correction: { fix: "auth", at: [`PATCH ${ROOM}`], auth: ["oauth2"] },
    gives: { operations: { "PATCH /channels/{}": { auth: ["oauth2"] } } },
    mend: ({ spec }) => (spec.paths[ROOM].patch.security = [{ OAuth2: [] }]),
  },
])(
  "$correction.fix applies, and is stale once the spec has changed",
  async ({ correction, gives, mend }) => {
    const project = await createProject();
    project.corrections.push({ reason: "The docs say so.", ...correction });
    expect((await project.run()).ok).toBe(true);
    expect(project.schemas()).toMatchObject(gives);
    mend(project);
    expect(await project.run()).toMatchObject({
      ok: false,
      verdict: expect.stringContaining("stale: it changes nothing"),
    });
  },
);
