// interactions/application-commands
import { COMMAND } from "../api/constants.ts";
import { fieldsOf, lengthOf, objectsOf, textOf, type Fields } from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import { commandsOf, isSameCommand, typeOfCommand } from "../store/commands.ts";
import type { Context } from "../store/context.ts";
import { idsIn } from "../store/resources.ts";
import { repeats, required, type Checks, type Path, type Problem } from "./problems.ts";

const NAME = /^[-_'\p{L}\p{N}\p{sc=Deva}\p{sc=Thai}]{1,32}$/u;
const SUBCOMMAND_TYPES: unknown[] = [1, 2];
const MOST_OF_TYPE = new Map([
  [COMMAND.chatInput, 100],
  [COMMAND.user, 15],
  [COMMAND.message, 15],
  [COMMAND.entryPoint, 1],
]);

function* checkCommand(command: Fields, path: Path, { params }: Context): Iterable<Problem> {
  const type = typeOfCommand(command);
  if (type === COMMAND.chatInput) {
    if (!command.description) yield required([...path, "description"]);
    yield* checkNames(command, path);
    if (sizeOf(command) > 8000)
      yield {
        path,
        code: "APPLICATION_COMMAND_TOO_LARGE",
        message: "Command exceeds maximum size (8000)",
      };
    return;
  }
  if (objectsOf(command.options).length > 0) {
    yield {
      path: [...path, "options"],
      code: "APPLICATION_COMMAND_OPTIONS_TYPE_INVALID",
      message: "Only chat input commands can have options",
    };
  }
  if (type === COMMAND.entryPoint) {
    if (params.guild_id)
      yield {
        path: [...path, "type"],
        code: "BASE_TYPE_CHOICES",
        message: "Value must be one of (1, 2, 3).",
      };
  } else if (command.description) {
    yield {
      path: [...path, "description"],
      code: "APPLICATION_COMMAND_INVALID_DESCRIPTION",
      message: "Context menu commands cannot have description",
    };
  }
}

/** Checks a command or an option, and the options under it. */
function* checkNames(node: Fields, path: Path): Iterable<Problem> {
  const names: [Path, unknown][] = Object.entries(fieldsOf(node.name_localizations)).map(
    ([locale, name]) => [["name_localizations", locale], name],
  );
  for (const [field, name] of [[["name"], node.name], ...names] as const) {
    if (typeof name !== "string" || (NAME.test(name) && name === name.toLowerCase())) continue;
    yield {
      path: [...path, ...field],
      code: "APPLICATION_COMMAND_INVALID_NAME",
      message: "Command name is invalid",
    };
  }
  if (node.autocomplete && objectsOf(node.choices).length > 0) {
    yield {
      path: [...path, "choices"],
      code: "BASE_TYPE_MAX_LENGTH",
      message: "Choices cannot be used with autocomplete",
    };
  }

  const options = objectsOf(node.options);
  const at = (position: number): Path => [...path, "options", position];
  for (const position of repeats(options.map(({ name }) => name))) {
    const message = `Option name ${textOf(options[position]!.name)} is already used in these options`;
    yield { path: at(position), code: "APPLICATION_COMMAND_OPTIONS_NAME_INVALID", message };
  }
  for (const [position, option] of options.entries()) {
    if (SUBCOMMAND_TYPES.includes(option.type) !== SUBCOMMAND_TYPES.includes(options[0]!.type)) {
      yield {
        path: at(position),
        code: "APPLICATION_COMMAND_OPTIONS_TYPE_INVALID",
        message: "Subcommands and groups cannot be mixed with other options",
      };
    }
    if (option.required && options.slice(0, position).some((earlier) => !earlier.required)) {
      yield {
        path: at(position),
        code: "APPLICATION_COMMAND_OPTIONS_REQUIRED_INVALID",
        message: "Required options must be placed before non-required options",
      };
    }
    yield* checkNames(option, at(position));
  }
}

/** Names, descriptions and values at every depth, each in its longest localization. */
function sizeOf(node: Fields): number {
  const longest = (field: string): number =>
    Math.max(
      ...[node[field], ...Object.values(fieldsOf(node[`${field}_localizations`]))].map(lengthOf),
    );
  const own = longest("name") + longest("description") + lengthOf(node.value);
  return [...objectsOf(node.options), ...objectsOf(node.choices)].reduce(
    (sum, child) => sum + sizeOf(child),
    own,
  );
}

function checkCounts(commands: Fields[]): void {
  for (const [type, most] of MOST_OF_TYPE) {
    if (commands.filter((command) => typeOfCommand(command) === type).length > most) {
      refuse(400, 30032, `Maximum number of application commands reached (${most})`);
    }
  }
}

function duplicate(path: Path): Problem {
  return {
    path,
    code: "APPLICATION_COMMANDS_DUPLICATE_NAME",
    message: "Application command names must be unique",
  };
}

function checkCreate(context: Context): Iterable<Problem> {
  const { body } = context;
  const others = commandsOf(context).filter(({ value }) => !isSameCommand(value, body));
  checkCounts([...others.map(({ value }) => value), body]);
  return checkCommand(body, [], context);
}

function* checkReplaceAll(context: Context): Iterable<Problem> {
  const { items } = context;
  checkCounts(items);
  for (const position of repeats(
    items.map((item) => `${typeOfCommand(item)} ${textOf(item.name)}`),
  ))
    yield duplicate([position]);
  for (const [position, item] of items.entries()) yield* checkCommand(item, [position], context);

  // https://github.com/serenity-rs/serenity/issues/2993
  const isEntryPoint = (command: Fields): boolean => typeOfCommand(command) === COMMAND.entryPoint;
  if (commandsOf(context).some(({ value }) => isEntryPoint(value)) && !items.some(isEntryPoint))
    refuse(
      400,
      50240,
      "You cannot remove this app's Entry Point command in a bulk update operation.",
    );
}

function* checkEdit(context: Context): Iterable<Problem> {
  const { store, params, body } = context;
  const old = store.find("command", idsIn(params, "command", store));
  // The rules depend on the command's type, which an edit does not say.
  if (!old || old.madeUp) return;
  const command = { ...old.value, ...body };
  if (commandsOf(context).some((other) => other !== old && isSameCommand(other.value, command)))
    yield duplicate(["name"]);
  yield* checkCommand(command, [], context);
}

export const COMMAND_RULES: Checks = Object.fromEntries(
  ["/applications/{}/commands", "/applications/{}/guilds/{}/commands"].flatMap((path) => [
    [`POST ${path}`, checkCreate],
    [`PUT ${path}`, checkReplaceAll],
    [`PATCH ${path}/{}`, checkEdit],
  ]),
);
