import { expect, test } from "vitest";
import { Comparison } from "./compare.ts";
import { checkValue } from "./examples.ts";
import { explain } from "./findings.ts";
import { ofShape } from "./variants.ts";

const object = (fields) => ({ kind: "object", fields });
const oneOf = (...values) => ({ kind: "enum", members: values.map((value) => ({ value })) });
const text = { kind: "string" };
const cat = object({ type: oneOf(1), name: text });
const dog = object({ type: oneOf(2), name: { kind: "integer" } });
const pets = { kind: "union", members: [cat, dog] };

test.each([
  [object({ a: text }), object({ a: { kind: "id" } }), []],
  [object({ a: text }), object({}), ["x.a: present only in ours"]],
  [
    object({ a: text }),
    object({ a: { ...text, optional: true } }),
    ["x.a: optional only in theirs"],
  ],
  [{ ...text, nullable: true }, text, ["x: nullable only in ours"]],
  [oneOf(1, 2), oneOf(2, 3), ["x: only ours has 1", "x: only theirs has 3"]],
  [
    { kind: "array", items: text },
    { kind: "array", items: { kind: "integer" } },
    ["x[]: ours is string, theirs is number"],
  ],
  [pets, { kind: "union", members: [dog, cat] }, []],
  [pets, cat, ["x.type: only ours has 2"]],
])("two types are compared in every aspect: %#", (ours, theirs, expected) => {
  const comparison = new Comparison();
  comparison.compare("read", "x", ofShape(ours, {}), ofShape(theirs, {}));
  expect(comparison.findings.differences).toEqual(expected.map((line) => `read ${line}`));
});

test.each([
  [{ type: 2, name: 7 }, []],
  [{ type: 1, name: 7 }, ["x.name: is number"]],
  [{ type: 1, name: null }, ["x.name: is null"]],
  [{ type: 1, age: 3 }, ["x.name: missing", "x.age: not in ours"]],
  [{ type: 3, name: "Rex" }, ["x.type: has unlisted 3"]],
])("an example is held against the member that its type names: %j", (value, expected) => {
  const faults = checkValue(value, ofShape(pets, {}), "x").filter(([, , how]) => how);
  expect(faults.map(([, place, how]) => `${place}: ${how}`)).toEqual(expected);
});

test("a difference with no explanation, and an explanation with no difference, are both caught", () => {
  const result = explain(["A.a: missing", "A.c: missing", "B.b: is null"], {
    listed: { reason: "r", places: { missing: ["A.{a,b}"] } },
    matching: { reason: "r", pattern: "is null$" },
    idle: { reason: "r", pattern: "is number$" },
  });
  expect(result).toMatchObject({
    unexplained: ["A.c: missing"],
    stale: ["A.b: missing", "idle: is number$"],
  });
});
