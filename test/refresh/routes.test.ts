import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { operationKey } from "../../src/route-index/schemas.ts";
import { signaturesOf } from "../../src/route-index/shapes.ts";
import { readOutput } from "../../codegen/spec/model/output.ts";
import { fieldsIn, reachable } from "../../codegen/spec/model/shapes.ts";
import { FINDERS, planProbe, TEST_GUILD } from "../../src/probe/plan.ts";

const BUCKETMAP = "../shared/data/bucketmap-index.json";

const { index, schemas } = readOutput("routes");
const signatures = Object.values(schemas.operations).flatMap(signaturesOf);
const label = ({ method, path }) => `${method} ${path}`;
const isGuildCommand = ({ path }) => /^\/applications\/.*\/guilds\/.*\/commands/.test(path);
const DOCUMENTED = [
  "GET /applications/{application_id}/skus",
  "PATCH /guilds/{guild_id}/members/@me/nick",
];
const OWN_GUILDS = ["GET /users/@me/guilds", "DELETE /users/@me/guilds/{guild_id}"];

test.skipIf(!existsSync(BUCKETMAP))(
  "the index differs from bucketmap's only by what other sources prove",
  () => {
    const theirs = JSON.parse(readFileSync(BUCKETMAP, "utf8"));
    for (const route of theirs) {
      if (isGuildCommand(route)) {
        Object.assign(route, {
          major: "guild_id",
          family: route.family && `${route.family} in a guild`,
        });
      }
      if (DOCUMENTED.includes(label(route))) route.source = "discord";
      if (OWN_GUILDS.includes(label(route)))
        Object.assign(route, { model: "single", family: "own" });
    }
    const facts = (routes) =>
      routes.map((route) => {
        const { name, source, auth, major, global, model, family } = route;
        const sharesWith = routes.filter((other) => family && other.family === family).map(label);
        return { route: label(route), name, source, auth, major, global, model, sharesWith };
      });
    const isAdded = ({ path }) => /^\/oauth2\/(token|device)/.test(path);
    expect(facts(index.filter((route) => !isAdded(route)))).toEqual(facts(theirs));
    expect(index.filter(isAdded).map(label)).toEqual([
      "POST /oauth2/device/authorize",
      "POST /oauth2/token",
      "POST /oauth2/token/revoke",
    ]);
  },
);

test("guild commands are counted for each guild, and share no family with global ones", () => {
  const routes = index.filter(isGuildCommand);
  expect(routes.map(({ major }) => major)).toEqual(Array(9).fill("guild_id"));
  const families = routes.flatMap(({ family }) => family ?? []);
  expect(index.filter(({ family }) => families.includes(family)).every(isGuildCommand)).toBe(true);
});

test.each(["oauth2.getAuthorization", "oauth2.getUserInfo", "users.listConnections"])(
  "%s takes only a bearer token",
  (name) => expect(signatures.find((each) => each.name === name).auth).toEqual(["oauth2"]),
);

test("the exercised routes are the probe's plan, and every other says why not", () => {
  const exercised = index.filter(({ coverage }) => coverage === "exercised");
  expect(
    planProbe(exercised)
      .map(({ path }) => `GET ${path}`)
      .sort(),
  ).toEqual(exercised.map(label).sort());
  const unexplained = index.filter(({ notes }) => !notes?.at(-1).startsWith("Not probed: "));
  expect(unexplained).toEqual(exercised);
});

test("the plan reads each value before a route needs it", () => {
  const read = new Set();
  for (const { path, params, query } of planProbe(index)) {
    for (const value of Object.values({ ...params, ...query }).filter(
      (each) => each !== TEST_GUILD,
    )) {
      expect(read, `${path} needs ${value}`).toContain(FINDERS[value].route);
    }
    read.add(path);
  }
  expect(read).toContain("/channels/{channel_id}/messages/{message_id}");
});

test("the plan leaves out writes, bearer routes and what cannot be found", () => {
  const routes = [
    { method: "DELETE", path: "/guilds/{guild_id}", auth: ["bot"] },
    { method: "GET", path: "/users/@me", auth: ["oauth2"] },
    { method: "GET", path: "/channels/{channel_id}", auth: ["bot"] },
    { method: "GET", path: "/guilds/{guild_id}/roles", auth: ["bot"] },
  ];
  expect(planProbe(routes).map(({ path }) => path)).toEqual(["/guilds/{guild_id}/roles"]);
});

test("every list with a cursor or an offset is paged, by its largest page", () => {
  const queryOf = ({ query }) => schemas.types[query?.name]?.fields ?? {};
  const official = new Set(
    index
      .filter(({ source }) => source === "discord")
      .map(({ path }) => path.replaceAll(/\{.*?\}/g, "{}")),
  );
  const lists = Object.entries(schemas.operations)
    .filter(([key]) => official.has(key.split(" ")[1]))
    .map(([, operation]) => operation)
    .filter((operation) =>
      ["before", "after", "offset"].some((name) => name in queryOf(operation)),
    );
  expect(lists.length).toBeGreaterThanOrEqual(19);
  for (const list of lists)
    expect(list.wire?.paging?.size, list.name).toBe(queryOf(list).limit.max);
});

test("every major parameter is an id of its own kind", () => {
  const majors = signatures
    .flatMap(({ params }) => params)
    .filter(({ name }) => ["channel_id", "guild_id", "webhook_id"].includes(name));
  expect(new Set(majors.map(({ name, shape }) => `${name} ${shape.of}`))).toEqual(
    new Set(["channel_id channel", "guild_id guild", "webhook_id webhook"]),
  );
});

test("no type hides a global", () => {
  expect(Object.keys(schemas.types).filter((name) => name in globalThis)).toEqual([]);
});

test("every function has a summary of our own", () => {
  expect(signatures.filter(({ summary }) => !summary).map(({ name }) => name)).toEqual([]);
});

test("every function links to its docs, and a follow-up not to a webhook's", () => {
  const docs = Object.fromEntries(signatures.map((each) => [each.name, each.docs]));
  expect(Object.keys(docs).filter((name) => !docs[name])).toEqual([]);
  expect(docs).toMatchObject({
    "webhooks.execute": "https://docs.discord.com/developers/resources/webhook#execute-webhook",
    "interactions.createFollowup":
      "https://docs.discord.com/developers/interactions/receiving-and-responding#create-followup-message",
    "widgetConfigs.listLayouts":
      "https://docs.discord.food/resources/widgets#get-layout-definitions",
  });
});

test("every field that messages, channels, roles, members, commands and interactions send is described", () => {
  const resources =
    /^(messages|channels|threads|roles|members|commands|guildCommands|interactions)\./;
  const bodies = Object.entries(schemas.operations)
    .filter(([key]) =>
      index.some((entry) => operationKey(entry) === key && entry.source === "discord"),
    )
    .flatMap(([, operation]) => signaturesOf(operation))
    .filter(({ name }) => resources.test(name))
    .map(({ body }) => body);
  const fields = [...reachable(bodies, schemas.types)].flatMap((name) =>
    fieldsIn(schemas.types[name], name),
  );
  expect(fields.length).toBeGreaterThan(500);
  expect(fields.filter(({ field }) => !field.description).map(({ path }) => path)).toEqual([]);
  expect(schemas.types.MessageCreateRequest.fields.content.max).toBe(2000);
});

test("no body holds an answer's type, which would make its lists readonly for readers", () => {
  const sent = reachable(
    signatures.map(({ body }) => body),
    schemas.types,
  );
  expect([...sent].filter((name) => name.endsWith("Response"))).toEqual([]);
});
