// resources/audit-log. Entries derive from what a call changed, so no behaviour writes one.
import { isDeepStrictEqual } from "node:util";
import { json } from "../api/answer.ts";
import { isThreadType } from "../api/constants.ts";
import { fieldsOf, idsOf, objectsOf, textOf, type Fields } from "../api/fields.ts";
import type { Change } from "../store/changes.ts";
import type { Context } from "../store/context.ts";
import { after, END, sortable, type Kind, type Row } from "../store/store.ts";
import { limitOf, views, type Behaviour } from "./generic.ts";

/** The kind that a function acts on, by its resource. Whatever else it changes is a side effect. */
export const AUDITED: Record<string, Kind | undefined> = {
  guilds: "guild",
  channels: "channel",
  threads: "channel",
  forumTags: "channel",
  roles: "role",
  members: "member",
  bans: "ban",
  invites: "invite",
  webhooks: "webhook",
  emojis: "emoji",
  messages: "message",
  pins: "pin",
  scheduledEvents: "scheduledEvent",
};

/** The action types of a creation, an update and a deletion. 0 is not logged. */
const ACTIONS: Record<string, [number, number, number]> = {
  guild: [0, 1, 0],
  channel: [10, 11, 12],
  overwrite: [13, 14, 15],
  member: [0, 24, 20],
  ban: [22, 22, 23],
  role: [30, 31, 32],
  invite: [40, 41, 42],
  webhook: [50, 51, 52],
  emoji: [60, 61, 62],
  message: [0, 0, 72],
  pin: [74, 0, 75],
  scheduledEvent: [100, 101, 102],
  thread: [110, 111, 112],
};
const ROLES_CHANGED = 25;
const BULK_DELETE = 73;

/** Fields that say what a thing is or whose it is, or that have entries of their own. */
const UNLOGGED = new Set([
  "guild_id",
  "guild",
  "channel",
  "user",
  "inviter",
  "creator",
  "token",
  "roles",
  "thread_metadata",
]);

/** Logs the changes that one call made to rows of this kind. */
export function audit(context: Context, kind: Kind, all: Change[]): void {
  const { store, params, call, route, body } = context;
  const channelId = params.channel_id;
  const log = (guildId: unknown, action_type: number, fields: Fields): void => {
    if (!guildId || action_type === 0) return;
    const entry = { action_type, user_id: store.botId, reason: call.reason, ...fields };
    store.add("auditEntry", [textOf(guildId), store.nextId()], entry);
  };
  const guildOfChannel = store.find("channel", [channelId ?? ""])?.value.guild_id;
  if (route.key === "POST /channels/{}/messages/bulk-delete") {
    const options = { count: String(idsOf(body.messages).length) };
    return log(guildOfChannel, BULK_DELETE, { target_id: channelId, options });
  }

  for (const change of all) {
    const { ids, before, after: now } = change;
    // A row that was only made up has not changed, and a deleted channel takes others with it.
    if (change.kind !== kind || (!before && now?.madeUp !== false)) continue;
    if (kind === "channel" && call.method === "DELETE" && ids[0] !== channelId) continue;
    const value = (now ?? before)!.value;
    const guildId = params.guild_id ?? value.guild_id ?? guildOfChannel;
    const target_id = kind === "invite" ? null : ids.at(-1);
    const action = actionOf(
      kind === "channel" && isThreadType(value.type) ? "thread" : kind,
      before,
      now,
    );

    if (kind === "message" || kind === "pin") {
      const authorId = fieldsOf(value.author ?? store.find("message", ids)?.value.author).id;
      const options = {
        channel_id: channelId,
        ...(kind === "pin" ? { message_id: ids[0] } : { count: "1" }),
      };
      // Deleting one's own message is not logged.
      if (kind === "pin" || authorId !== store.botId)
        log(guildId, action, { target_id: authorId, options });
    } else if (kind === "ban" || (kind === "member" && !now)) {
      log(guildId, action, { target_id });
    } else {
      const changes = differences(loggedOf(before, now), loggedOf(now, before));
      if (changes.length > 0) log(guildId, action, { target_id, changes });
      if (!before || !now) continue;
      const parts =
        kind === "member"
          ? roleEntries(context, before, now)
          : overwriteEntries(context, before, now);
      for (const [type, fields] of parts) log(guildId, type, { target_id, ...fields });
    }
  }
}

