import type {
  ApplicationId,
  Client,
  CommandReplaceAllRequest,
  GuildId,
} from "../../generated/index.ts";
import type { CallOptions } from "../client/calls/options.ts";
import type { Advice, WithBuilders } from "../client/types/body-types.ts";
import { ArgumentError } from "../errors/errors.ts";
import { booleanOption, CALL_OPTION_NAMES, checkOptionNames } from "../errors/option-checks.ts";
import { type Fields, isUpToDate } from "./compare-commands.ts";
import type { CommandDefinition } from "./define-command.ts";

export interface SyncOptions extends CallOptions {
  /** Syncs this guild's commands. Default: the global ones. */
  guildId?: GuildId | undefined;
  /** Says what would change, and writes nothing. Default false. */
  dryRun?: boolean | undefined;
}

/** The names of the commands that differed. */
export interface CommandChanges {
  added: string[];
  changed: string[];
  removed: string[];
}

type Command = Fields & { name: string };

/** The data that discord.js's `commands.set` takes would otherwise fit. */
interface NotCamelCase {
  defaultMemberPermissions?:
    Advice<"write default_member_permissions, or pass a builder"> | undefined;
}

const ENTRY_POINT = 4;
const CAMEL_CASE = /^[a-z]+[A-Z]/;

/**
 * Makes `commands` the application's commands, and deletes any others but its entry point command.
 * It makes one read, and one write only if something differs.
 */
export async function syncCommands(
  discord: Pick<Client, "commands" | "guildCommands">,
  applicationId: ApplicationId,
  commands: readonly (WithBuilders<CommandDefinition> & NotCamelCase)[],
  options?: SyncOptions,
): Promise<CommandChanges> {
  checkOptionNames(options, ["guildId", "dryRun", ...CALL_OPTION_NAMES]);
  const { guildId, dryRun, ...call } = options ?? {};
  const writes = !booleanOption("dryRun", dryRun, false);
  const defined = byKey(plainCommands(commands));
  // An empty id, as from a setting left blank, must be refused and not taken for "global".
  const isGlobal = guildId === undefined;
  const query = { ...call, with_localizations: true };
  const list = await (isGlobal
    ? discord.commands.list(applicationId, query)
    : discord.guildCommands.list(applicationId, guildId, query));
  const stored = byKey(list as unknown as Command[]);

  const changes: CommandChanges = { added: [], changed: [], removed: [] };
  const next: Command[] = [];
  for (const [key, command] of defined) {
    const old = stored.get(key);
    if (!old) changes.added.push(command.name);
    else if (!isUpToDate(command, old, isGlobal)) changes.changed.push(command.name);
    // Its own id lets an entry point be renamed. One from another list must not be sent.
    next.push({ ...command, id: old?.id });
  }
  for (const [key, old] of stored) {
    if (defined.has(key)) continue;
    // Discord makes it for an Activity, and refuses a list that lacks it.
    if (old.type === ENTRY_POINT) next.push(old);
    else changes.removed.push(old.name);
  }

  if (writes && Object.values(changes).some((names) => names.length > 0)) {
    const body = next as unknown as CommandReplaceAllRequest;
    await (isGlobal
      ? discord.commands.replaceAll(applicationId, body, call)
      : discord.guildCommands.replaceAll(applicationId, guildId, body, call));
  }
  return changes;
}

/** A copy with every builder turned into its JSON. */
function plainCommands(commands: unknown): Command[] {
  if (!Array.isArray(commands)) throw new ArgumentError("commands", "must be an array");
  return commands.map((given, at) => {
    let command: Command | undefined;
    try {
      command = JSON.parse(JSON.stringify(given ?? null, toJsonValue));
    } catch (cause) {
      throw new ArgumentError(`commands[${at}]`, `is invalid (${String(cause)})`, undefined, {
        cause,
      });
    }
    if (typeof command?.name === "string") return command;
    throw new ArgumentError(`commands[${at}]`, "must be a command or its builder, with a name");
  });
}

function toJsonValue(name: string, value: unknown): unknown {
  // JSON would make it null, which lifts a limit or opens the command to everyone.
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new RangeError(`${name} is not a finite number`);
  }
  // Discord would pass over `defaultMemberPermissions`, to the same effect.
  if (value !== undefined && CAMEL_CASE.test(name)) {
    throw new TypeError(`${name} is discord.js's name: use Discord's snake_case, or a builder`);
  }
  return typeof value === "bigint" ? String(value) : value;
}

/** Names are unique for each type of command, and there is only one entry point. */
function byKey(commands: readonly Command[]): Map<string, Command> {
  const found = new Map<string, Command>();
  for (const command of commands) {
    const type = Number(command.type ?? 1);
    const key = type === ENTRY_POINT ? "entry point" : `${type} ${command.name}`;
    if (found.has(key)) throw new ArgumentError("commands", `has "${command.name}" twice`);
    found.set(key, command);
  }
  return found;
}
