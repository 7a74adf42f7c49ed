import { expect, test } from "vitest";
import { fingerprint } from "../../src/limiter/fingerprint.ts";
import { credentialsOf } from "../../src/routing/credentials.ts";
import { limitedRoute } from "../../src/routing/limited-route.ts";
import { snowflakeAt } from "../../src/helpers/snowflake.ts";
import { resolvePath } from "../../src/routing/path.ts";
import { api, HOOK_TOKEN, TOKEN } from "../client/scripted-server.ts";

const print = fingerprint(HOOK_TOKEN);
const routeOf = (endpoint, params, body, queueing = {}) =>
  limitedRoute(resolvePath(endpoint, params), body, credentialsOf(TOKEN, "Bot"), queueing);

test.each([
  [api.getChannel, ["1"], undefined],
  [api.post, ["1"], "/channels/1/messages"],
  [api.edit, ["1", "2"], "/channels/1/messages/2"],
  [api.remove, ["1", "2"], "/channels/1/messages/2"],
  [api.react, ["1", "2", "👍"], "/channels/1/messages/2 reactions"],
  [api.addRole, ["1", "2", "3"], "/guilds/1/members/2"],
  [api.hook, ["1", HOOK_TOKEN], `/webhooks/1/${print}`],
  [api.followUp, ["1", HOOK_TOKEN], print],
  [api.respond, ["7", HOOK_TOKEN], print],
  [api.openDm, [], undefined],
])("a lane is a write's path up to its second parameter (%#)", (endpoint, params, lane) => {
  expect(routeOf(endpoint, params).lane).toBe(lane);
  expect(routeOf(endpoint, params, undefined, { ordered: false }).lane).toBeUndefined();
});

test("a rename has a sublimit and a lane of its own, under the same key", () => {
  const key = "PATCH /channels/{channel_id}";
  expect(routeOf(api.editChannel, ["1"], { topic: null })).toMatchObject({
    key,
    sublimit: "rename",
    lane: "/channels/1 rename",
  });
  expect(routeOf(api.editChannel, ["1"], { nsfw: true })).toMatchObject({
    key,
    sublimit: undefined,
    lane: "/channels/1",
  });
});

test("deletions are keyed by the message's age", () => {
  const keyAt = (ageMs) =>
    routeOf(api.remove, ["1", snowflakeAt(Date.now() - ageMs)])
      .key.split("}")
      .at(-1);
  expect([0, 60_000, 15 * 86_400_000].map(keyAt)).toEqual([" (new)", "", " (old)"]);
});

test("bots, webhooks and interactions each have their own identity and credential", () => {
  const bot = fingerprint(TOKEN);
  const interaction = { identity: "interaction", global: false, credential: undefined };
  expect(routeOf(api.post, ["1"])).toMatchObject({
    identity: `bot:${bot}`,
    credential: bot,
    major: "1",
    global: true,
  });
  expect(routeOf(api.hook, ["1", HOOK_TOKEN])).toMatchObject({
    identity: "anonymous",
    credential: `1/${print}`,
    major: `1/${print}`,
    webhook: true,
    global: true,
  });
  expect(routeOf(api.followUp, ["1", HOOK_TOKEN])).toMatchObject({
    ...interaction,
    major: `1/${print}`,
  });
  expect(routeOf(api.hook, ["1", "aW50ZXJhY3Rpb246abc"])).toMatchObject(interaction);
  expect(routeOf(api.respond, ["7", HOOK_TOKEN])).toMatchObject({ ...interaction, major: "7" });
});
