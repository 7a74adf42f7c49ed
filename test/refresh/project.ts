import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { refresh } from "../../codegen/refresh/refresh.ts";

export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const json = (schema) => ({ content: { "application/json": { schema } } });
export const object = (properties, required = []) => ({ type: "object", properties, required });
export const idParameter = (name) => ({
  name,
  in: "path",
  required: true,
  schema: ref("SnowflakeType"),
});
export const security = [{ BotToken: [] }];

export const PAGE = `# Gadgets

<RouteHeader method="POST" url="/guilds/{guild.id}/gadgets" supportsBot>
  Create Gadget
</RouteHeader>

Makes a gadget. Returns a 204 empty response on success.

###### JSON Params

| Field      | Type      | Description   |
| ---------- | --------- | ------------- |
| channel_id | snowflake | Where it goes |
`;

/** Nothing listens here, so a test that downloads by mistake fails. */
const NO_DOWNLOADS = { spec: "http://127.0.0.1:1/", userdoccers: "http://127.0.0.1:1/" };

function inputs() {
  const get = (operationId, schema) => ({
    operationId,
    security,
    responses: { 200: json(schema) },
  });
  const spec = {
    openapi: "3.1.0",
    paths: {
      "/channels/{channel_id}": {
        parameters: [idParameter("channel_id")],
        get: get("get_channel", ref("Room")),
        patch: {
          ...get("update_channel", ref("Room")),
          requestBody: json(object({ name: { type: "string" }, mood: ref("Mood") })),
        },
      },
      "/guilds/{guild_id}/channels": {
        parameters: [idParameter("guild_id")],
        get: get("list_guild_channels", { type: ["array", "null"], items: ref("Room") }),
      },
    },
    components: {
      schemas: {
        SnowflakeType: { type: "string", format: "snowflake" },
        Mood: {
          type: "integer",
          oneOf: [
            { title: "CALM", const: 0 },
            { title: "LOUD", const: 1 },
          ],
        },
        Room: object(
          {
            id: ref("SnowflakeType"),
            type: { type: "integer", enum: [0, 1], allOf: [ref("Mood")] },
            mood: { oneOf: [{ type: "null" }, ref("Mood")] },
            topic: { type: "string" },
          },
          ["id", "type", "mood"],
        ),
      },
    },
  };
  const annotations = {
    version: 1,
    routes: {
      "GET /channels/{channel_id}": {
        function: "channels.get",
        model: "token_bucket",
        family: "room",
      },
      "PATCH /channels/{channel_id}": { function: "channels.update" },
      "GET /guilds/{guild_id}/channels": { function: "channels.list" },
      "POST /guilds/{guild_id}/gadgets": { function: "gadgets.create" },
    },
    leftOut: [{ routes: ["POST *", "PATCH *"], coverage: "not_exercised", note: "It writes." }],
    ids: { channel: ["*channel_id", "Room.id"], guild: ["guild_id"] },
  };
  return { spec, annotations, corrections: [] };
}

/** A small set of sources, already refreshed once. Edit its inputs, then `run` again. */
export async function createProject() {
  const directory = mkdtempSync(join(tmpdir(), "routecord-refresh-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const path = (...names) => join(directory, ...names);
  const options = {
    spec: path("openapi.json"),
    userdoccers: path("pages"),
    annotations: path("annotations.json"),
    out: path("out"),
  };
  mkdirSync(path("pages", "resources"), { recursive: true });
  writeFileSync(path("pages", "resources", "gadget.mdx"), PAGE);
  writeFileSync(path("userdoccers.json"), '{ "version": 1 }');

  const project = {
    ...inputs(),
    path,
    options,
    text: (name) => readFileSync(path("out", name), "utf8"),
    index: () => JSON.parse(project.text("index.json")),
    schemas: () => JSON.parse(project.text("schemas.json")),
    run(more = {}, urls = NO_DOWNLOADS) {
      writeFileSync(options.spec, JSON.stringify(project.spec));
      writeFileSync(options.annotations, JSON.stringify(project.annotations));
      writeFileSync(
        path("corrections.json"),
        JSON.stringify({ version: 1, corrections: project.corrections }),
      );
      return refresh({ ...options, ...more }, urls);
    },
  };
  await project.run({ force: true });
  return project;
}
