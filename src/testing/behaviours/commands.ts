import { isDeepStrictEqual } from "node:util";
import { json } from "../api/answer.ts";
import type { Fields } from "../api/fields.ts";
import { commandsOf, isSameCommand } from "../store/commands.ts";
import type { Context } from "../store/context.ts";
import type { Row, Store } from "../store/store.ts";
import { read, remove, rowOf, show, views, type Behaviour, type Behaviours } from "./generic.ts";

/** A command's version moves only when the command changes. */
function save(store: Store, next: Row, old: Row | undefined): Row {
  if (old && isDeepStrictEqual({ ...next.value, version: old.value.version }, old.value))
    return old;
  return store.update(next, { version: store.nextId() });
}

/** A command with a name and type that exist takes that one's place, and keeps its id. */
function upsert({ store, params }: Context, body: Fields, old: Row | undefined): Row {
  const ids = old?.ids ?? [params.application_id!, params.guild_id ?? "", store.nextId()];
  return save(store, store.build("command", ids, body), old);
}

const create: Behaviour = (context) => {
  const old = commandsOf(context).find(({ value }) => isSameCommand(value, context.body));
  return show(context, upsert(context, context.body, old), old ? 200 : 201);
};

const replaceAll: Behaviour = (context) => {
  const unclaimed = new Set(commandsOf(context));
  const rows = context.items.map((body) => {
    const old = [...unclaimed].find(
      ({ value }) => value.id === body.id || isSameCommand(value, body),
    );
    if (old) unclaimed.delete(old);
    return upsert(context, body, old);
  });
  for (const { ids } of unclaimed) context.store.delete("command", ids);
  return json(views(context, rows));
};

const edit: Behaviour = (context) => {
  const { store, body } = context;
  const old = rowOf(context, "command");
  return show(context, save(store, store.build("command", old.ids, body, old.madeUp, old), old));
};

const listCommands: Behaviour = (context) => {
  const commands = views(context, commandsOf(context));
  if (context.call.query.with_localizations) return json(commands);
  const text = JSON.stringify(commands, (name, value) =>
    name.endsWith("_localizations") ? undefined : value,
  );
  return json(JSON.parse(text));
};

export const COMMANDS: Behaviours = Object.fromEntries(
  ["/applications/{}/commands", "/applications/{}/guilds/{}/commands"].flatMap((path) => [
    [`GET ${path}`, listCommands],
    [`POST ${path}`, create],
    [`PUT ${path}`, replaceAll],
    [`GET ${path}/{}`, read("command")],
    [`PATCH ${path}/{}`, edit],
    [`DELETE ${path}/{}`, remove("command")],
  ]),
);
