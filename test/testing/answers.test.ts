import * as v from "valibot";
import { expect, onTestFinished, test, vi } from "vitest";
import { operationKey } from "../../src/route-index/schemas.ts";
import index from "../../routes/index.json" with { type: "json" };
import schemas from "../../routes/schemas.json" with { type: "json" };
import { Samples } from "../../src/testing/api/samples.ts";
import { startFake } from "./wire.ts";

/** A strict validator for a shape. It shares nothing with the code that makes the answers. */
function validator(shape) {
  const { min = -Infinity, max = Infinity } = shape;
  const length = v.check((value) => value.length >= min && value.length <= max);
  const bounds = [v.minValue(min), v.maxValue(max)];
  const digits = v.regex(/^\d+$/);
  const formats = {
    "date-time": v.isoTimestamp(),
    uri: v.url(),
    "data-uri": v.startsWith("data:"),
    permissions: digits,
  };
  const schema = {
    unknown: () => v.unknown(),
    null: () => v.null(),
    boolean: () => v.boolean(),
    integer: () => v.pipe(v.number(), v.integer(), ...bounds),
    flags: () => v.pipe(v.number(), v.integer()),
    number: () => v.pipe(v.number(), ...bounds),
    string: () => v.pipe(v.string(), formats[shape.format] ?? length),
    id: () => v.pipe(v.string(), digits),
    bigint: () => v.pipe(v.string(), digits),
    literal: () => v.literal(shape.value),
    enum: () =>
      shape.open
        ? v.custom((value) => typeof value === typeof shape.members[0].value)
        : v.picklist(shape.members.map(({ value }) => value)),
    array: () => v.pipe(v.array(validator(shape.items)), length),
    map: () => v.record(v.string(), validator(shape.values)),
    union: () => v.union(shape.members.map(validator)),
    ref: () => v.lazy(() => validator({ open: shape.open, ...schemas.types[shape.name] })),
    object: () =>
      v.strictObject(
        Object.fromEntries(
          Object.entries(shape.fields).map(([name, field]) => [
            name,
            field.optional ? v.optional(validator(field)) : validator(field),
          ]),
        ),
      ),
  }[shape.kind]();
  return shape.nullable ? v.nullable(schema) : schema;
}

function problems(shape, value) {
  const { issues = [] } = v.safeParse(validator(shape), value);
  return issues.map((issue) => `${v.getDotPath(issue)}: ${issue.message}`);
}

const samples = new Samples(schemas.types, () => "42", Date.now);

/** A request body with every optional field present, to try what the fake echoes. */
function everything(shape, depth = 0) {
  const resolved = samples.resolve(shape);
  if (resolved.kind === "union") return everything(resolved.members[0], depth);
  if (resolved.kind === "array") return depth > 4 ? [] : [everything(resolved.items, depth + 1)];
  if (resolved.kind !== "object")
    return samples.fill({ ...resolved, nullable: false }, undefined, {});
  const fields = Object.entries(resolved.fields);
  return Object.fromEntries(fields.map(([name, field]) => [name, everything(field, depth + 1)]));
}

test.each([
  ["no body", false, () => undefined],
  ["no body", true, () => undefined],
  ["every field of its body", false, (body) => body && everything(body)],
  ["every field of its body", true, (body) => body && everything(body)],
])(
  "every route, sent %s with store: %s, answers with data that fits its schema",
  async (_, store, bodyFor) => {
    const { fake, send } = await startFake({ limits: false, validate: false, store });
    let nextId = 1001;
    const wrong = [];
    for (const route of index) {
      const { name, body, result, resultOptional, wire, auth } =
        schemas.operations[operationKey(route)];
      const path = route.path.replaceAll(/\{[^}]+\}/g, () => String(nextId++));
      const query = resultOptional?.unless ? `?${resultOptional.unless}=true` : "";
      const token = (auth ?? route.auth).includes("bot") ? "Bot a" : "Bearer b";
      const sent = route.method === "GET" ? undefined : bodyFor(body);
      const answer = await send(`${route.method} ${path}${query}`, sent, token);

      expect(fake.calls.at(-1)).toMatchObject({ template: route.path, method: route.method });
      // A bulk ban of nobody fails.
      if (answer.body.code === 500_000) continue;
      expect(result ? [200, 201] : [204], name).toContain(answer.status);
      if (wire?.result === "bytes") expect(answer.body).toMatch(/^.PNG/);
      else if (result)
        wrong.push(...problems(result, answer.body).map((text) => `${name} ${text}`));
    }
    expect(wrong).toEqual([]);
    expect(fake.calls).toHaveLength(index.length);
  },
);

