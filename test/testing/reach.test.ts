import { Permission as P } from "routecord";
import { expect, test } from "vitest";
import { deny, startGuild, TALK } from "../permissions/guild.ts";
import { startBot } from "./bot.ts";

const hi = { content: "hi" };
const forward = (channel_id, { id }) => ({
  message_reference: { type: 1, channel_id, message_id: id },
});
const refused = (call, code) => expect(call).rejects.toMatchObject({ code });

test("a bot forwards only from a channel that it sees, whichever it names", async () => {
  const { fake, bot, guild } = await startGuild(TALK, ({ everyone }) => ({
    channels: [{}, { permission_overwrites: [deny(everyone, P.ViewChannel)] }],
  }));
  const [open, hidden] = guild.channels.map(({ id }) => id);
  const secret = fake.addMessage(hidden, { content: "secret" });
  await refused(bot.messages.create(open, forward(hidden, secret)), 160014);
  await refused(bot.messages.create(open, forward(open, secret)), 50035);
  await bot.messages.create(open, forward(open, fake.addMessage(open, hi)));
});

test("a reply finds a message only in its own channel", async () => {
  const { fake, bot } = await startBot();
  const reply = (extra) =>
    bot.messages.create("1", {
      ...hi,
      message_reference: { message_id: fake.addMessage("2", hi).id, ...extra },
    });
  await refused(reply(), 50035);
  const plain = await reply({ fail_if_not_exists: false });
  expect([plain.type, plain.referenced_message]).toEqual([0, undefined]);
});

test("a webhook's token reaches only the messages that it sent", async () => {
  const { fake, bot } = await startBot();
  const [hook, other] = [
    await bot.webhooks.create("1", { name: "a" }),
    await bot.webhooks.create("1", { name: "b" }),
  ];
  const send = ({ id, token }) => bot.webhooks.execute(id, token, hi, { wait: true });
  const pathOf = ({ id }) => `/webhooks/${hook.id}/${hook.token}/messages/${id}`;
  const [own, ...others] = [
    await send(hook),
    await send(other),
    await bot.messages.create("1", hi),
    await fake.interact("gateway", { channelId: "1" }).say("hi"),
  ];
  for (const args of [["GET"], ["PATCH", { content: "new" }], ["DELETE"]]) {
    const [method, body] = args;
    for (const message of others) await refused(bot.request(method, pathOf(message), body), 10008);
    await bot.request(method, pathOf(own), body);
  }
  expect(fake.messages("1").map(({ content }) => content)).toEqual(["hi", "hi", "hi"]);
});

test("an interaction's token reaches its component's message and its own, and no other", async () => {
  const { fake, bot } = await startBot();
  const button = { type: 2, style: 1, label: "a", custom_id: "a" };
  const message = await bot.messages.create("1", {
    components: [{ type: 1, components: [button] }],
  });
  const user = fake.interact(async () => Response.json({ type: 4, data: hi }), { channelId: "1" });
  const [click, other] = [await user.click(message.id, "a"), await user.click(message.id, "a")];
  const { token } = click.interaction;
  const followup = await bot.interactions.createFollowup(fake.botId, token, hi);
  const edit = ({ id }) =>
    bot.request("PATCH", `/webhooks/${fake.botId}/${token}/messages/${id}`, hi);

  for (const own of [message, await click.message(), followup]) await edit(own);
  for (const theirs of [await other.message(), await user.say("hi")])
    await refused(edit(theirs), 10008);
});
