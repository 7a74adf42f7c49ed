import { expect, test } from "vitest";
import { createProject, NO_SCHEMAS } from "./project.ts";

const INDEX = [
  { method: "GET", path: "/widgets" },
  { method: "GET", path: "/widgets/{key}" },
];

const ref = (name) => ({ kind: "ref", name });
const text = { kind: "string" };
const list = (more) => ({ "GET /widgets": { name: "widgets.list", params: [], ...more } });
const get = (name, param) => ({
  "GET /widgets/{}": { name, params: [{ name: param, shape: text }] },
});
const nested = (depth) => (depth ? { kind: "array", items: nested(depth - 1) } : text);

test.each([
  [{ version: 2 }, '"version": must be 1'],
  [{ types: { Widget: { kind: "tuple" } } }, '"types.Widget.kind"'],
  [{ types: { "Widget; evil()": text } }, "must be an identifier"],
  [{ types: { Widget: { kind: "enum", members: [] } } }, "type Widget has an empty enum"],
  [{ types: { Widget: { kind: "id", of: "*/" } } }, "is not in snake case"],
  [{ types: { Widget: ref("Gone") } }, 'type Widget refers to "Gone", which is not in types'],
  [{ types: { Widget: { kind: "flags", of: "Bits" } } }, "which is not in constants"],
  [{ types: { A: ref("B"), B: { kind: "union", members: [ref("A")] } } }, "A is defined as itself"],
  [{ types: { Widget: nested(120) } }, "nested deeper than the limit of 100 levels"],
  [{ types: { Widget: { kind: "object", fields: { constructor: text } } } }, "cannot be used"],
  [{ operations: { "GET /widgets/{key}": list()["GET /widgets"] } }, "must be blanked"],
  [{ operations: list({ name: "widgets" }) }, "must be resource.verb"],
  [{ operations: list({ params: [{ name: "a", shape: text }] }) }, "has 1 params, but its path"],
  [{ operations: list({ query: text }) }, "has a query that is not a ref to an object"],
  [{ operations: list({ wire: { retries: 9 } }) }, 'wire.retries": is not a known field'],
  [{ operations: list({ resultOptional: { unless: "wait" } }) }, "which is not in its query"],
  [
    {
      operations: list({ query: ref("Query") }),
      types: { Query: { kind: "object", fields: { reason: text } } },
    },
    'widgets.list (GET /widgets) has a query parameter "reason", which collides',
  ],
  [
    { operations: { ...list(), ...get("widgets.list", "key") } },
    "entry 2 (GET /widgets/{key}): its name widgets.list collides with entry 1 (GET /widgets)",
  ],
  [{ operations: list({ name: "close.all" }) }, "collides with a member that the client already"],
  [{ operations: list({ name: "widgets.then" }) }, "collides with a member that the client"],
  [{ operations: get("widgets.get", "widget_token") }, "{key} is a secret"],
  [
    { operations: list({ result: ref("Promise") }), types: { Promise: text } },
    "the type Promise collides with a global of JavaScript",
  ],
  [
    { operations: list({ result: ref("ChannelId") }), types: { ChannelId: text } },
    "the type ChannelId collides with the id of kind channel",
  ],
])("schemas that would give a broken SDK are refused (%#)", async (schemas, message) => {
  const project = createProject(INDEX, { ...NO_SCHEMAS, ...schemas });
  await expect(project.generate()).rejects.toThrow(message);
});

test("enum members are in PascalCase, whatever style their source has", async () => {
  const names = ["GUILD_TEXT", "GROUP_DM", "TIER_1", "game_server", "en-US", "AlreadySo"];
  const members = names.map((name, value) => ({ name, value }));
  const project = createProject(INDEX, {
    ...NO_SCHEMAS,
    types: { Kind: { kind: "enum", members } },
  });
  await project.generate();
  const { Kind } = await import(project.path("sdk/index.ts"));
  expect(Object.keys(Kind)).toEqual([
    "GuildText",
    "GroupDM",
    "Tier1",
    "GameServer",
    "EnUS",
    "AlreadySo",
  ]);
});
