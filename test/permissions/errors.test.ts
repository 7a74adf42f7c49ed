import { inspect } from "node:util";
import { expect, test } from "vitest";
import { endpoints } from "../../generated/endpoints.ts";
import { routePermissions } from "../../generated/permissions.ts";
import index from "../../routes/index.json" with { type: "json" };
import { startBot } from "../testing/bot.ts";

async function failed(name, code, call) {
  const { fake, bot } = await startBot();
  fake.fail(name, { status: 403, code, message: "No" });
  const error = await call(bot, fake.id()).catch((thrown) => thrown);
  expect(fake.calls).toHaveLength(1);
  return error;
}

test("every official route under a guild or a channel has an entry", () => {
  const listed = new Set(routePermissions.map(({ route }) => `${route.method} ${route.path}`));
  const under = index
    .filter(({ source, path }) => source === "discord" && /\{(guild|channel)_id\}/.test(path))
    .map(({ method, path }) => `${method} ${path}`);
  expect(under.length).toBeGreaterThan(150);
  expect(under.filter((route) => !listed.has(route))).toEqual([]);
  expect(endpoints.filter(({ needs }) => needs).length).toBeGreaterThan(100);
});

test.each([50001, 50013])("an error with the code %i says what the route needs", async (code) => {
  const error = await failed("messages.delete", code, (bot, id) => bot.messages.delete(id, id));
  expect(error.needs).toEqual({
    usually: ["ViewChannel"],
    sometimes: ["ManageMessages"],
    hierarchy: false,
  });
  expect(error.message).toBe(
    `DELETE /channels/{channel_id}/messages/{message_id}: 403 No (code ${code}). ` +
      "This route usually needs ViewChannel, and may need ManageMessages",
  );
});

test("it says where the hierarchy applies, through request too", async () => {
  const error = await failed("members.kick", 50013, (bot, id) =>
    bot.request("DELETE", `/guilds/${id}/members/${id}`),
  );
  expect(error.needs).toEqual({ usually: ["KickMembers"], sometimes: [], hierarchy: true });
  expect(error.message).toMatch(/needs KickMembers, and may need a higher role$/);
});

test("it says when the route needs no permission", async () => {
  const error = await failed("guilds.get", 50001, (bot, id) => bot.guilds.get(id));
  expect(error.message).toMatch(/needs no permission$/);
});

test("it says nothing for another code, or where nothing is known", async () => {
  for (const error of [
    await failed("members.kick", 60003, (bot, id) => bot.members.kick(id, id)),
    await failed("users.get", 50001, (bot, id) => bot.users.get(id)),
    await failed("scheduledEvents.countUsers", 50013, (bot, id) =>
      bot.scheduledEvents.countUsers(id, id),
    ),
  ]) {
    expect(error).not.toHaveProperty("needs");
    expect(error.message).toMatch(/\(code \d+\)$/);
  }
});

test("the body that is kept for explainDenial shows in no log", async () => {
  const error = await failed("members.add", 50013, (bot, id) =>
    bot.members.add(id, id, { access_token: "the-users-token" }),
  );
  const shown = inspect(error, { showHidden: true, depth: 9 }) + JSON.stringify(error);
  expect(shown).not.toContain("the-users-token");
});
