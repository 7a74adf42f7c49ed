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
import { resolve, type ResolvedUser, resolvers } from "./resolved.ts";
import { readWanted, type Values, type Wanted } from "./wanted.ts";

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

/** The command's name with its group and subcommand, as in `roles list`. */
export function commandName(interaction: CommandInteraction | AutocompleteInteraction): string {
  return unwrap(interaction).name;
}

/**
 * The named options of the command or subcommand that was used, with ids resolved to objects.
 *
 * `readOptions(interaction, { target: "user", reason: "string?" })`
 *
 * Throws `ArgumentError` for an option of another kind, or an absent one that has no `?`.
 */
export function readOptions<const Names extends Wanted<OptionKinds>>(
  interaction: CommandInteraction,
  wanted: Names,
): Values<OptionKinds, Names>;
/** The options filled in so far. Any may be absent, and an object may have only its id. */
export function readOptions<const Names extends Wanted<OptionKinds>>(
  interaction: CommandInteraction | AutocompleteInteraction,
  wanted: Names,
): Values<AutocompleteKinds, Names>;
export function readOptions(
  interaction: CommandInteraction | AutocompleteInteraction,
  wanted: Wanted<OptionKinds>,
): Record<string, unknown> {
  const { name, options, resolved } = unwrap(interaction);
  return readWanted(wanted, {
    place: `the options of /${name}`,
    byName: new Map(options.map((option) => [option.name, option])),
    types: OPTION_TYPES,
    partial: interaction.type === 4,
    valueOf: (option) => valueOf(option, resolved),
  });
}

/** The option that an autocomplete wants choices for. */
export function focusedOption(interaction: AutocompleteInteraction): FocusedOption {
  const option = unwrap(interaction).options.find((each) => "focused" in each && each.focused);
  if (!option) throw new ArgumentError("interaction", "has no focused option");
  return { name: option.name, value: String(option.value) };
}

/** A subcommand, or its group, comes as the only option, and holds the real ones. */
function unwrap({ type, data }: CommandInteraction | AutocompleteInteraction): {
  name: string;
  options: AutocompleteValueOptionData[];
  resolved: ResolvedData | undefined;
} {
  if (type !== 2 && type !== 4) {
    throw new ArgumentError("interaction", "must be a command or an autocomplete");
  }
  let { name } = data;
  let options: AutocompleteOptionData[] = ("options" in data && data.options) || [];
  while (options[0]?.type === 1 || options[0]?.type === 2) {
    name += ` ${options[0].name}`;
    options = options[0].options ?? [];
  }
  const resolved = "resolved" in data ? data.resolved : undefined;
  return { name, options: options as AutocompleteValueOptionData[], resolved };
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
