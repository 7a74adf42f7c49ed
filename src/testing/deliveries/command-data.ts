import { COMMAND } from "../api/constants.ts";
import { isFields, objectsOf, textOf, type Fields } from "../api/fields.ts";
import { commandsOf, isSameCommand } from "../store/commands.ts";
import { resolve, resolvedOf, type Scene } from "./scene.ts";

/**
 * A user, role or channel is given by its id. Where the command is not registered with the fake,
 * say the kind of an id, or of a whole `number`, as in `{ user: id }`.
 */
export type OptionValue =
  | string
  | number
  | boolean
  | File
  | { number: number }
  | { user: string }
  | { role: string }
  | { channel: string }
  | { mentionable: string };

export type OptionValues = Record<string, OptionValue>;

const SUBCOMMAND = 1;
const GROUP = 2;
/** In the order of Discord's numbers for them, which follow those two. */
const KINDS = "string integer boolean user channel role mentionable number attachment".split(" ");

const SCALARS: Record<string, (value: unknown) => boolean> = {
  string: (value) => typeof value === "string",
  boolean: (value) => typeof value === "boolean",
  integer: Number.isInteger,
  number: Number.isFinite,
};

/** The `data` of a slash command, or of an autocomplete if an option is `focused`. */
export async function chatCommandData(
  scene: Scene,
  fullName: string,
  values: OptionValues,
  focused?: string,
): Promise<Fields> {
  if (fullName.startsWith("/")) throw new RangeError(`Give ${fullName} without its slash`);
  const [name = "", ...path] = fullName.split(" ");
  const { identity, command } = findCommand(scene, name, COMMAND.chatInput);
  const declared = command && declaredOptions(command, path, fullName);
  if (declared) checkGiven(declared, values, focused, fullName);

  let options: Fields[] = [];
  for (const [option, given] of Object.entries(values)) {
    const definition = findNamed(declared, option);
    const { kind, value } = readGiven(given, definition);
    const choices = objectsOf(definition?.choices).map((choice) => choice.value);
    const type = typeOf(kind);
    if (option === focused) {
      options.push({ type, name: option, value: String(value), focused: true });
    } else if (SCALARS[kind]?.(value) === false) {
      throw new TypeError(`The option ${option} of /${fullName} takes a value of the kind ${kind}`);
    } else if (choices.length > 0 && !choices.includes(value)) {
      const offered = choices.map(String).join(", ");
      throw new RangeError(`The option ${option} of /${fullName} offers only ${offered}`);
    } else {
      const sent = SCALARS[kind] ? value : await resolve(scene, kind, value);
      options.push({ type, name: option, value: sent });
    }
  }
  for (const [depth, part] of path.toReversed().entries()) {
    options = [{ type: depth === 0 ? SUBCOMMAND : GROUP, name: part, options }];
  }
  // An autocomplete gets bare ids, so that a bot cannot come to rely on more.
  const resolved = focused === undefined && resolvedOf(scene);
  return { ...identity, ...(options.length > 0 && { options }), ...resolved };
}

/** The `data` of a command in the context menu of a user or a message. */
export async function menuCommandData(
  scene: Scene,
  name: string,
  kind: "user" | "message",
  targetId: string,
): Promise<Fields> {
  const target_id = await resolve(scene, kind, targetId);
  return { ...findCommand(scene, name, COMMAND[kind]).identity, target_id, ...resolvedOf(scene) };
}

/** The guild's command comes before the global one. */
function findCommand(
  { backend, guildId = "" }: Scene,
  name: string,
  type: number,
): { identity: Fields; command: Fields | undefined } {
  const { store, botId } = backend.world;
  const command = [guildId, ""]
    .flatMap((guild_id) => commandsOf({ store, params: { application_id: botId, guild_id } }))
    .find(({ value }) => isSameCommand(value, { name, type }))?.value;
  return { identity: { id: command?.id, guild_id: command?.guild_id, name, type }, command };
}

function declaredOptions(command: Fields, path: string[], fullName: string): Fields[] {
  const isBranch = ({ type }: Fields): boolean => type === SUBCOMMAND || type === GROUP;
  let options = objectsOf(command.options);
  for (const part of path) {
    const branch = findNamed(options.filter(isBranch), part);
    if (!branch) throw new RangeError(`The registered command has no /${fullName}`);
    options = objectsOf(branch.options);
  }
  if (options.some(isBranch)) throw new RangeError(`/${fullName} needs a subcommand`);
  return options;
}

/** Refuses what Discord's app would not let a user send. */
function checkGiven(
  declared: Fields[],
  values: OptionValues,
  focused: string | undefined,
  fullName: string,
): void {
  const unknown = Object.keys(values).find((name) => !findNamed(declared, name));
  if (unknown !== undefined) throw new RangeError(`/${fullName} has no option ${unknown}`);
  if (focused === undefined) {
    const absent = declared.find(({ name, required }) => required && !(textOf(name) in values));
    if (absent) throw new RangeError(`/${fullName} requires the option ${textOf(absent.name)}`);
  } else if (!findNamed(declared, focused)?.autocomplete) {
    throw new RangeError(`The option ${focused} of /${fullName} has no autocomplete`);
  }
}

function typeOf(kind: string): number {
  return GROUP + 1 + KINDS.indexOf(kind);
}

/** The kind is the registered option's, or else the one that was said, or else the value's. */
function readGiven(given: OptionValue, declared?: Fields): { kind: string; value: unknown } {
  const said = KINDS.find((kind) => isFields(given) && kind in given);
  const kind =
    KINDS.find((each) => typeOf(each) === declared?.type) ??
    said ??
    KINDS.find((each) => SCALARS[each]?.(given)) ??
    "attachment";
  return { kind, value: said ? (given as Fields)[said] : given };
}

function findNamed(options: Fields[] | undefined, name: string): Fields | undefined {
  return options?.find((option) => option.name === name);
}
