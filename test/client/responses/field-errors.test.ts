import { expect, test } from "vitest";
import { failure, reply, scripted } from "../scripted-server.ts";

const invalid = (errors) => ({ code: 50035, message: "Invalid Form Body", errors });

async function errorFor(status, body) {
  const { discord } = await scripted([reply(status, body)]);
  return failure(discord.channels.get("1"));
}

test.each([
  [invalid({ a: ["one", "two"] }), ["a: one", "a: two"]],
  [invalid({ a: { b: "one" }, c: { _errors: ["two"] } }), ["a.b: one", "c: two"]],
  [invalid({ a: [{}, { b: ["one"] }] }), ["a[1].b: one"]],
  [invalid({ a: [{ code: "X", message: "one", hint: "two" }] }), ["a: one", "a.hint: two"]],
  [invalid({ message: ["one"], code: ["two"] }), ["message: one", "code: two"]],
  [invalid(["one"]), ["body: one"]],
  [invalid("one"), ["body: one"]],
  [
    { target_users_file: ["Line 5: bad", "Line 6: worse"] },
    ["target_users_file: Line 5: bad", "target_users_file: Line 6: worse"],
  ],
  [{ message: "Bad", code: 0, name: ["one"] }, ["name: one"]],
  [{ message: ["one"] }, ["message: one"]],
  [{ error: "invalid_grant", error_description: "Expired" }, []],
])("no text of %j is dropped", async (body, lines) => {
  const { fields, message } = await errorFor(400, body);
  expect(fields.map((field) => `${field.path || "body"}: ${field.message}`)).toEqual(lines);
  expect(message.split("\n  ").slice(1)).toEqual(lines);
});

test("only a 400 has complaints at its top", async () => {
  expect((await errorFor(403, { message: "No", ray_id: "abc" })).fields).toEqual([]);
});

test("a tree past the limit of depth says so", async () => {
  const errors = Array.from({ length: 50 }).reduce((inner) => ({ a: inner }), "text");
  expect((await errorFor(400, invalid(errors))).message).toContain("nested too deeply");
});
