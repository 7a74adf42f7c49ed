import { describe, expect, test } from "vitest";
import { onFake, STORES, times } from "../on-fake.ts";

const NETWORK = { latency: { roundTripMs: 10, jitterMs: 4 } };
const hi = { content: "hi" };
const applied = (fake) => fake.calls.filter((call) => call.applied);

const PAIRS = [
  [
    "in order",
    "channels.setOverwrite",
    (d, a, b) => [
      d.channels.setOverwrite(a, b, { type: 0, allow: "1" }),
      d.channels.update(a, { permission_overwrites: [] }),
    ],
  ],
  [
    "in order",
    "channels.update",
    (d, a, b) => [
      d.channels.update(a, { permission_overwrites: [] }),
      d.channels.setOverwrite(a, b, { type: 0, allow: "1" }),
    ],
  ],
  [
    "in order",
    "messages.create",
    (d, a) => [d.messages.create(a, hi), d.channels.update(a, { archived: true, locked: true })],
  ],
  [
    "in order",
    "reactions.add",
    (d, a, b) => [d.reactions.add(a, b, "👍"), d.channels.update(a, { archived: true })],
  ],
  [
    "in order",
    "channels.update",
    (d, a) => [d.channels.update(a, { archived: false }), d.messages.create(a, hi)],
  ],
  ["in order", "pins.add", (d, a, b) => [d.pins.add(a, b), d.messages.delete(a, b)]],
  ["in order", "pins.addLegacy", (d, a, b) => [d.pins.addLegacy(a, b), d.pins.remove(a, b)]],
  [
    "in order",
    "messages.update",
    (d, a, b, c) => [d.messages.update(a, b, hi), d.messages.bulkDelete(a, { messages: [c, b] })],
  ],
  [
    "in order",
    "channels.update",
    (d, a, b) => [
      d.channels.update(a, { position: 1 }),
      d.channels.reorder(b, [{ id: a, position: 2 }]),
    ],
  ],
  [
    "in order",
    "channels.update",
    (d, a) => [d.channels.update(a, { nsfw: true }), d.channels.delete(a)],
  ],
  [
    "in order",
    "members.addRole",
    (d, a, b, c) => [d.members.addRole(a, b, c), d.members.update(a, b, { roles: [] })],
  ],
  [
    "in order",
    "members.addRole",
    (d, a, b, c) => [d.members.addRole(a, b, c), d.guilds.prune(a, {})],
  ],
  [
    "in order",
    "bans.bulkCreate",
    (d, a, b) => [d.bans.bulkCreate(a, { user_ids: [b] }), d.bans.delete(a, b)],
  ],
  [
    "in order",
    "commands.update",
    (d, a, b) => [d.commands.update(a, b, { description: "x" }), d.commands.replaceAll(a, [])],
  ],
  [
    "in order",
    "webhooks.execute",
    (d, a) => [d.webhooks.execute(a, "token", hi), d.webhooks.delete(a)],
  ],
  [
    "at once",
    "members.addRole",
    (d, a, b, c) => [d.members.addRole(a, b, c), d.members.kick(a, b)],
  ],
  [
    "at once",
    "members.addRole",
    (d, a, b, c) => [d.members.addRole(a, b, c), d.bans.create(a, b, {})],
  ],
  [
    "at once",
    "members.addRole",
    (d, a, b, c) => [
      d.members.addRole(a, b, c),
      d.members.update(a, b, { communication_disabled_until: null }),
    ],
  ],
  [
    "in order",
    "channels.update",
    (d, a) => [d.channels.update(a, { name: "closed" }), d.channels.delete(a)],
  ],
  [
    "in order",
    "channels.update",
    (d, a) => [d.channels.update(a, { name: "a" }), d.channels.update(a, { nsfw: true })],
  ],
  [
    "in order",
    "channels.setOverwrite",
    (d, a, b, c) => [d.channels.setOverwrite(a, b, { type: 0 }), d.channels.deleteOverwrite(a, c)],
  ],
  [
    "in order",
    "members.update",
    (d, a, b) => [d.members.update(a, b, { nick: "a" }), d.members.update(a, b, { roles: [] })],
  ],
  [
    "in order",
    "members.update",
    (d, a, b) => [d.members.update(a, b, { nick: "a" }), d.members.kick(a, b)],
  ],
  [
    "in order",
    "a reply",
    (d, a, b) => [
      d.messages.create(a, { ...hi, message_reference: { message_id: b } }),
      d.messages.bulkDelete(a, { messages: [b, a] }),
    ],
  ],
  [
    "in order",
    "a forward",
    (d, a, b, c) => [
      d.messages.create(c, { message_reference: { type: 1, channel_id: a, message_id: b } }),
      d.messages.delete(a, b),
    ],
  ],
  [
    "at once",
    "a reply to another message",
    (d, a, b, c) => [
      d.messages.create(a, { ...hi, message_reference: { message_id: c } }),
      d.messages.delete(a, b),
    ],
  ],
  [
    "at once",
    "members.update",
    (d, a, b) => [d.members.update(a, b, { roles: [] }), d.members.kick(a, b)],
  ],
  ["at once", "messages.create", (d, a) => [d.messages.create(a, hi), d.channels.delete(a)]],
  [
    "at once",
    "messages.create",
    (d, a) => [d.messages.create(a, hi), d.channels.update(a, { nsfw: true })],
  ],
  [
    "at once",
    "webhooks.execute",
    (d, a, b) => [d.webhooks.execute(a, "token", hi), d.webhooks.deleteMessage(a, "token", b)],
  ],
];