test("the validator notices a missing, mistyped or unknown field", async () => {
  const { send } = await startFake();
  const { result } = schemas.operations["GET /channels/{}/messages/{}"];
  const { body } = await send("GET /channels/1/messages/2");
  for (const change of [{ id: undefined }, { author: { ...body.author, id: 1 } }, { more: 1 }]) {
    expect(problems(result, { ...body, ...change })).toHaveLength(1);
  }
});

test("ids of the path and fields of the body come back", async () => {
  const { fake, send } = await startFake();
  const answer = async (...call) => (await send(...call)).body;
  expect(await answer("PATCH /channels/11", { name: "general", topic: "hello" })).toMatchObject({
    id: "11",
    name: "general",
    topic: "hello",
  });
  expect(await answer("POST /guilds/12/channels", { name: "talk", type: 2 })).toMatchObject({
    guild_id: "12",
    type: 2,
  });
  expect(await answer("GET /channels/11")).toMatchObject({ id: "11", type: 0 });
  expect(await answer("GET /guilds/12/members/13")).toMatchObject({ user: { id: "13" } });
  expect(await answer("GET /users/@me")).toMatchObject({ id: fake.botId });
  expect(await answer("GET /invites/abc")).toMatchObject({ code: "abc" });
  expect(
    await answer("PUT /applications/14/commands", [
      { name: "a", type: 2 },
      { name: "b", type: 2 },
    ]),
  ).toMatchObject([
    { name: "a", application_id: "14" },
    { name: "b", application_id: "14" },
  ]);
});

test("what a call creates has an id of its own", async () => {
  const { send } = await startFake();
  const thread = await send("POST /channels/11/threads", { name: "side" });
  expect(thread.body.id).not.toBe("11");
  expect(thread.body.parent_id).toBe("11");
  const { body } = await send("GET /channels/11/threads/search");
  expect(body.threads).toMatchObject([{ id: expect.not.stringMatching(/^11$/), parent_id: "11" }]);
  expect((await send("GET /channels/11")).body.parent_id).toBeNull();
});

test("the first unknown route brings a warning that names fake.on, and no token", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { send } = await startFake();
  await send("GET /gateway");
  expect(warn).not.toHaveBeenCalled();
  const { body } = await send("POST /webhooks/1/secret/novelty", {});
  await send("GET /nowhere");
  expect(body).toEqual({ message: "404: Not Found", code: 0 });
  expect(warn).toHaveBeenCalledOnce();
  expect(warn.mock.calls[0][0]).toContain('fake.on("POST /webhooks/…"');
  expect(warn.mock.calls[0][0]).not.toContain("secret");
});

test("an unknown path gets a 404, and a broken body a 400", async () => {
  const { fake, send } = await startFake();
  expect(await send("GET /nowhere")).toMatchObject({ status: 404, body: { code: 0 } });
  const response = await fetch(`${fake.baseUrl}/channels/1/messages`, {
    method: "POST",
    headers: { authorization: "Bot a", "content-type": "application/json" },
    body: "{",
  });
  expect([response.status, (await response.json()).code]).toEqual([400, 50109]);
  expect(Buffer.from(fake.calls[1].bytes).toString()).toBe("{");
  expect(fake.messages("1")).toEqual([]);
});
