import { majorValue, match, routeKey, routes } from "routecord/routes";
import { expect, test } from "vitest";
import { fingerprint } from "../../src/limiter/fingerprint.ts";

const A = "862474250334586890";
const B = "862474250334586891";

test("every route matches its own path, and no alias is listed", () => {
  expect(routes.length).toBeGreaterThan(300);
  for (const route of routes)
    expect(match(route.method, route.path.replaceAll(/\{.*?\}/g, A))).toBe(route);
});

test.each([
  "/channels/1/messages/2",
  "channels/1/messages/2/",
  "/api/channels/1/messages/2?a=/b",
  "/v9/channels/1/messages/2",
  "https://discord.com/api/v10/channels/1/messages/2?",
  new URL("http://127.0.0.1:8080/api/v10/channels/1/messages/2"),
])("%s matches", (url) => {
  const route = match("patch", url);
  expect(route.path).toBe("/channels/{channel_id}/messages/{message_id}");
  expect(majorValue(route, url)).toBe("1");
});

test("literal segments win, and a dead end falls back to the parameter", () => {
  expect(match("GET", "/users/@me").path).toBe("/users/@me");
  expect(match("GET", "/users/%40me").path).toBe("/users/@me");
  expect(match("GET", "/channels/1/messages/pins").path).toBe(
    "/channels/{channel_id}/messages/pins",
  );
  expect(match("DELETE", "/channels/1/messages/pins").path).toContain("{message_id}");
});

test.each(["", "/", "/channels//messages", "/channels/1/nothing", "/constructor"])(
  "%j matches nothing",
  (url) => {
    expect(match("GET", url)).toBeUndefined();
  },
);

test("a major is one value, a webhook's two, or none", () => {
  const valueOf = (url) => majorValue(match("GET", url), url);
  expect(["/guilds/1/roles", "/webhooks/1/t", "/users/@me/guilds/1/member"].map(valueOf)).toEqual([
    "1",
    "1/t",
    "",
  ]);
});

test.each([
  [`/api/v10/channels/${A}/messages/${B}?a=1`, `/channels/${A}/messages/:id`],
  [`/channels/${A}/newer/${B}/7`, `/channels/${A}/newer/:id/7`],
  [`/newer/${A}`, "/newer/:id"],
  [`/guilds/${A}/newer/reactions/👍`, `/guilds/${A}/newer/reactions/:emoji`],
  [`/webhooks/${A}/secret/newer`, `/webhooks/${A}/${fingerprint("secret")}/newer`],
  [`/interactions/${A}/secret/newer`, "/interactions/:id/:interaction_token/newer"],
])("the key of %s masks all but its major", (url, key) => {
  expect(routeKey("get", url)).toBe(`GET ${key}`);
});
