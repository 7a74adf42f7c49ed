import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { addSpecs } from "../../codegen/spec/add-specs.ts";
import { readOutput } from "../../codegen/spec/model/output.ts";
import { parseSchemas } from "../../src/route-index/read-schemas.ts";
import { json, object, ref } from "./project.ts";

const SPEC = "../shared/data/openapi.json";
const OLDER_SPEC = "../shared/data/openapi-2026-01-29.json";
const GIZMO = "/guilds/{guild_id}/gizmos/{gizmo_id}";
const KEY = "PUT /guilds/{}/gizmos/{}";

const packaged = readOutput("routes");
const folder = mkdtempSync(join(tmpdir(), "routecord-spec-"));
afterAll(() => rmSync(folder, { recursive: true }));

function save(content, name = "file.json") {
  writeFileSync(
    join(folder, name),
    typeof content === "string" ? content : JSON.stringify(content),
  );
  return join(folder, name);
}

const fragment = (paths, schemas = {}, more = {}) => ({
  openapi: "3.1.0",
  paths,
  components: { schemas, ...more },
});
const gizmo = (put, ...rest) => fragment({ [GIZMO]: { put } }, ...rest);
const answers = (schema) => ({ responses: { 200: json(schema) } });

/** The result is read back as the generator will read it. */
function add(...files) {
  const added = addSpecs(files.map((file, at) => save(file, `${at}.json`)));
  parseSchemas(JSON.stringify(added.schemas), "the result");
  return {
    ...added,
    ...added.schemas,
    lines: added.changes.map(({ at, what }) => `${at}: ${what}`),
  };
}

test("a file that adds nothing gives the packaged routes back", () => {
  const { index, schemas, changes, warnings } = add(fragment({}));
  expect({ index, schemas, changes, warnings }).toEqual({ ...packaged, changes: [], warnings: [] });
});

test.skipIf(!existsSync(SPEC))("so does the spec that they were built from", () => {
  expect(addSpecs([SPEC])).toEqual({ ...packaged, changes: [], warnings: [] });
});

test.skipIf(!existsSync(OLDER_SPEC))("an older spec takes no function, field or value away", () => {
  const { index, changes } = addSpecs([OLDER_SPEC]);
  expect(index.length).toBeGreaterThanOrEqual(packaged.index.length);
  expect(changes.filter(({ what }) => /^(field |value )?removed/.test(what))).toEqual([]);
});

