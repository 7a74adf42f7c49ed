import type {
  AutocompleteInteraction,
  AutocompleteOptionData,
  AutocompleteValueOptionData,
  CommandInteraction,
  GuildRoleResponse,
  MessageAttachmentResponse,
  ResolvedChannel,
  ResolvedData,
} from "../../generated/index.ts";
import { ArgumentError } from "../errors/errors.ts";
import type { CommandDefinition } from "./define-command.ts";
import { checkChoice, type Defined, type DefinedValues, optionsAt } from "./defined-options.ts";
import { resolve, type ResolvedUser, resolvers } from "./resolved.ts";
import { type Inputs, readWanted, type Values, type Wanted } from "./wanted.ts";

/** What `readOptions` gives for each kind of option. */
export interface OptionKinds {
  string: string;
  integer: number;
  boolean: boolean;
  user: ResolvedUser;
  channel: ResolvedChannel;
  role: GuildRoleResponse;
  mentionable: ResolvedUser | GuildRoleResponse;
  number: number;
  attachment: MessageAttachmentResponse;
}

/** While the user types, any option may be absent, and an object may have only its id. */
export type AutocompleteKinds = {
  [Kind in keyof OptionKinds]: Unfinished<OptionKinds[Kind]> | undefined;
};

type Unfinished<Value> = Value extends { id: unknown } ? Pick<Value, "id"> & Partial<Value> : Value;

/** The option that the user is typing in. */
export interface FocusedOption {
  name: string;
  /** The text so far, for a number too. It may be empty. */
  value: string;
}

const OPTION_TYPES = {
  string: 3,
  integer: 4,
  boolean: 5,
  user: 6,
  channel: 7,
  role: 8,
  mentionable: 9,
  number: 10,
  attachment: 11,
} as const satisfies Record<keyof OptionKinds, number>;

const KINDS = new Map<unknown, string>(
  Object.entries(OPTION_TYPES).map(([kind, type]) => [type, kind]),
);

type ByType<Kinds extends Record<keyof OptionKinds, unknown>> = {
  [Kind in keyof OptionKinds as (typeof OPTION_TYPES)[Kind]]: Kinds[Kind];
};

/** What `readOptions` gives for a command, as in `CommandOptions<typeof warn>`. */
export type CommandOptions<Command extends CommandDefinition> = DefinedValues<
  ByType<OptionKinds>,
  Command
>;

/** The command's name with its group and subcommand, as in `roles list`. */
export function commandName(interaction: CommandInteraction | AutocompleteInteraction): string {
  return unwrap(interaction).path.join(" ");
}

/**
 * The options of the command or subcommand that was used, with ids resolved to objects. Give a
 * command from `defineCommand`, or name each option's kind:
 *
 * `readOptions(interaction, { target: "user", reason: "string?" })`
 *
 * If a command has subcommands, `subcommand` names the one that was used, as in `roles list`. In an
 * autocomplete any option may be absent, and an object may have only its id.
 *
 * Throws `ArgumentError` for an option of another kind, or an absent one that is required.
 */
export function readOptions<
  const Given extends Wanted<OptionKinds> | CommandDefinition,
  Type extends (CommandInteraction | AutocompleteInteraction)["type"] = CommandInteraction["type"],
>(
  // Only this much, so that an interaction with discord-api-types' type will do.
  interaction: { type: Type; data: { name: string } },
  given: Given,
): Read<[Type] extends [CommandInteraction["type"]] ? OptionKinds : AutocompleteKinds, Given>;
export function readOptions(
  interaction: { type: number },
  given: Wanted<OptionKinds> | CommandDefinition,
): Record<string, unknown> {
  const { path, options, resolved } = unwrap(interaction as CommandInteraction);
  const inputs: Inputs<AutocompleteValueOptionData> = {
    place: `the options of /${path.join(" ")}`,
    byName: new Map(options.map((option) => [option.name, option])),
    types: OPTION_TYPES,
    partial: interaction.type === 4,
    valueOf: (option) => valueOf(option, resolved),
  };
  if (!isCommand(given)) return readWanted(given, inputs);

  const defined = optionsAt(given, path);
  const values = readWanted(Object.fromEntries(defined.map((each) => [each.name, kindOf(each)])), {
    ...inputs,
    advice: "the registered command may be out of date",
  });
  for (const option of defined) checkChoice(option, values[option.name]);
  return path.length > 1 ? { subcommand: path.slice(1).join(" "), ...values } : values;
}

type Read<Kinds extends Record<keyof OptionKinds, unknown>, Given> =
  Given extends Wanted<OptionKinds> ? Values<Kinds, Given> : DefinedValues<ByType<Kinds>, Given>;

/** Options can be called `name`, `type` or `description` too, but then each of those is a kind. */
function isCommand(given: Wanted<OptionKinds> | CommandDefinition): given is CommandDefinition {
  const isKind = (text: string): boolean => Object.hasOwn(OPTION_TYPES, text.replace(/\?$/, ""));
  const { name, type, description, options } = given;
  if (typeof name !== "string") return false;
  if (typeof type === "number" || Array.isArray(options)) return true;
  return typeof description === "string" && !(isKind(name) && isKind(description));
}

function kindOf({ type, required }: Defined): string {
  return `${KINDS.get(type)}${required ? "" : "?"}`;
}

/** The option that an autocomplete wants choices for. */
export function focusedOption(interaction: AutocompleteInteraction): FocusedOption {
  const option = unwrap(interaction).options.find((each) => "focused" in each && each.focused);
  if (!option) throw new ArgumentError("interaction", "has no focused option");
  return { name: option.name, value: String(option.value) };
}

/** A subcommand, or its group, comes as the only option, and holds the real ones. */
function unwrap({ type, data }: CommandInteraction | AutocompleteInteraction): {
  path: string[];
  options: AutocompleteValueOptionData[];
  resolved: ResolvedData | undefined;
} {
  if (type !== 2 && type !== 4) {
    throw new ArgumentError("interaction", "must be a command or an autocomplete");
  }
  const path = [data.name];
  let options: AutocompleteOptionData[] = ("options" in data && data.options) || [];
  while (options[0]?.type === 1 || options[0]?.type === 2) {
    path.push(options[0].name);
    options = options[0].options ?? [];
  }
  const resolved = "resolved" in data ? data.resolved : undefined;
  return { path, options: options as AutocompleteValueOptionData[], resolved };
}

function valueOf(option: AutocompleteValueOptionData, resolved: ResolvedData | undefined): unknown {
  switch (option.type) {
    case OPTION_TYPES.integer:
      return toNumber(option.value, Number.isInteger);
    case OPTION_TYPES.number:
      return toNumber(option.value, Number.isFinite);
    case OPTION_TYPES.user:
      return resolve(resolvers.user, option.value, resolved);
    case OPTION_TYPES.channel:
      return resolve(resolvers.channel, option.value, resolved);
    case OPTION_TYPES.role:
      return resolve(resolvers.role, option.value, resolved);
    case OPTION_TYPES.mentionable:
      return resolve(resolvers.mentionable, option.value, resolved);
    case OPTION_TYPES.attachment:
      return resolve(resolvers.attachment, option.value, resolved);
    default:
      return option.value;
  }
}

/** A number that is being typed comes as text, such as `-`, which may not be a number yet. */
function toNumber(value: string | number, fits: (value: number) => boolean): number | undefined {
  return String(value).trim() !== "" && fits(Number(value)) ? Number(value) : undefined;
}
