import { expect, test } from "vitest";
import { assignLanes } from "../../codegen/spec/data/order.ts";
import { readOutput } from "../../codegen/spec/model/output.ts";

const { operations, types } = readOutput("routes").schemas;

function causesOf(lane, name = "channels.update") {
  const operation = structuredClone(operations["PATCH /channels/{}"]);
  const drafts = [{ route: { path: "/channels/{channel_id}" }, operation }];
  const problems = [];
  assignLanes([{ why: "A test.", functions: [name], lanes: [lane] }], drafts, types, problems);
  return problems.map(({ cause }) => cause);
}

test.each([
  "own",
  { lane: "/channels/{channel_id} {each}", each: "fields" },
  { lane: "/channels/{each}", each: "parent_id", when: ["locked"], unless: ["topic"] },
])("the lane %j is taken", (lane) => {
  expect(causesOf(lane)).toEqual([]);
});

test.each([
  ["/channels/{id}", "its path has no {id}"],
  ["Own", 'the lane "Own" is neither'],
  ["/channels/{each}", 'must have both {each} and "each"'],
  [{ lane: "own", each: "fields" }, 'must have both {each} and "each"'],
  [{ lane: "/channels/{each}", each: "Fields" }, 'its body has no field "Fields"'],
  [{ lane: "own", when: ["archive"] }, 'its body has no field "archive"'],
  [{ lane: "own", unless: ["topic "] }, 'its body has no field "topic "'],
])("the lane %j, which would order the wrong writes, is a problem", (lane, cause) => {
  expect(causesOf(lane)).toEqual([expect.stringContaining(cause)]);
});

test("a rule for a function that does not exist is a problem", () => {
  expect(causesOf("own", "channels.edit")).toEqual([expect.stringContaining("no function has")]);
});
