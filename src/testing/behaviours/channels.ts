import { empty } from "../api/answer.ts";
import { CHANNEL, isThreadType } from "../api/constants.ts";
import { objectsOf, textOf, type Fields } from "../api/fields.ts";
import type { Context } from "../store/context.ts";
import type { Row } from "../store/store.ts";
import { list, read, remove, rowOf, show, type Behaviour, type Behaviours } from "./generic.ts";
import { updateThread } from "./threads.ts";

const SPACED_TYPES: unknown[] = [CHANNEL.voice, CHANNEL.stage, CHANNEL.category, CHANNEL.dm];

/** Discord does not document this, but its text channels have no capitals, spaces or punctuation. */
function nameFor(type: unknown, name: unknown): unknown {
  if (typeof name !== "string") return name;
  if (SPACED_TYPES.includes(type)) return name.trim();
  const words = name.replaceAll(/[[!-~]--[\w\-]]/gv, "").trim();
  return words.replaceAll(/[\s-]+/g, "-").toLowerCase() || name;
}

const updateChannel: Behaviour = (context) => {
  const { store, body } = context;
  const channel = rowOf(context, "channel");
  let { type } = channel.value;
  // An edit that only a thread takes shows what a made-up channel was.
  if (
    channel.madeUp &&
    (body.archived ?? body.locked ?? body.applied_tags) != null &&
    !isThreadType(type)
  ) {
    type = CHANNEL.publicThread;
  }
  if (isThreadType(type)) return show(context, updateThread(store, channel, { ...body, type }));
  return show(
    context,
    store.update(channel, {
      ...body,
      type: body.type ?? type,
      name: nameFor(type, body.name),
      position: body.position ?? undefined,
    }),
  );
};

const reorder: Behaviour = ({ store, params, items }) => {
  for (const { id, position, parent_id, lock_permissions } of items) {
    const channel = store.named("channel", [textOf(id)], { guild_id: params.guild_id });
    const parent = lock_permissions ? store.find("channel", [textOf(parent_id)]) : undefined;
    const permission_overwrites = parent?.value.permission_overwrites;
    store.update(channel, { position: position ?? undefined, parent_id, permission_overwrites });
  }
  return empty();
};

/** Sets the entry with this id in one of a channel's arrays, or with no `fields` takes it out. */
function setEntry(context: Context, array: string, id: string, fields?: Fields): Row {
  const channel = rowOf(context, "channel");
  const entries = objectsOf(channel.value[array]);
  const found = entries.findIndex((entry) => entry.id === id);
  entries.splice(found < 0 ? entries.length : found, 1, ...(fields ? [{ ...fields, id }] : []));
  return context.store.update(channel, { [array]: entries });
}

function entry(array: string, param: string): Behaviour {
  return (context) => {
    const { store, params, call, body } = context;
    const fields = call.method === "DELETE" ? undefined : body;
    return show(context, setEntry(context, array, params[param] ?? store.nextId(), fields));
  };
}

const overwrite = entry("permission_overwrites", "overwrite_id");
const forumTag = entry("available_tags", "forum_tag_id");

/** There is one DM channel for each user. */
const openDm: Behaviour = (context) => {
  const { store, params, body } = context;
  const userId = params.user_id ?? (textOf(body.recipient_id) || store.nextId());
  const [channel] = store.list("channel", `dm ${userId}`);
  const fields = { type: CHANNEL.dm, recipients: [store.named("user", [userId]).value] };
  return show(context, channel ?? store.add("channel", [store.nextId()], fields));
};

export const CHANNELS: Behaviours = {
  "GET /guilds/{}/channels": list("channel", "guild_id"),
  "POST /guilds/{}/channels": (context) => {
    const { store, params, body } = context;
    const fields = { ...body, ...params, name: nameFor(body.type, body.name) };
    return show(context, store.add("channel", [store.nextId()], fields), 201);
  },
  "PATCH /guilds/{}/channels": reorder,
  "GET /channels/{}": read("channel"),
  "PATCH /channels/{}": updateChannel,
  "DELETE /channels/{}": remove("channel"),
  "PUT /channels/{}/permissions/{}": overwrite,
  "DELETE /channels/{}/permissions/{}": overwrite,
  "POST /channels/{}/tags": forumTag,
  "PUT /channels/{}/tags/{}": forumTag,
  "DELETE /channels/{}/tags/{}": forumTag,
  "POST /users/@me/channels": openDm,
  "GET /users/@me/dms/{}": openDm,
};
