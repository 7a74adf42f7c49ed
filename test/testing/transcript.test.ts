import { expect, test } from "vitest";
import { startBot } from "./bot.ts";

async function start() {
  const { fake, bot } = await startBot();
  const guild = fake.addGuild({ roles: [{ name: "Staff" }], channels: [{ name: "general" }] });
  return { fake, bot, guild, channelId: guild.channels[0].id };
}

test("a transcript names users, roles and channels, and holds none of the fake's ids", async () => {
  const { fake, bot, guild, channelId } = await start();
  const [alice, other] = ["alice", undefined].map((username) =>
    fake.interact("gateway", { channelId, username }),
  );
  const { id } = await alice.say(
    `<@&${guild.roles[0].id}> see <#${channelId}>\n<:wave:12> <@${other.id}>`,
  );
  await other.reply(id, `look at ${id} of <t:1799144051:f>`, {
    files: [new File(["x"], "log.txt")],
  });
  await other.react(id, "👍");
  const interaction = fake.createInteraction(channelId);
  await bot.interactions.respond(interaction.id, interaction.token, {
    type: 5,
    data: { flags: 64 },
  });
  expect(fake.transcript(channelId).split("\n")).toEqual([
    "alice: @Staff see #general",
    "  :wave: @user1",
    "  [reactions: 👍 1]",
    "user1 (to alice): look at <id> of <time>",
    "  [file: log.txt]",
    "bot (ephemeral): [thinking]",
  ]);
  expect(fake.transcript(fake.id())).toBe("");
});

test("a transcript shows embeds, polls and components", async () => {
  const { fake, bot, channelId } = await start();
  const button = { type: 2, style: 1, custom_id: "a", label: "Close", emoji: { name: "🔒" } };
  const options = ["Red", "Blue"].map((label) => ({ label, value: label }));
  await bot.messages.create(channelId, {
    embeds: [
      {
        title: "Ticket",
        description: "One\nTwo",
        fields: [{ name: "By", value: "Al" }],
        footer: { text: "Bye" },
      },
    ],
    components: [
      {
        type: 1,
        components: [button, { type: 2, style: 1, custom_id: "b", label: "Claim", disabled: true }],
      },
      { type: 1, components: [{ type: 3, custom_id: "c", placeholder: "Colour", options }] },
    ],
  });
  await bot.messages.create(channelId, {
    poll: { question: { text: "Tea?" }, answers: [{ poll_media: { text: "Yes" } }] },
  });
  const section = { type: 9, components: [{ type: 10, content: "Text" }], accessory: button };
  const gallery = { type: 12, items: [{ media: { url: "attachment://a.png" } }] };
  await bot.messages.create(channelId, {
    flags: 1 << 15,
    components: [{ type: 17, components: [section, { type: 14 }, gallery] }],
    files: [{ name: "a.png", data: "x" }],
  });
  const lines = fake.transcript(channelId).split("\n");
  expect(lines.filter((line) => !line.includes("[file"))).toEqual([
    "bot:",
    "  [embed: Ticket]",
    "    One",
    "    Two",
    "    By: Al",
    "    Bye",
    "  [button: 🔒 Close] [disabled button: Claim]",
    "  [select: Colour (Red | Blue)]",
    "bot:",
    "  [poll: Tea?]",
    "    - Yes",
    "bot:",
    "  [container]",
    "    [section]",
    "      Text",
    "      [button: 🔒 Close]",
    "    [separator]",
    "    [gallery: a.png]",
  ]);
});