describe("a new route", () => {
  test("gets a name, typed ids, its major, the bot's token, and types that may be Discord's", () => {
    const body = object(
      { channel_id: ref("SnowflakeType"), size: { ...ref("Int53Type"), description: "In cm." } },
      ["size"],
    );
    const { index, operations, types, lines } = add(
      gizmo({
        summary: "Set a gizmo",
        requestBody: json(body),
        ...answers(ref("MessageResponse")),
      }),
    );
    expect(index.find(({ path }) => path === GIZMO)).toMatchObject({
      major: "guild_id",
      auth: ["bot"],
    });
    expect(operations[KEY]).toEqual({
      name: "guilds.setGizmo",
      summary: "Set a gizmo",
      params: [
        { name: "guild_id", shape: { kind: "id", of: "guild" } },
        { name: "gizmo_id", shape: { kind: "id", of: "gizmo" } },
      ],
      body: { kind: "ref", name: "GuildSetGizmoRequest" },
      result: { kind: "ref", name: "MessageResponse" },
    });
    expect(types.GuildSetGizmoRequest.fields).toEqual({
      channel_id: { kind: "id", of: "channel", optional: true },
      size: { kind: "integer", description: "In cm." },
    });
    expect(lines).toEqual([
      `guilds.setGizmo: added, for PUT ${GIZMO}`,
      "GuildSetGizmoRequest: type added",
    ]);
  });

  test("may extend, narrow and join Discord's schemas", () => {
    const schemas = {
      GizmoResponse: {
        allOf: [ref("UserResponse")],
        properties: {
          kind: { type: "integer", enum: [0, 2], allOf: [ref("ChannelTypes")] },
          sticker: { oneOf: [ref("GuildStickerResponse"), ref("StandardStickerResponse")] },
          note: { type: "string", nullable: true, "x-mine": 1 },
        },
      },
    };
    const { types, warnings } = add(gizmo(answers(ref("GizmoResponse")), schemas));
    expect(warnings).toEqual([]);
    expect(types.GizmoResponse.fields).toMatchObject({
      username: { kind: "string" },
      kind: { members: [{ name: "GUILD_TEXT" }, { name: "GUILD_VOICE" }] },
      sticker: { kind: "ref", name: "StickerResponse" },
      note: { kind: "string", nullable: true },
    });
  });

  test("may give its parameters, body and answer by reference, and spell its path as the docs do", () => {
    const put = {
      parameters: [{ $ref: "#/components/parameters/Page" }],
      requestBody: { $ref: "#/components/requestBodies/Role" },
      responses: {
        200: { $ref: "#/components/responses/User" },
        "4XX": { $ref: "#/components/responses/ClientErrorResponse" },
      },
    };
    const { operations, types } = add(
      fragment(
        { "/guilds/{guild.id}/gizmos/{gizmoId}": { put } },
        {},
        {
          parameters: { Page: { name: "page", in: "query", schema: { type: "integer" } } },
          requestBodies: { Role: json(ref("CreateRoleRequest")) },
          responses: { User: json(ref("UserResponse")) },
        },
      ),
    );
    expect(operations[KEY]).toMatchObject({
      params: [{ name: "guild_id" }, { name: "gizmo_id" }],
      body: { name: "CreateRoleRequest" },
      result: { name: "UserResponse" },
    });
    expect(Object.keys(types.GuildSetGizmoQuery.fields)).toEqual(["page"]);
  });

  const file = { type: "string", contentEncoding: "binary" };
  test.each([
    [
      "a message",
      {
        "application/json": {
          schema: object({ allowed_mentions: ref("MessageAllowedMentionsRequest") }),
        },
        "multipart/form-data": { schema: { allOf: [object({ "files[0]": file })] } },
      },
      { message: true, upload: "attachments" },
    ],
    [
      "a packaged body",
      json(ref("CreateForumThreadRequest")).content,
      { message: "message", upload: "attachments" },
    ],
    [
      "a form",
      {
        "multipart/form-data": {
          schema: object({ picture: { type: "string", format: "binary" } }),
        },
      },
      { upload: { part: "picture", plain: true } },
    ],
  ])("that takes %s sends its files as such", (_, content, wire) => {
    const { operations, warnings } = add(gizmo({ requestBody: { content } }));
    expect(operations[KEY].wire).toMatchObject(wire);
    expect(warnings).toEqual([]);
  });

  test.each(["application/json; charset=utf-8", "*/*"])("reads %s as JSON", (type) => {
    const content = { [type]: { schema: ref("MessageResponse") } };
    const { operations } = add(
      gizmo({ requestBody: { content }, responses: { 200: { content } } }),
    );
    const message = { kind: "ref", name: "MessageResponse" };
    expect(operations[KEY]).toMatchObject({ body: message, result: message });
  });

  test("takes the name that its file gives, and a later file may use an earlier one's schemas", () => {
    const { operations } = add(
      fragment({}, { Gizmo: object({ id: ref("SnowflakeType") }) }),
      gizmo({ "x-routecord-function": "gizmos.set", ...answers(ref("Gizmo")) }),
    );
    expect(operations[KEY]).toMatchObject({ name: "gizmos.set", result: { name: "Gizmo" } });
  });

  test("with a keyword that is not understood is typed unknown there, with a warning", () => {
    const { types, warnings } = add(gizmo(answers(object({ size: { not: {} } }))));
    expect(types.GuildSetGizmoResponse.fields.size.kind).toBe("unknown");
    expect(warnings).toEqual([
      expect.stringMatching(/properties\/size: the schema keyword "not" is not/),
    ]);
  });

  test("joins the user's own index, and brings no packaged route with it", () => {
    const own = [{ ...packaged.index[1], family: "mine" }];
    const { index } = addSpecs([save(gizmo({}))], own);
    expect(index).toEqual([own[0], expect.objectContaining({ path: GIZMO })]);
  });
});

describe("a known route", () => {
  const mood = { mood: { type: "string" } };

  test("takes a newer field, and keeps its other fields, name, annotations and corrections", () => {
    const post = {
      operationId: "send_it",
      requestBody: json(
        object({
          ...mood,
          content: { type: ["string", "null"], maxLength: 4000 },
          flags: { type: ["integer", "null"] },
        }),
      ),
    };
    const { index, operations, types, lines } = add(
      fragment({ "/channels/{room}/messages": { post } }),
    );
    expect(lines).toEqual(["MessageCreateRequest.mood: optional field added"]);
    expect({ index, operations }).toEqual({
      index: packaged.index,
      operations: packaged.schemas.operations,
    });
    expect(types.MessageCreateRequest).toMatchObject(packaged.schemas.types.MessageCreateRequest);
  });

  test("passes a schema's newer field on to the types that are derived from it", () => {
    expect(add(fragment({}, { IncomingWebhookRequestPartial: object(mood) })).lines).toEqual([
      "IncomingWebhookRequestPartial.mood: optional field added",
      "InteractionCreateFollowupRequest.mood: optional field added",
    ]);
  });

  test("takes a newer value of an enum, and a newer member of a union", () => {
    const components = {
      type: ["array", "null"],
      items: { oneOf: [ref("Dial"), ref("FileComponentForMessageRequest")] },
    };
    const { lines } = add(
      fragment(
        {},
        {
          ChannelTypes: { type: "integer", oneOf: [{ title: "GUILD_ARCADE", const: 99 }] },
          Dial: object(mood),
          MessageCreateRequest: object({ components }),
        },
      ),
    );
    expect(lines).toEqual([
      "ChannelTypes.GuildArcade=99: value added",
      "MessageComponentRequest: may now also be Dial",
      "Dial: type added",
    ]);
  });

  test("is typed by a file where it was unknown", () => {
    const post = answers(ref("BulkBanUsersResponse"));
    const { operations } = add(fragment({ "/guilds/{guild_id}/bulk-ban/v2": { post } }));
    expect(operations["POST /guilds/{}/bulk-ban/v2"]).toMatchObject({
      name: "bans.bulkCreateV2",
      body: { name: "BulkBanUsersRequest" },
      result: { name: "BulkBanUsersResponse" },
    });
  });
});