test.each(PAIRS)("two writes go %s after %s (%#)", async (order, _, make) => {
  let out = 0;
  let overlapped = false;
  const fetch = async () => {
    overlapped ||= ++out > 1;
    await new Promise((resolve) => setTimeout(resolve, 20));
    out--;
    return Response.json({});
  };
  const { fake, discord } = await onFake({}, { fetch });
  const ids = [fake.id(), fake.id(), fake.id()];
  // The first round shows that the routes have no limits, so that only lanes hold the second back.
  await Promise.all(make(discord, ...ids));
  overlapped = false;
  await Promise.all(make(discord, ...ids));
  expect(overlapped ? "at once" : "in order").toBe(order);
});

describe.each(STORES)("in %s", (store) => {
  test("an edit passes a paused rename only if they share no field", async () => {
    const { fake, discord } = await onFake(NETWORK, {}, store);
    const id = fake.id();
    fake.setHiddenLimit("channels.update", { limit: 1, perMs: 500, scope: "shared" });
    await Promise.all([
      discord.channels.update(id, { topic: "a", rate_limit_per_user: 10 }),
      discord.channels.update(id, { topic: "b", rate_limit_per_user: 30 }),
      discord.channels.update(id, { rate_limit_per_user: 0 }),
      discord.channels.update(id, { nsfw: true }),
    ]);
    const order = applied(fake).map(({ body }) => body.rate_limit_per_user ?? "nsfw");
    expect(order).toEqual([10, "nsfw", 30, 0]);
  });

  test("behind a job of role changes, a kick goes at once and an edit pulls its member forward", async () => {
    const { fake, discord } = await onFake(NETWORK, {}, store);
    const [guild, role] = [fake.id(), fake.id()];
    const users = Array.from({ length: 100 }, () => fake.id());
    fake.setLimit("members.addRole", { model: "fixed_window", limit: 10, perMs: 10_000 });
    void times(100, (n) => discord.members.addRole(guild, users[n], role).catch(() => {}));
    await Promise.all([
      discord.members.kick(guild, users[98]),
      discord.members.update(guild, users[99], { roles: [] }),
    ]);
    const last = applied(fake).filter(({ params }) => params.user_id === users[99]);
    expect(last.map(({ name }) => name)).toEqual(["members.addRole", "members.update"]);
    expect(fake.callsTo("members.addRole").length).toBeLessThanOrEqual(10);
  });
});
