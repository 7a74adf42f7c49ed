import { createClient } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import { expect, test } from "vitest";
import schemas from "../../routes/schemas.json" with { type: "json" };

const promising = Object.values(schemas.operations).filter(({ resultHas }) => resultHas);

test.each(promising)("$name has the fields that its type promises", async (operation) => {
  await using fake = await createFakeDiscord({ limits: false });
  await using discord = createClient({ token: "t", baseUrl: fake.baseUrl });
  const guild_id = fake.addGuild().id;
  const { id } = await discord.channels.create(guild_id, { name: "a" });
  const poll = { question: { text: "a" }, answers: [{ poll_media: { text: "b" } }] };
  const event = await discord.scheduledEvents.create(guild_id, {
    name: "a",
    entity_type: 3,
    entity_metadata: { location: "b" },
    privacy_level: 2,
    scheduled_start_time: new Date(Date.now() + 60_000),
    scheduled_end_time: new Date(Date.now() + 120_000),
  });
  const thread = await discord.threads.create(id, { name: "a", type: 11 });

  const [resource, verb] = operation.name.split(".");
  const params = {
    guild_id,
    channel_id: resource === "threads" ? thread.id : id,
    message_id: (await discord.messages.create(id, { poll })).id,
    code: (await discord.invites.create(id)).code,
    user_id: fake.botId,
    guild_scheduled_event_id: event.id,
  };
  const { fields, when } = operation.resultHas;
  const args = operation.params.map(({ name }) => params[name] ?? fake.id());
  const result = await discord[resource][verb](...args, when && { [when]: true });

  // Nobody subscribes to the fake's events.
  const items = [result].flat();
  expect(items.length > 0).toBe(!verb.endsWith("Users"));
  expect(items.flatMap((item) => fields.filter((name) => item[name] == null))).toEqual([]);
});
