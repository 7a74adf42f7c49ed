import type { ApplicationCommandUpdateRequest } from "../../generated/index.ts";

/** A command, in Discord's own JSON. */
export type CommandDefinition = ApplicationCommandUpdateRequest;

/**
 * Returns the command as it is, with its literal types kept. `readOptions` types its options from
 * those, and `syncCommands` registers it.
 */
export function defineCommand<const Command extends CommandDefinition>(
  command: Command & NoInfer<KnownFields<Command, CommandDefinition>>,
): Command {
  return command;
}

/** A type parameter takes any extra field, and Discord would ignore `requried` without a word. */
type KnownFields<Given, Json> = {
  [Name in keyof Given]: Name extends keyof Json
    ? Given[Name] extends readonly object[]
      ? KnownItems<Given[Name], NonNullable<Json[Name]>>
      : unknown
    : never;
};

type KnownItems<Given, Json> = Json extends readonly (infer Item)[]
  ? { [At in keyof Given]: KnownItem<Given[At], Item> }
  : unknown;

type KnownItem<Given, Item> = Item extends unknown
  ? Given extends Item
    ? KnownFields<Given, Item>
    : never
  : never;
