import { expect, test } from "vitest";
import {
  failure,
  HOOK_TOKEN,
  ok,
  reply,
  reset,
  scripted,
  stall,
  tooMany,
} from "../scripted-server.ts";

const forbidden = reply(403, { message: "Missing Permissions", code: 50013 });

test.each([
  ["DiscordError", forbidden, {}],
  ["RateLimitError", tooMany(3600), {}],
  ["NetworkError", reset, {}],
  ["TimeoutError", stall, { timeoutMs: 50 }],
  ["ArgumentError", ok, { priority: "high" }],
])("a %s names the path's values, as its events do", async (name, answer, options) => {
  const events = [];
  const { discord } = await scripted([answer], {
    retries: 0,
    onEvent: (event) => events.push(event),
  });
  const params = { guild_id: "1", user_id: "2", role_id: "3" };
  const error = await failure(discord.members.addRole("1", "2", "3", options));
  expect([error.name, error.params]).toEqual([name, params]);
  expect(events.length > 0).toBe(name !== "ArgumentError");
  for (const event of events) expect(event.params).toEqual(params);
});

test("params are decoded, hold no token, and are there for any path and for paging", async () => {
  const { discord, request } = await scripted([forbidden]);
  const [first, second] = ["1200000000000000001", "1200000000000000002"];
  const errors = await Promise.all(
    [
      discord.reactions.add("1", "2", "👍"),
      discord.webhooks.deleteMessage("1", HOOK_TOKEN, "2"),
      request("GET", `/novelties/${first}/parts/${second}/${HOOK_TOKEN.repeat(3)}?a=b/c`),
      discord.messages.list.all("5", { around: "1" }).next(),
      discord.webhooks.execute(HOOK_TOKEN, "1", {}),
    ].map(failure),
  );
  expect(errors.map(({ params }) => params)).toEqual([
    { channel_id: "1", message_id: "2", emoji_name: "👍" },
    { webhook_id: "1", message_id: "2" },
    { id: first, id_2: second },
    { channel_id: "5" },
    {},
  ]);
});

test("the error of a bearer function's own call keeps its params", async () => {
  const { discord } = await scripted([forbidden]);
  const auth = { bearer: () => discord.oauth2.refreshToken({ refresh_token: "a" }) };
  const error = await failure(discord.members.getCurrent("1", { auth }));
  expect([error.route, error.params]).toEqual(["POST /oauth2/token", {}]);
});

test("an error's JSON has its name, message, status, code, params and cause", async () => {
  const { discord } = await scripted([forbidden, reply(500, { message: "Oops" })]);
  const asJson = async (call) => JSON.parse(JSON.stringify(await failure(call)));
  expect(await asJson(discord.members.addRole("1", "2", "3"))).toMatchObject({
    name: "DiscordError",
    message: expect.stringContaining("403 Missing Permissions"),
    status: 403,
    code: 50013,
    params: { guild_id: "1", user_id: "2", role_id: "3" },
  });
  expect(await asJson(discord.roles.create("1", {}))).toMatchObject({
    name: "OutcomeUnknownError",
    params: { guild_id: "1" },
    cause: { name: "DiscordError", status: 500, params: { guild_id: "1" } },
  });
});
