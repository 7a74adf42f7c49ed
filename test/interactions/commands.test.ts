import { ContextMenuCommandBuilder, SlashCommandBuilder } from "discord.js";
import { Permission } from "routecord";
import { defineCommand, readOptions, syncCommands } from "routecord/interactions";
import { describe, expect, test } from "vitest";
import { start } from "../messages/set-up.ts";

const NONE = { added: [], changed: [], removed: [] };
const named = (name, type, more) => ({ name, type, description: `The ${name}`, ...more });
const choices = [
  { name: "Low", value: 1 },
  { name: "High", value: 2, name_localizations: { de: "Hoch" } },
];

const warn = defineCommand({
  ...named("warn"),
  name_localizations: { de: "warnen", fr: "avertir" },
  default_member_permissions: Permission.KickMembers,
  options: [
    named("target", 6, { required: true }),
    named("level", 4, { choices }),
    named("where", 7, { channel_types: [5, 0] }),
  ],
});
const tags = defineCommand({
  ...named("tags"),
  options: [
    named("list", 1),
    named("admin", 2, { options: [named("add", 1, { options: [named("name", 3)] })] }),
  ],
});

describe("readOptions with a command", () => {
  const used = (name, options, type = 2) => ({
    type,
    data: { name, options, resolved: { users: { 7: { id: "7", username: "ada" } } } },
  });
  const target = { name: "target", type: 6, value: "7" };

  test("gives every option that it defines", () => {
    const options = [target, { name: "level", type: 4, value: 2 }];
    expect(readOptions(used("warn", options), warn)).toStrictEqual({
      target: { id: "7", username: "ada" },
      level: 2,
      where: undefined,
    });
    expect(readOptions(used("warn", [], 4), warn).target).toBeUndefined();
    expect(readOptions(used("ping"), { name: "ping", description: "Pong" })).toEqual({});
    expect(readOptions(used("Quote"), { name: "Quote", type: 3 })).toEqual({});
  });

  test("names the subcommand, with its group", () => {
    expect(readOptions(used("tags", [named("list", 1)]), tags)).toEqual({ subcommand: "list" });
    const add = named("add", 1, { options: [{ name: "name", type: 3, value: "faq" }] });
    expect(readOptions(used("tags", [named("admin", 2, { options: [add] })]), tags)).toEqual({
      subcommand: "admin add",
      name: "faq",
    });
  });

  test("is told from kinds whose names are a command's fields", () => {
    const options = ["name", "description", "type"].map((name) => ({ name, type: 3, value: name }));
    const kinds = { name: "string", description: "string?", type: "string", options: "user?" };
    expect(readOptions(used("make", options), kinds)).toMatchObject({ name: "name", type: "type" });
  });

  test.each([
    ["another command", used("ban", [target]), warn, "is not /ban"],
    ["an unknown subcommand", used("tags", [named("drop", 1)]), tags, "is not /tags drop"],
    ["no subcommand", used("tags", []), tags, "has subcommands"],
    ["a missing option", used("warn", []), warn, "out of date"],
    ["an option of another type", used("warn", [{ ...target, type: 8 }]), warn, 'is "role"'],
    [
      "an old choice",
      used("warn", [target, { name: "level", type: 4, value: 3 }]),
      warn,
      "choices",
    ],
  ])("throws for %s, which would make its types wrong", (_, interaction, command, text) => {
    expect(() => readOptions(interaction, command)).toThrow(text);
  });
});

