import type { ApplicationCommandUpdateRequest } from "../../generated/index.ts";
import type { Advice } from "../client/types/body-types.ts";
import type { Checked } from "../client/types/checked-body.ts";

/** A command, in Discord's own JSON. */
export type CommandDefinition = ApplicationCommandUpdateRequest;

/**
 * Returns the command as it is, with its literal types kept. `readOptions` types its options from
 * those, and `syncCommands` registers it.
 */
export function defineCommand<const Command>(
  command: Command extends CommandDefinition
    ? Command & NoInfer<KnownFields<Command, CommandDefinition>>
    : Checked<CommandDefinition, Command>,
): Command {
  return command as Command;
}

/** A type parameter takes any extra field, and Discord would ignore `requried` without a word. */
type KnownFields<Given, Json> = {
  [Name in keyof Given]: Name extends keyof Json
    ? Given[Name] extends readonly object[]
      ? KnownItems<Given[Name], NonNullable<Json[Name]>>
      : unknown
    : Advice<`${Name & string} is not a field here`>;
};

type KnownItems<Given, Json> = Json extends readonly (infer Item)[]
  ? { [At in keyof Given]: KnownItem<Given[At], Item> }
  : unknown;

type KnownItem<Given, Item> = Item extends unknown
  ? Given extends Item
    ? KnownFields<Given, Item>
    : never
  : never;
