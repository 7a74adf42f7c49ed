import { expect, test } from "vitest";
import schemas from "../../routes/schemas.json" with { type: "json" };
import { startBot } from "./bot.ts";
import { least } from "./least.ts";

const hi = { content: "hi" };

/** What Discord's docs require beyond the schema. */
const ALSO_NEEDED = {
  "bans.bulkCreate": { user_ids: ["1"] },
  "bans.bulkCreateV2": { user_ids: ["1"] },
  "commands.create": { description: "x" },
  "guildCommands.create": { description: "x" },
  "interactions.createFollowup": hi,
  "lobbies.createMessage": hi,
  "messages.create": hi,
  "oauth2.exchangeCode": { code: "code" },
  "oauth2.exchangeDeviceCode": { device_code: "device" },
  "oauth2.refreshToken": { refresh_token: "refresh" },
  "scheduledEvents.create": { scheduled_end_time: "2026-10-03T00:00:00Z" },
  "threads.create": { message: hi },
  "webhooks.execute": hi,
};

test("every function's smallest valid call passes the fake's checks", async () => {
  const { fake, bot } = await startBot();
  const nextId = () => fake.id();
  const signatures = Object.values(schemas.operations).flatMap((each) => [
    each,
    ...(each.aliases ?? []),
  ]);
  const refused = [];
  for (const { name, params, body, query } of signatures) {
    const [resource, verb] = name.split(".");
    const call = bot[resource][verb];
    const args = params.map((param) => {
      if (/token$|^code$/.test(param.name)) return `token-${nextId()}`;
      return /^emoji(_name)?$/.test(param.name) ? "👍" : least(param.shape, nextId);
    });
    if (body) args.push(Object.assign(least(body, nextId), ALSO_NEEDED[name]));
    const bearer = call.route.auth.every((kind) => kind === "oauth2");
    const options = {
      ...(query && least(query, nextId)),
      ...(bearer && { auth: { bearer: "b" } }),
    };
    await call(...args, options).catch((error) => refused.push(`${name}: ${error.message}`));
  }
  expect(refused).toEqual([]);
  expect(fake.calls.filter(({ applied }) => applied)).toHaveLength(signatures.length);
});
