import { COMMAND } from "../api/constants.ts";
import type { Fields } from "../api/fields.ts";
import type { Row, Store } from "./store.ts";

/** The guild's commands where the path names a guild, and otherwise the global ones. */
export function commandsOf({
  store,
  params,
}: {
  store: Store;
  params: Record<string, string>;
}): Row[] {
  return store.list("command", `${params.application_id} ${params.guild_id ?? ""}`);
}

export function typeOfCommand({ type }: Fields): number {
  return Number(type ?? COMMAND.chatInput);
}

/** Names are unique for each type of command. */
export function isSameCommand(a: Fields, b: Fields): boolean {
  return a.name === b.name && typeOfCommand(a) === typeOfCommand(b);
}