const AT = "#/paths/~1guilds~1{guild_id}~1gizmos~1{gizmo_id}";
const widget = { WidgetResponse: object({ cogs: { type: "integer" } }) };

test.each([
  ["YAML", "openapi: 3.1.0", ": not JSON"],
  ["an index", [{ method: "GET", path: "/a" }], ": not an OpenAPI document"],
  ["Swagger 2", { swagger: "2.0", paths: {} }, ": not an OpenAPI document"],
  ["a list of paths", { openapi: "3.1.0", paths: [] }, " #/paths: must be an object"],
  [
    "parameters that are no list",
    gizmo({ parameters: {} }),
    ` ${AT}/put/parameters: must be a list`,
  ],
  [
    "a null answer",
    gizmo({ responses: { 200: null } }),
    ` ${AT}/put/responses/200: must be an object`,
  ],
  [
    "a method in capitals",
    fragment({ [GIZMO]: { PUT: {} } }),
    ` ${AT}: "PUT" must be in lower case`,
  ],
  [
    "an unknown reference",
    gizmo(answers(ref("Mesage"))),
    ` ${AT}/put/responses/200/content/application~1json/schema: the reference "#/components/schemas/Mesage" leads nowhere`,
  ],
  [
    "an unknown base",
    gizmo(answers({ allOf: [ref("Nope"), object({})] })),
    "allOf/0: the reference",
  ],
  [
    "a reference to another file",
    gizmo({ requestBody: { $ref: "b.json" } }),
    'requestBody: the reference "b.json"',
  ],
  [
    "a path with the version",
    fragment({ "/api/v10/a": { get: {} } }),
    "~1a/get: path must leave out /api",
  ],
  [
    "a path that is written twice",
    '{ "openapi": "3.1.0", "paths": { "/a": { "get": {} },\n"/a": { "put": {} } } }',
    'line 2: the key "/a" is given twice',
  ],
  ["a parameter with a colon", fragment({ "/a/:b": { get: {} } }), "as {name}, not :name"],
  ["a misspelt key", gizmo({ requestbody: {} }), ` ${AT}/put: "requestbody" is not one of`],
  [
    "a schema outside content",
    gizmo({ responses: { 200: { schema: ref("MessageResponse") } } }),
    'responses/200: "schema" is not one of',
  ],
  [
    "a reference in place of a media type",
    gizmo({ requestBody: { content: { "application/json": ref("MessageResponse") } } }),
    'application~1json: "$ref" is not one of schema',
  ],
  [
    "a reference to a schema in place of an answer",
    gizmo({ responses: { 200: ref("MessageResponse") } }),
    "200: a reference to a schema goes under content",
  ],
  [
    "a parameter's type outside its schema",
    gizmo({ parameters: [{ name: "limit", in: "query", type: "integer" }] }),
    'parameters/0: "type" is not one of',
  ],
  ["schemas outside components", { ...fragment({}), schemas: {} }, '#: "schemas" is not one of'],
  [
    "a GET with a body",
    fragment({ "/a": { get: { requestBody: json(object({})) } } }),
    "requestBody: a GET cannot have a body",
  ],
  [
    "one route twice",
    fragment({ "/a/{x}": { get: {} }, "/a/{y}": { get: {} } }),
    "{y}: it is the same route as /a/{x}",
  ],
  [
    "a packaged function's name",
    gizmo({ "x-routecord-function": "users.get" }),
    ` ${AT}/put: another function is called users.get`,
  ],
  [
    "a name that the client has",
    gizmo({ "x-routecord-function": "close.it" }),
    "function: must not use",
  ],
  [
    "paths that give one name",
    fragment({ "/a/b-c": { get: {} }, "/a/b_c": { get: {} } }),
    'called a.getBC. Name this one with "x-routecord-function"',
  ],
  [
    "schemas that give one name",
    fragment({}, { a_b: {}, AB: {} }),
    "schemas/AB: another schema's type",
  ],
  [
    "a schema that is not Discord's of that name",
    gizmo(answers(ref("WidgetResponse")), widget),
    " #/components/schemas/WidgetResponse: its name clashes",
  ],
])("%s gets one message, with its place", (_, file, message) => {
  expect(() => add(file)).toThrow(message);
  expect(() => add(file)).toThrow(/^\S*0\.json[^\n]*$/);
});