function actionOf(subject: string, before: unknown, now: unknown): number {
  return ACTIONS[subject]![before ? (now ? 1 : 2) : 0];
}

/** `other` is the row on the other side of the change. */
function loggedOf(row: Row | undefined, other: Row | undefined): Fields {
  if (!row) return {};
  const { thread_metadata, channel, avatar, ...value } = row.value;
  const fields: Fields = { ...value, ...fieldsOf(thread_metadata) };
  if (channel) fields.channel_id = fieldsOf(channel).id;
  fields[row.kind === "webhook" ? "avatar_hash" : "avatar"] = avatar;
  if (other) delete fields.permission_overwrites;
  delete fields.id;
  return fields;
}

function differences(old: Fields = {}, next: Fields = {}): Fields[] {
  return Object.keys({ ...old, ...next })
    .filter((key) => !UNLOGGED.has(key))
    .map((key) => ({ key, old_value: old[key] ?? undefined, new_value: next[key] ?? undefined }))
    .filter(({ old_value, new_value }) => !isDeepStrictEqual(old_value, new_value));
}

type Entry = [action: number, fields: Fields];

function roleEntries({ store }: Context, before: Row, now: Row): Entry[] {
  const [old, next] = [new Set(idsOf(before.value.roles)), new Set(idsOf(now.value.roles))];
  const named = (id: string): Fields => ({
    id,
    name: store.find("role", [now.ids[0]!, id])?.value.name,
  });
  const changes = Object.entries({ $add: next.difference(old), $remove: old.difference(next) })
    .filter(([, ids]) => ids.size > 0)
    .map(([key, ids]) => ({ key, new_value: [...ids].map(named) }));
  return changes.length > 0 ? [[ROLES_CHANGED, { changes }]] : [];
}

function overwriteEntries({ store }: Context, before: Row, now: Row): Entry[] {
  const byId = ({ value }: Row): Map<string, Fields> =>
    new Map(objectsOf(value.permission_overwrites).map((each) => [textOf(each.id), each]));
  const [old, next] = [byId(before), byId(now)];
  return [...new Map([...old, ...next])].flatMap(([id, { type }]): Entry[] => {
    const changes = differences(old.get(id), next.get(id));
    const role = store.find("role", [textOf(now.value.guild_id), id]);
    const options = { id, type: String(type), ...(role && { role_name: role.value.name }) };
    return changes.length > 0
      ? [[actionOf("overwrite", old.get(id), next.get(id)), { changes, options }]]
      : [];
  });
}

/** Newest first, unless the page is one `after` an entry. */
export const listAuditLog: Behaviour = (context) => {
  const { store, params, call } = context;
  const query = call.query as Record<string, string | undefined>;
  const guildId = params.guild_id!;
  const count = limitOf(context, 50);
  const filters = ["user_id", "target_id", "action_type"].filter((name) => name in query);
  const rising = query.after !== undefined && query.before === undefined;

  const rows: Row[] = [];
  for (let cursor = rising ? query.after : query.before; rows.length < count;) {
    const range = rising ? { from: after(cursor!) } : { below: cursor ? sortable(cursor) : END };
    const batch = store.list("auditEntry", guildId, { ...range, count });
    if (batch.length === 0) break;
    rows.push(...batch.filter(({ value }) => filters.every((name) => value[name] === query[name])));
    cursor = batch.at(-1)!.ids[1];
  }

  const entries = views(context, rows.slice(0, count));
  const ids = [
    ...new Set(entries.flatMap(({ user_id, target_id }) => [textOf(user_id), textOf(target_id)])),
  ];
  const named = (kind: Kind, ...parent: string[]): Fields[] =>
    views(
      context,
      ids.flatMap((id) => store.find(kind, [...parent, id]) ?? []),
    );
  return json({
    audit_log_entries: entries,
    users: named("user"),
    webhooks: named("webhook").map((webhook) => ({ ...webhook, token: undefined })),
    guild_scheduled_events: named("scheduledEvent", guildId),
    threads: named("channel").filter(({ type }) => isThreadType(type)),
    integrations: [],
    application_commands: [],
    auto_moderation_rules: [],
  });
};
