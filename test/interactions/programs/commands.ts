import {
  type APIChatInputApplicationCommandInteraction,
  ApplicationCommandOptionType as Theirs,
} from "discord-api-types/v10";
import type * as discordJs from "discord.js";
import { ApplicationCommandOptionType as Option, Permission } from "routecord";
import type * as types from "routecord";
import {
  type CommandDefinition,
  type CommandOptions,
  defineCommand,
  readOptions,
  type ResolvedUser,
  syncCommands,
  verifyEvent,
} from "routecord/interactions";
import { exactly } from "../../types/programs/exactly.ts";

declare const discord: types.Client;
declare const interaction: types.CommandInteraction;
declare const typing: types.AutocompleteInteraction;
declare const names: string[];
const description = "Text";

const warn = defineCommand({
  name: "warn",
  description,
  default_member_permissions: Permission.KickMembers,
  contexts: [0],
  options: [
    { type: Option.User, name: "target", description, required: true },
    { type: Theirs.String, name: "reason", description },
    {
      type: 4,
      name: "days",
      description,
      required: true,
      choices: [
        { name: "Day", value: 1 },
        { name: "Week", value: 7 },
      ],
    },
    {
      type: 3,
      name: "tone",
      description,
      required: false,
      choices: [
        { name: "Kind", value: "kind" },
        { name: "Firm", value: "firm" },
      ],
    },
    { type: 3, name: "rule", description, choices: names.map((name) => ({ name, value: name })) },
    { type: 10, name: "weight", description, choices: [] },
    { type: 5, name: "quiet", description, required: names.length > 0 },
    { type: 7, name: "where", description, channel_types: [0] },
    { type: 11, name: "proof", description },
  ],
});

const options = readOptions(interaction, warn);
exactly<"warn">()(warn.name);
exactly<CommandOptions<typeof warn>>()(options);
exactly<ResolvedUser>()(options.target);
exactly<string | undefined>()(options.reason);
exactly<1 | 7>()(options.days);
exactly<"kind" | "firm" | undefined>()(options.tone);
exactly<string | undefined>()(options.rule);
exactly<number | undefined>()(options.weight);
exactly<boolean | undefined>()(options.quiet);
exactly<types.ResolvedChannel | undefined>()(options.where);
exactly<types.MessageAttachmentResponse | undefined>()(options.proof);
// @ts-expect-error There is no such option.
console.log(options.user);
// @ts-expect-error It has no subcommands.
console.log(options.subcommand);
// @ts-expect-error That is none of the choices.
console.log(options.tone === "rude");

exactly<1 | 7 | undefined>()(readOptions(typing, warn).days);
exactly<string | undefined>()(readOptions(typing, warn).target?.username);

declare const typedByThem: APIChatInputApplicationCommandInteraction;
exactly<1 | 7>()(readOptions(typedByThem, warn).days);

const tags = defineCommand({
  name: "tags",
  description,
  options: [
    { type: Option.SubCommand, name: "list", description },
    {
      type: 1,
      name: "show",
      description,
      options: [{ type: 3, name: "tag", description, required: true }],
    },
    {
      type: 2,
      name: "admin",
      description,
      options: [
        {
          type: 1,
          name: "drop",
          description,
          options: [{ type: 4, name: "tag", description, required: true }],
        },
      ],
    },
  ],
});

const used = readOptions(interaction, tags);
exactly<"list" | "show" | "admin drop">()(used.subcommand);
if (used.subcommand === "show") exactly<string>()(used.tag);
if (used.subcommand === "admin drop") exactly<number>()(used.tag);
// @ts-expect-error That subcommand has no options.
if (used.subcommand === "list") console.log(used.tag);

// Kinds may have the names of a command's fields.
exactly<string>()(readOptions(interaction, { name: "string", description: "string" }).name);
// @ts-expect-error A misspelt kind is no command.
readOptions(interaction, { name: "strng" });

// @ts-expect-error A field is misspelt.
defineCommand({ name: "a", description, descripton: description });
defineCommand({
  name: "a",
  description,
  // @ts-expect-error So is an option's.
  options: [{ type: 3, name: "b", description, requried: true }],
});
defineCommand({
  name: "a",
  description,
  // @ts-expect-error A user has no length.
  options: [{ type: 6, name: "b", description, max_length: 5 }],
});
// @ts-expect-error There is no such type of option.
defineCommand({ name: "a", description, options: [{ type: 12, name: "b", description }] });
// prettier-ignore
// @ts-expect-error An integer's choice is a number.
defineCommand({ name: "a", description, options: [{ type: 4, name: "b", description, choices: [{ name: "c", value: "1" }] }] });
// prettier-ignore
// @ts-expect-error A subcommand's option is checked too.
defineCommand({ name: "a", description, options: [{ type: 1, name: "b", description, options: [{ type: 3, name: "c", description, min: 1 }] }] });

declare const loaded: CommandDefinition;
declare const builder: discordJs.SlashCommandOptionsOnlyBuilder;
declare const menu: discordJs.ContextMenuCommandBuilder;
declare const embed: discordJs.EmbedBuilder;
const { application_id, guild_id } = interaction;
const all = [warn, tags, defineCommand(loaded), builder, builder.toJSON(), menu];
exactly<string[]>()(
  (await syncCommands(discord, application_id, all, { guildId: guild_id })).added,
);
// @ts-expect-error An embed is no command.
await syncCommands(discord, application_id, [embed]);
declare const camelCase: discordJs.ChatInputApplicationCommandData;
// @ts-expect-error Discord would pass over its permissions.
await syncCommands(discord, application_id, [camelCase]);
// @ts-expect-error A channel is no application.
await syncCommands(discord, interaction.channel_id, [warn]);

declare const lambda: {
  headers: Record<string, string | undefined>;
  body: string | null;
  isBase64Encoded: boolean;
};
await verifyEvent({ headers: lambda.headers, body: { type: 1 }, rawBody: Buffer.from("") }, "key");
const { event } = await verifyEvent(lambda, "key");
// @ts-expect-error A ping has no event.
console.log(event.type);
if (event?.type === "ENTITLEMENT_CREATE") exactly<types.SkuId>()(event.data.sku_id);
if (event?.type === "APPLICATION_AUTHORIZED") exactly<types.UserId>()(event.data.user.id);
// @ts-expect-error Only an authorization has scopes.
if (event?.type === "APPLICATION_DEAUTHORIZED") console.log(event.data.scopes);
