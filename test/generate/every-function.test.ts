import { inspect } from "node:util";
import { createClient, memoryStore } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import { afterAll, expect, test, vi } from "vitest";
import { placeholdersOf } from "../../src/route-index/route-index.ts";
import { operationKey } from "../../src/route-index/schemas.ts";
import index from "../../routes/index.json" with { type: "json" };
import schemas from "../../routes/schemas.json" with { type: "json" };
import { fingerprint } from "../../src/limiter/fingerprint.ts";

// What is expected comes from routes/, never from the generated code that is on trial.
const cases = index.flatMap((entry) => {
  const operation = schemas.operations[operationKey(entry)];
  return [operation, ...(operation.aliases ?? [])].map((signature) => ({
    name: signature.name,
    entry,
    operation,
    signature,
  }));
});

const fake = await createFakeDiscord({ limits: false, store: false, validate: false });
afterAll(() => fake.close());

const store = memoryStore();
const join = vi.spyOn(store, "join");
const discord = createClient({
  token: "secret.bot.token",
  baseUrl: fake.baseUrl,
  store,
  limits: { globalPerSecond: 10_000 },
});
const enqueue = vi.spyOn(join.mock.results[0].value.scheduler, "enqueue");
afterAll(() => discord.close());

const resolve = (shape) => (shape.kind === "ref" ? resolve(schemas.types[shape.name]) : shape);

/** The least value of a shape. `seed` tells one path parameter from the next. */
function sample(given, seed = 0) {
  const shape = resolve(given);
  const samples = {
    id: () => `12345678901234567${seed}`,
    string: () => `text${seed}`,
    integer: () => 1,
    number: () => 1,
    flags: () => 0,
    boolean: () => true,
    literal: () => shape.value,
    enum: () => shape.members[0].value,
    union: () => sample(shape.members[0], seed),
    array: () => Array.from({ length: shape.min ?? 0 }, () => sample(shape.items)),
    file: () => new File(["bytes"], "a.png"),
    object: () =>
      Object.fromEntries(
        Object.entries(shape.fields)
          .filter(([, field]) => !field.optional)
          .map(([name, field]) => [name, sample(field)]),
      ),
  };
  return samples[shape.kind]?.() ?? {};
}

test("the client has these functions and no others, and they print no secret", () => {
  const names = Object.entries(discord).flatMap(([resource, members]) =>
    Object.entries(members).flatMap(([verb, fn]) => (fn.route ? `${resource}.${verb}` : [])),
  );
  expect(new Set(names)).toEqual(new Set(cases.map(({ name }) => name)));
  const printed = inspect(discord, { depth: null, getters: true, showHidden: true });
  expect(printed).toContain("/channels/{channel_id}");
  expect(printed).not.toContain("secret.bot.token");
});

test.each(cases)("$name sends its method and path, under its bucket key", async (each) => {
  const { name, entry, operation, signature } = each;
  const [resource, verb] = name.split(".");
  const detached = discord[resource][verb];
  const auth = operation.auth ?? entry.auth;
  expect(detached.route).toEqual({
    method: entry.method,
    path: entry.path,
    major: entry.major,
    family: entry.family,
    global: signature.global ?? entry.global,
    model: entry.model,
    auth,
    aliasOf: signature === operation ? undefined : operation.name,
  });
  expect("all" in detached).toBe(signature.wire?.paging !== undefined);

  const values = signature.params.map(({ shape }, position) => sample(shape, position));
  const placeholders = placeholdersOf(entry.path);
  const valueOf = (placeholder) => values[placeholders.indexOf(placeholder)];
  const options = {
    ...(signature.query && sample(signature.query)),
    ...(auth.every((kind) => kind === "oauth2") && { auth: { bearer: "bearer" } }),
    searchParams: { mark: name },
  };
  fake.reset();
  enqueue.mockClear();
  fake.on(`${entry.method} ${entry.path}`, () => null);
  await detached(...values, ...(signature.body ? [sample(signature.body)] : []), options);

  expect(fake.calls).toHaveLength(1);
  const [call] = fake.calls;
  const url = new URL(call.url, fake.origin);
  expect(call.method).toBe(entry.method);
  expect(url.pathname).toBe(entry.path.replaceAll(/\{(\w+)\}/g, (_, key) => valueOf(key)));
  expect(url.searchParams.get("mark")).toBe(name);

  const key = `${entry.method} ${entry.path}`;
  const [id = "", token] = entry.major?.split("+").map(valueOf) ?? [];
  expect(call.bucket).toMatch(`${entry.family ?? key}:${id}`);

  expect(enqueue).toHaveBeenCalledOnce();
  const [[route]] = enqueue.mock.calls;
  // Callbacks name no major, but each interaction's is limited alone. A token is never a key.
  const major = entry.path.startsWith("/interactions/") ? values[0] : id;
  expect(route).toMatchObject({
    key: signature.wire?.hidden === "message_age" ? `${key} (old)` : key,
    major: token ? `${major}/${fingerprint(token)}` : major,
    family: entry.family,
    global: signature.global ?? entry.global,
  });
});
