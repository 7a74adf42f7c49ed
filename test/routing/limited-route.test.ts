import { expect, test } from "vitest";
import { fingerprint } from "../../src/limiter/fingerprint.ts";
import { credentialsOf } from "../../src/routing/credentials.ts";
import { limitedRoute } from "../../src/routing/limited-route.ts";
import { snowflakeAt } from "../../src/helpers/snowflake.ts";
import { resolvePath } from "../../src/routing/path.ts";
import { endpointOf } from "./endpoints.ts";

const TOKEN = "MTIzNDU2.bot-secret.xyz";
const HOOK_TOKEN = "hook-secret_0123456789";

const print = fingerprint(HOOK_TOKEN);
const routeOf = (name, params, body, queueing = {}) =>
  limitedRoute(resolvePath(endpointOf(name), params), body, credentialsOf(TOKEN, "Bot"), queueing);

test.each([
  ["channels.get", ["1"], undefined],
  ["messages.create", ["1"], "/channels/1/messages"],
  ["messages.update", ["1", "2"], "/channels/1/messages/2"],
  ["messages.delete", ["1", "2"], "/channels/1/messages/2"],
  ["reactions.add", ["1", "2", "👍"], "/channels/1/messages/2 reactions"],
  ["members.addRole", ["1", "2", "3"], "/guilds/1/members/2 roles"],
  ["webhooks.execute", ["1", HOOK_TOKEN], `/webhooks/1/${print}`],
  ["interactions.createFollowup", ["1", HOOK_TOKEN], print],
  ["interactions.respond", ["7", HOOK_TOKEN], print],
  ["users.createDm", [], undefined],
])("a write's lane names what it changes (%#)", (name, params, lane) => {
  expect(routeOf(name, params).lane).toBe(lane);
  expect(routeOf(name, params, undefined, { ordered: false }).lane).toBeUndefined();
});

test("a rename has a sublimit, and a lane for each field, under the same key", () => {
  const key = "PATCH /channels/{channel_id}";
  expect(routeOf("channels.update", ["1"], { topic: null })).toMatchObject({
    key,
    sublimit: "rename",
    lane: "/channels/1 topic",
  });
  const edit = routeOf("channels.update", ["1"], { nsfw: true });
  expect([edit.key, edit.sublimit, edit.lane]).toEqual([key, undefined, "/channels/1 nsfw"]);
});

test("deletions are keyed by the message's age", () => {
  const keyAt = (ageMs) =>
    routeOf("messages.delete", ["1", snowflakeAt(Date.now() - ageMs)])
      .key.split("}")
      .at(-1);
  expect([0, 60_000, 15 * 86_400_000].map(keyAt)).toEqual([" (new)", "", " (old)"]);
});

test("bots, webhooks and interactions each have their own identity and credential", () => {
  const bot = fingerprint(TOKEN);
  const interaction = { identity: "interaction", global: false, credential: undefined };
  expect(routeOf("messages.create", ["1"])).toMatchObject({
    identity: `bot:${bot}`,
    credential: bot,
    major: "1",
    global: true,
  });
  expect(routeOf("webhooks.execute", ["1", HOOK_TOKEN])).toMatchObject({
    identity: "anonymous",
    credential: `1/${print}`,
    major: `1/${print}`,
    webhook: true,
    global: true,
  });
  expect(routeOf("interactions.createFollowup", ["1", HOOK_TOKEN])).toMatchObject({
    ...interaction,
    major: `1/${print}`,
  });
  expect(routeOf("webhooks.execute", ["1", "aW50ZXJhY3Rpb246abc"])).toMatchObject(interaction);
  expect(routeOf("interactions.respond", ["7", HOOK_TOKEN])).toMatchObject({
    ...interaction,
    major: "7",
  });
});
