import { describe, expect, test } from "vitest";
import { parseRouteIndex } from "../../src/route-index/route-index.ts";

const read = (index) =>
  parseRouteIndex(typeof index === "string" ? index : JSON.stringify(index), "index.json");

const channel = { method: "GET", path: "/channels/{channel_id}" };

describe("a readable index", () => {
  test("needs only a method and a path", () => {
    expect(read([channel])).toEqual([
      {
        ...channel,
        name: "",
        source: "discord",
        auth: ["bot"],
        global: true,
        model: "unknown",
        coverage: "not_exercised",
      },
    ]);
  });

  test.each([
    ["unknown fields", { owner: { team: 4 } }],
    ["an unknown model", { model: "leaky_bucket" }],
    ["a model that is no string", { model: 7 }],
    ["empty values", { major: "", family: "", notes: [], auth: [] }],
    ["a parameter spelt as Discord's docs do", { path: "/channels/{channel.id}" }],
    ["nulls", { major: null, family: null, notes: null, auth: null }],
  ])("reads the same with %s", (_, more) => {
    expect(read([{ ...channel, ...more }])).toEqual(read([channel]));
  });

  test("reads the same in any letter case", () => {
    const clean = { ...channel, major: "channel_id", model: "token_bucket", auth: ["bot"] };
    const typed = {
      Method: " get ",
      PATH: "/channels/{channelId}",
      Major: "CHANNEL_ID",
      Model: "Token_Bucket",
      Auth: ["Bot"],
    };
    expect(read([typed])).toEqual(read([clean]));
  });
});

test.each([
  ["[{", /^index\.json: not JSON \(.+\)$/],
  [{ routes: [] }, "expected a list of routes"],
  [[], "the list has no routes"],
  [[channel, null], "entry 2: expected an object"],
  [[{ method: "GET" }], "entry 1 (GET): path is missing"],
  [[{ method: "BREW", path: "/pot" }], "entry 1 (BREW /pot): method must be one of GET,"],
  [[{ method: "GET", path: "pot" }], "path must start with /"],
  [[{ method: "GET", path: "/api/v10/pot" }], "path must leave out /api and the version"],
  [[{ method: "GET", path: "/v10/pot" }], "path must leave out /api and the version"],
  [[{ method: "GET", path: "/api/pot" }], "path must leave out /api and the version"],
  [[{ method: "GET", path: "/pots/:pot_id" }], "path must write a parameter as {name}"],
  ['[{ "method": "GET",\n"method": "PUT" }]', 'line 2: the key "method" is given twice'],
  ['[\n  { "method": "GET", }]', 'line 2, column 22: property name expected, found "}"'],
  ["// mine\n[]", 'line 1, column 1: invalid comment token, found "// mine"'],
  ["", "not JSON (line 1, column 1: value expected, found the end)"],
  [[{ method: "GET", path: "/a/../b" }], "path must be made of plain segments"],
  [[{ method: "GET", path: "/a?b=1" }], "path must be made of plain segments"],
  [[{ method: "GET", path: "/a/`${b}`" }], "path must be made of plain segments"],
  [[{ method: "GET", path: "/a/{b}/{b}" }], "path must not name a parameter twice"],
  [[{ method: "GET", path: `/${"a".repeat(500)}` }], "path must be at most 500 characters"],
  [[{ ...channel, global: "no" }], 'global must be true or false, found "no"'],
  [[{ ...channel, auth: ["cookie"] }], 'auth.0 must be one of bot, oauth2, none, found "cookie"'],
  [[{ ...channel, notes: ["x".repeat(10_001)] }], "notes.0 must be at most 10000 characters"],
  [
    [{ ...channel, major: "guild_id" }],
    'entry 1 (GET /channels/{channel_id}): major "guild_id" is not a parameter of the path',
  ],
  [[{ ...channel, major: "channel_id+token" }], "is not a parameter of the path"],
  [
    [channel, { method: "get", path: "/channels/{id}" }],
    "entry 2 (GET /channels/{id}): duplicate of entry 1",
  ],
  [Array.from({ length: 20_001 }, () => 0), "20001 routes, over the limit of 20000"],
])("a bad index is refused, naming the entry and the cause (%#)", (index, message) => {
  expect(() => read(index)).toThrow(message);
});