describe("syncCommands", () => {
  async function app() {
    const { fake, discord } = await start();
    const sync = (commands, options) => syncCommands(discord, fake.botId, commands, options);
    const methods = () => fake.calls.map(({ method }) => method);
    return { fake, discord, sync, methods };
  }

  test.each([undefined, "9"])(
    "in guild %s, makes one read and no write the second time",
    async (guildId) => {
      const { sync, methods } = await app();
      const builders = [
        new SlashCommandBuilder()
          .setName("echo")
          .setDescription("Echoes")
          .setContexts(1, 0)
          .addSubcommand((it) =>
            it
              .setName("text")
              .setDescription("Text")
              .addStringOption((option) => option.setName("text").setDescription("Text")),
          ),
        new ContextMenuCommandBuilder().setName("warn").setType(2),
      ];
      const commands = [warn, tags, ...builders];
      const added = ["warn", "tags", "echo", "warn"];
      expect(await sync(commands, { guildId })).toEqual({ ...NONE, added });
      expect(await sync(commands.toReversed(), { guildId })).toEqual(NONE);
      expect(methods()).toEqual(["GET", "PUT", "GET"]);
    },
  );

  test("says what differs, and a dry run writes nothing", async () => {
    const { fake, discord, sync, methods } = await app();
    await sync([warn, tags]);
    const next = [{ ...warn, nsfw: true }, named("ping")];
    const changes = { added: ["ping"], changed: ["warn"], removed: ["tags"] };
    expect(await sync(next, { dryRun: true })).toEqual(changes);
    expect(methods()).toEqual(["GET", "PUT", "GET"]);
    expect(await sync(next)).toEqual(changes);
    const stored = await discord.commands.list(fake.botId);
    expect(stored.map(({ name }) => name).sort()).toEqual(["ping", "warn"]);
  });

  test("keeps the entry point as it is, unless one is defined", async () => {
    const { fake, discord, sync } = await app();
    const launch = named("launch", 4, { handler: 2, name_localizations: { de: "starten" } });
    const made = await discord.commands.create(fake.botId, launch);
    expect(await sync([])).toEqual(NONE);
    expect(await sync([tags])).toEqual({ ...NONE, added: ["tags"] });
    const list = () => discord.commands.list(fake.botId, { with_localizations: true });
    expect(await list()).toContainEqual(made);
    expect(await sync([tags, { ...launch, name: "play" }])).toEqual({ ...NONE, changed: ["play"] });
    expect(await list()).toContainEqual(expect.objectContaining({ id: made.id, name: "play" }));
  });

  // In the shape of Discord's own answers, so that the fake is not the only judge.
  const unset = { name_localizations: null, description_localizations: null };
  const STORED = {
    ...warn,
    id: "1",
    application_id: "2",
    version: "3",
    type: 1,
    name_localizations: { fr: "avertir", de: "warnen" },
    description_localizations: null,
    default_member_permissions: "2",
    default_permission: true,
    dm_permission: true,
    contexts: null,
    integration_types: [0, 1],
    nsfw: false,
    added_next_year: 1,
    options: [
      named("target", 6, { ...unset, required: true }),
      named("level", 4, {
        ...unset,
        choices: [{ ...choices[0], name_localizations: null }, choices[1]],
      }),
      named("where", 7, { ...unset, channel_types: [0, 5] }),
    ],
  };
  const withOption = (at, fields) => ({
    options: warn.options.with(at, { ...warn.options[at], ...fields }),
  });

  async function differs(defined, stored = {}) {
    const discord = { commands: { list: async () => [{ ...STORED, ...stored }] } };
    const options = { dryRun: true };
    const { changed } = await syncCommands(discord, "2", [{ ...warn, ...defined }], options);
    return changed.length > 0;
  }

  test.each([
    [{}],
    [{}, { contexts: [0, 1, 2], integration_types: [0] }],
    [{ contexts: [1, 0] }, { contexts: [0, 1], dm_permission: false }],
    [{ description: "The warn ", description_localizations: { de: null } }],
    [{ id: "8", version: "9", default_member_permissions: 2, default_permission: true }],
    [withOption(1, { required: false, autocomplete: false })],
    [withOption(0, { choices: [], name_localizations: {} })],
    [{ options: [] }, { options: undefined }],
  ])("finds no difference in %j and %j", async (defined, stored) => {
    expect(await differs(defined, stored)).toBe(false);
  });

  test.each([
    [{ description: "Another" }],
    [{ name_localizations: undefined }],
    [{ name_localizations: { de: "avertir", fr: "warnen" } }],
    [{ default_member_permissions: undefined }],
    [{ default_member_permissions: "0" }, { default_member_permissions: null }],
    [{ dm_permission: false }],
    [{ contexts: [0, 1, 2] }],
    [{}, { contexts: [0] }],
    [{}, { nsfw: true }],
    [{ integration_types: [0] }],
    [{ added_next_year: 2 }],
    [{ options: undefined }],
    [{ options: [warn.options[0], warn.options[2], warn.options[1]] }],
    [withOption(0, { required: undefined })],
    [withOption(1, { min_value: 0 })],
    [withOption(1, { choices: choices.toReversed() })],
    [withOption(1, { choices: [choices[0], { name: "High", value: 2 }] })],
    [withOption(2, { channel_types: undefined })],
  ])("finds a difference in %j and %j", async (defined, stored) => {
    expect(await differs(defined, stored)).toBe(true);
  });

  test.each([
    ["a command twice", [warn, { ...warn, type: 1 }], {}],
    ["a Map", new Map([["warn", warn]]), {}],
    ["a module in place of its command", [{ data: warn }], {}],
    ["a builder that is not finished", [new SlashCommandBuilder()], {}],
    ["NaN, which JSON would make null", [{ ...warn, default_member_permissions: NaN }], {}],
    ["a blank guild id", [warn], { guildId: "" }],
    ["a guild's id in place of the options", [warn], "9"],
    ["an option that it does not have", [warn], { guild_id: "9" }],
    ["a dry run that is not true or false", [warn], { dryRun: "false" }],
    ["discord.js's own names", [{ name: "a", defaultMemberPermissions: "BanMembers" }], {}],
    ["those in an option", [{ name: "a", options: [{ name: "b", maxLength: 5 }] }], {}],
  ])("refuses %s, and calls nothing", async (_, commands, options) => {
    const { sync, methods } = await app();
    await expect(sync(commands, options)).rejects.toMatchObject({ name: "ArgumentError" });
    expect(methods()).toEqual([]);
  });
});
