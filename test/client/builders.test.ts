import * as djs from "discord.js";
import { ArgumentError, createClient, memoryStore } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import { afterAll, beforeEach, expect, test } from "vitest";

const fake = await createFakeDiscord({ limits: false, store: false });
const discord = createClient({ token: "token", baseUrl: fake.baseUrl, store: memoryStore() });
beforeEach(() => fake.reset());
afterAll(() => Promise.all([discord.close(), fake.close()]));

const ID = "862474250334586890";
const embed = new djs.EmbedBuilder().setTitle("Hello");
const button = new djs.ButtonBuilder().setCustomId("a").setLabel("A").setStyle(1);
const row = new djs.ActionRowBuilder().addComponents(button);
const modal = new djs.ModalBuilder()
  .setCustomId("form")
  .setTitle("Form")
  .addTextDisplayComponents(new djs.TextDisplayBuilder().setContent("text"));
const command = new djs.SlashCommandBuilder().setName("ping").setDescription("Pong");
const permissions = new djs.PermissionsBitField("KickMembers");
const files = [{ name: "a.txt", data: "text" }];
const builderOf = (json) => ({ toJSON: () => json });

// `as` gives a builder as it is, or what its toJSON() returns.
test.each([
  ["in an array", (as) => discord.messages.update(ID, ID, { embeds: [as(embed)] })],
  [
    "in a plain row",
    (as) =>
      discord.messages.update(ID, ID, { components: [{ type: 1, components: [as(button)] }] }),
  ],
  ["beside files", (as) => discord.messages.update(ID, ID, { embeds: [as(embed)], files })],
  ["as the body", (as) => discord.commands.create(ID, as(command))],
  ["in a body that is a list", (as) => discord.commands.replaceAll(ID, [as(command)])],
  [
    "as a callback's data",
    (as) => discord.interactions.respond(ID, "t", { type: 9, data: as(modal) }),
  ],
  ["as permissions", (as) => discord.roles.create(ID, { permissions: as(permissions) })],
  [
    "in a forum post",
    (as) => discord.threads.create(ID, { name: "a", message: { embeds: [as(embed)] }, files }),
  ],
  [
    "as a webhook's message",
    (as) => discord.webhooks.execute(ID, "t", as(builderOf({ components: [row] }))),
  ],
  [
    "as data with files",
    (as) =>
      discord.interactions.respond(ID, "t", {
        type: 4,
        data: as(builderOf({ content: "a" })),
        files,
      }),
  ],
  [
    "as a kept attachment",
    (as) =>
      discord.messages.update(ID, ID, {
        attachments: [as(builderOf({ id: "0", description: "alt" }))],
        files,
      }),
  ],
])("a builder %s is sent as its toJSON() would be", async (_, call) => {
  await call((builder) => builder.toJSON());
  await call((builder) => builder);
  const [plain, built] = fake.calls.map(({ url, body }) => ({ url, body }));
  expect(plain.body).toBeDefined();
  expect(built).toEqual(plain);
});

test.each([
  ["an AttachmentBuilder", new djs.AttachmentBuilder(Buffer.from("a"), { name: "a.txt" })],
  ["one with no name", new djs.AttachmentBuilder("a.png")],
  ["discord.js's plain form", { attachment: Buffer.from("a"), name: "a.txt" }],
  ["a path", "a.png"],
])("%s in files is refused with what to pass, and nothing is sent", async (_, file) => {
  const call = discord.messages.create(ID, { files: [file] });
  await expect(call).rejects.toThrow(ArgumentError);
  await expect(call).rejects.toThrow("{ name, data }");
  expect(fake.calls).toEqual([]);
});
