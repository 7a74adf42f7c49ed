import { empty, json } from "../api/answer.ts";
import { CHANNEL } from "../api/constants.ts";
import { fieldsOf, present, textOf, type Fields } from "../api/fields.ts";
import type { Context } from "../store/context.ts";
import { idsIn } from "../store/resources.ts";
import { END, sortable, sortableTime, type Row, type Store } from "../store/store.ts";
import {
  limitOf,
  page,
  rowOf,
  views,
  withMore,
  type Behaviour,
  type Behaviours,
} from "./generic.ts";

/** Starts a thread of the bot's. */
export function openThread(store: Store, id: string, parentId: string, fields: Fields): Row {
  const parent = store.get("channel", [parentId]).value;
  const { name, rate_limit_per_user, applied_tags, auto_archive_duration, invitable } = fields;
  const now = store.nextTimestamp();
  store.add("threadMember", [id, store.botId], {});
  return store.add("channel", [id], {
    name,
    rate_limit_per_user: rate_limit_per_user ?? parent.default_thread_rate_limit_per_user,
    applied_tags,
    type: parent.type === CHANNEL.announcement ? CHANNEL.announcementThread : fields.type,
    guild_id: parent.guild_id,
    parent_id: parentId,
    owner_id: store.botId,
    thread_metadata: {
      auto_archive_duration,
      invitable,
      archive_timestamp: now,
      create_timestamp: now,
    },
  });
}

/** A request has at its top level what a thread holds in `thread_metadata`. */
export function updateThread(store: Store, thread: Row, body: Fields): Row {
  const old = fieldsOf(thread.value.thread_metadata);
  const { archived, locked, invitable, auto_archive_duration } = body;
  const metadata = { ...old, ...present({ archived, locked, invitable, auto_archive_duration }) };
  if (metadata.archived !== old.archived) metadata.archive_timestamp = store.nextTimestamp();
  return store.update(thread, { ...body, thread_metadata: metadata });
}

/** Sending a message to a thread unarchives it. */
export function wakeThread(store: Store, channelId: string): void {
  const channel = store.find("channel", [channelId]);
  if (channel && fieldsOf(channel.value.thread_metadata).archived) {
    updateThread(store, channel, { archived: false });
  }
}

/** Threads, beside the bot's membership of each that it has joined. */
function threadList(context: Context, rows: Row[]): Fields {
  const { store } = context;
  const members = rows.flatMap(
    ({ ids }) => store.find("threadMember", [...ids, store.botId])?.value ?? [],
  );
  return { threads: views(context, rows), members };
}

const listActive: Behaviour = (context) => {
  const { guild_id, channel_id } = context.params;
  const rows = context.store.list("channel", `${guild_id ?? channel_id} active`, { below: END });
  return json({ ...threadList(context, rows), ...(guild_id && { has_more: false }) });
};

function listArchived(privacy: "public" | "private"): Behaviour {
  return (context) => {
    const { before } = context.call.query;
    const count = limitOf(context, 50);
    const range = { below: before ? sortableTime(before) : END, count: count + 1 };
    const found = context.store.list("channel", `${context.params.channel_id} ${privacy}`, range);
    const { rows, has_more } = withMore(found, count);
    return json({ ...threadList(context, rows), has_more });
  };
}

const listJoined: Behaviour = (context) => {
  const { store, params, call } = context;
  const below = call.query.before ? sortable(textOf(call.query.before)) : END;
  const joined = store
    .list("channel", `${params.channel_id} children`, { below })
    .filter(
      ({ value }) =>
        value.type === CHANNEL.privateThread && fieldsOf(value.thread_metadata).archived,
    )
    .filter(({ ids }) => store.find("threadMember", [...ids, store.botId]));
  const { rows, has_more } = withMore(joined, limitOf(context, 50));
  return json({ ...threadList(context, rows), has_more });
};

function withMember(context: Context, { ids: [, userId], value }: Row): Fields {
  if (!context.call.query.with_member) return value;
  const { store } = context;
  const ids = [textOf(rowOf(context, "channel").value.guild_id), userId!];
  return store.lacks("member", ids)
    ? value
    : { ...value, member: store.view(store.get("member", ids)) };
}

const addMember: Behaviour = ({ store, params }) => {
  const ids = idsIn(params, "threadMember", store);
  if (!store.find("threadMember", ids)) store.add("threadMember", ids, {});
  return empty();
};

const removeMember: Behaviour = ({ store, params }) => {
  store.delete("threadMember", idsIn(params, "threadMember", store));
  return empty();
};

export const THREADS: Behaviours = {
  "GET /guilds/{}/threads/active": listActive,
  "GET /channels/{}/threads/active": listActive,
  "GET /channels/{}/threads/archived/public": listArchived("public"),
  "GET /channels/{}/threads/archived/private": listArchived("private"),
  "GET /channels/{}/users/@me/threads/archived/private": listJoined,
  "GET /channels/{}/thread-members": (context) =>
    json(
      page(context, "threadMember", context.params.channel_id!, 100).map((row) =>
        withMember(context, row),
      ),
    ),
  "GET /channels/{}/thread-members/{}": (context) =>
    json(withMember(context, rowOf(context, "threadMember"))),
  "PUT /channels/{}/thread-members/@me": addMember,
  "PUT /channels/{}/thread-members/{}": addMember,
  "DELETE /channels/{}/thread-members/@me": removeMember,
  "DELETE /channels/{}/thread-members/{}": removeMember,
};
