import { CHANNEL, COMMAND, isThreadType, MESSAGE_FLAG } from "../api/constants.ts";
import { fieldsOf, idsOf, objectsOf, present, textOf, type Fields } from "../api/fields.ts";
import { createdAtMs } from "../api/snowflakes.ts";
import { withoutShownFiles } from "./attachments.ts";
import { auditEntry, emoji, invite, scheduledEvent } from "./features.ts";
import { mentionsOf } from "./mentions.ts";
import { referencedBy } from "./notices.ts";
import { counted, endPoll, hasEnded } from "./polls.ts";
import {
  byParent,
  DUE,
  END,
  sortable,
  sortableTime,
  type Kind,
  type Listing,
  type Resource,
  type Row,
  type Store,
} from "./store.ts";
import { countDeleted, countsOf, flagStarter, threadOf } from "./threads.ts";

const user: Resource = {
  type: "UserResponse",
  params: ["user_id"],
  unknown: [10013, "Unknown User"],
  defaults: { discriminator: "0" },
  complete: (fields, [id], { botId }) => ({
    ...(id === botId ? { username: "bot", bot: true } : { username: `user${id}` }),
    ...fields,
    id,
  }),
};

/** Gone once the bot has left a guild. From then on, none is made up for its list. */
export const ANY_GUILD = [""];

const guild: Resource = {
  type: "GuildResponse",
  params: ["guild_id"],
  unknown: [10004, "Unknown Guild"],
  // Owning the guild lets the bot do everything without a role.
  complete: (fields, [id], { botId }) => ({ ...fields, id, owner_id: fields.owner_id ?? botId }),
  lists: ({ ids: [id] }) => [["", sortable(id!)]],
  view: ({ ids: [id], value }, store) => ({
    ...value,
    roles: values(store.list("role", id!)),
    emojis: values(store.list("emoji", id!)),
  }),
  added({ ids: [id] }, store) {
    const everyone = [id!, id!];
    if (!store.find("role", everyone))
      store.add("role", everyone, { name: "@everyone", position: 0 });
    if (!store.find("member", [id!, store.botId])) store.add("member", [id!, store.botId], {});
  },
  deleted({ ids: [id] }, store) {
    store.delete("guild", ANY_GUILD);
    if (id === store.homeGuildId) store.homeGuildId = store.nextId();
  },
};

const role: Resource = {
  type: "GuildRoleResponse",
  params: ["guild_id", "role_id"],
  unknown: [10011, "Unknown Role"],
  defaults: { name: "new role", position: 1, color: 0 },
  complete(fields, [guildId, id], store, old) {
    // `color` is the older name of `colors.primary_color`, and either sets both.
    const primary = fields.colors !== old?.value.colors && fieldsOf(fields.colors).primary_color;
    const color = typeof primary === "number" ? primary : fields.color;
    const colors = { ...fieldsOf(fields.colors), primary_color: color };
    const permissions =
      fields.permissions ?? store.find("role", [guildId!, guildId!])?.value.permissions;
    return { ...fields, id, color, colors, permissions };
  },
  lists: byParent,
};

const member: Resource = {
  type: "GuildMemberResponse",
  params: ["guild_id", "user_id"],
  unknown: [10007, "Unknown Member"],
  complete: (fields, [guildId, id], store) => ({
    ...fields,
    user: store.get("user", [id!]).value,
    roles: [...new Set(idsOf(fields.roles))].filter((roleId) => roleId !== guildId),
  }),
  lists({ ids: [guildId, id], value }) {
    const sort = sortable(id!);
    const names = [fieldsOf(value.user).username, value.nick].filter(Boolean);
    return [
      [guildId!, sort],
      ...idsOf(value.roles).map((roleId): Listing => [`${guildId} role ${roleId}`, sort]),
      ...names.map((name): Listing => [`${guildId} names`, textOf(name).toLowerCase()]),
    ];
  },
  // A deleted role is left out here, so that deleting one need not visit its members.
  view: ({ ids: [guildId], value }, store) => ({
    ...value,
    roles: idsOf(value.roles).filter((roleId) => !store.isGone("role", [guildId!, roleId])),
  }),
  deleted({ ids: [guildId, id] }, store) {
    if (id === store.botId) store.delete("guild", [guildId!]);
  },
};

const ban: Resource = {
  type: "GuildBanResponse",
  params: ["guild_id", "user_id"],
  unknown: [10026, "Unknown Ban"],
  complete: (fields, [, id], store) => ({ ...fields, user: store.get("user", [id!]).value }),
  lists: byParent,
};

const VOICE = { bitrate: 64_000, user_limit: 0, rtc_region: null };
const FORUM = { available_tags: [], default_reaction_emoji: null, default_sort_order: null };
const DEFAULTS_BY_CHANNEL_TYPE: Record<number, Fields> = {
  [CHANNEL.voice]: VOICE,
  [CHANNEL.stage]: VOICE,
  [CHANNEL.forum]: { ...FORUM, default_forum_layout: 0 },
  [CHANNEL.media]: FORUM,
};

/** Threads are channels too, and a channel holds its overwrites and forum tags. */
const channel: Resource = {
  type: "ChannelResponse",
  params: ["channel_id"],
  unknown: [10003, "Unknown Channel"],
  defaults: {
    type: CHANNEL.text,
    nsfw: false,
    rate_limit_per_user: 0,
    parent_id: null,
    topic: null,
  },
  complete(fields, [id], store) {
    const guildId = textOf(fields.guild_id) || store.homeGuildId;
    const defaults = Object.entries(DEFAULTS_BY_CHANNEL_TYPE[Number(fields.type)] ?? {});
    return {
      ...fields,
      ...Object.fromEntries(defaults.map(([name, value]) => [name, fields[name] ?? value])),
      id,
      guild_id: guildId,
      position: fields.position ?? store.count("channel", guildId),
      permission_overwrites: objectsOf(fields.permission_overwrites).map(present),
    };
  },
  lists({ ids: [id], value: { type, guild_id, parent_id, thread_metadata, recipients } }) {
    const sort = sortable(id!);
    if (type === CHANNEL.dm) return [[`dm ${textOf(objectsOf(recipients)[0]?.id)}`, sort]];
    const parent = textOf(parent_id);
    const child: Listing[] = parent ? [[`${parent} children`, sort]] : [];
    if (!isThreadType(type)) return [[textOf(guild_id), sort], ...child];
    const { archived, archive_timestamp } = fieldsOf(thread_metadata);
    if (!archived)
      return [[`${textOf(guild_id)} active`, sort], [`${parent} active`, sort], ...child];
    const privacy = type === CHANNEL.privateThread ? "private" : "public";
    return [[`${parent} ${privacy}`, sortableTime(archive_timestamp)], ...child];
  },
  view(row, store) {
    const [last] = store.list("message", row.ids[0]!, { below: END, count: 1 });
    const shown = { ...row.value, last_message_id: last?.ids[0] ?? null };
    return isThreadType(row.value.type) ? { ...shown, ...countsOf(row, store) } : shown;
  },
  added: flagStarter,
  deleted(row, store) {
    const [id] = row.ids;
    store.deleteAll("message", id!);
    store.deleteAll("message", `${id} ephemeral`);
    store.deleteAll("webhook", id!);
    store.deleteAll("invite", id!);
    flagStarter(row, store);
    for (const child of store.list("channel", `${id} children`)) {
      if (isThreadType(child.value.type)) store.delete("channel", child.ids);
      else store.update(child, { parent_id: null });
    }
  },
};

const threadMember: Resource = {
  type: "ThreadMemberResponse",
  params: ["channel_id", "user_id"],
  unknown: [10007, "Unknown Member"],
  complete: (fields, [id, user_id]) => ({ ...fields, id, user_id }),
  lists: byParent,
};

const message: Resource = {
  type: "MessageResponse",
  params: ["message_id"],
  unknown: [10008, "Unknown Message"],
  defaults: { type: 0, content: "" },
  complete: (fields, [id], store) => ({
    ...fields,
    // An edit of its text clears `mentions`, to have them read again.
    ...(!fields.mentions && mentionsOf(fields, store)),
    id,
    author: fields.author ?? store.get("user", [store.botId]).value,
    timestamp: fields.timestamp ?? new Date(createdAtMs(id!) || 0).toISOString(),
  }),
  lists(row) {
    if (isBlank(row)) return [];
    const { value } = row;
    const id = row.ids[0];
    const sort = sortable(id!);
    const channelId = textOf(value.channel_id);
    if (isEphemeral(value)) return [[`${channelId} ephemeral`, sort]];
    return [
      [channelId, sort],
      [`by ${textOf(fieldsOf(value.author).id)}`, sort],
      ...(value.poll && !hasEnded(value)
        ? [[DUE, sortableTime(fieldsOf(value.poll).expiry)] as Listing]
        : []),
    ];
  },
  view(row, store) {
    const referenced = referencedBy(store, row.value);
    if (referenced === undefined) return shownMessage(row, store);
    const referenced_message = referenced && {
      ...shownMessage(referenced, store),
      reactions: undefined,
      referenced_message: undefined,
    };
    return { ...shownMessage(row, store), referenced_message };
  },
  deleted(row, store) {
    store.delete("pin", row.ids);
    if (!isBlank(row) && !isEphemeral(row.value)) countDeleted(row, store);
  },
  due: endPoll,
};

/** Reacting to an unknown message must not put a blank one among those that a test expects. */
function isBlank({ madeUp, value }: Row): boolean {
  return madeUp && !value.edited_timestamp;
}

/** All of a message but the one that it refers to. */
function shownMessage(row: Row, store: Store): Fields {
  let value = withoutShownFiles(row.value);
  if (Number(value.flags) & MESSAGE_FLAG.suppressEmbeds) value = { ...value, embeds: [] };
  if (value.poll) value = { ...value, poll: counted(row, store) };
  const thread = threadOf(store, row);
  return thread ? { ...value, thread: store.view(thread) } : value;
}

const pin: Resource = {
  params: ["message_id"],
  lists: ({ value }) => [[textOf(value.channel_id), sortableTime(value.pinned_at)]],
  view: ({ ids, value }, store) => ({
    pinned_at: value.pinned_at,
    message: store.view(store.get("message", ids)),
  }),
};

const reaction: Resource = {
  params: ["message_id", "emoji", "user_id"],
  lists: ({ ids: [messageId, choice, userId] }) => [[`${messageId} ${choice}`, sortable(userId!)]],
  view: ({ ids: [, , userId] }, store) => store.get("user", [userId!]).value,
};

const webhook: Resource = {
  type: "GuildIncomingWebhookResponse",
  params: ["webhook_id"],
  unknown: [10015, "Unknown Webhook"],
  complete(fields, [id], store) {
    // A webhook that was not created here posts to a channel with its own id.
    const channelId = textOf(fields.channel_id) || id!;
    const guild_id = store.find("channel", [channelId])?.value.guild_id ?? store.homeGuildId;
    return { token: `webhook-token-${id}`, ...fields, id, channel_id: channelId, guild_id };
  },
  lists: ({ ids: [id], value }) => [
    [textOf(value.channel_id), sortable(id!)],
    [`guild ${textOf(value.guild_id)}`, sortable(id!)],
  ],
};

/** A global command has "" for its guild. */
const command: Resource = {
  type: "ApplicationCommandResponse",
  params: ["application_id", "guild_id", "command_id"],
  unknown: [10063, "Unknown application command"],
  defaults: { type: COMMAND.chatInput, description: "", nsfw: false },
  complete: (fields, [application_id, guild_id, id]) => ({
    ...(guild_id ? { guild_id } : { dm_permission: true, contexts: null, integration_types: [0] }),
    ...fields,
    id,
    application_id,
  }),
  lists: ({ ids: [applicationId, guildId, id] }) => [
    [`${applicationId} ${guildId}`, sortable(id!)],
  ],
};

/** Everything that the fake remembers. */
export const RESOURCES: Record<Kind, Resource> = {
  user,
  guild,
  role,
  member,
  ban,
  channel,
  threadMember,
  message,
  deletedMessage: { params: [], lists: byParent },
  pin,
  reaction,
  webhook,
  command,
  vote: { ...reaction, params: ["message_id", "answer_id", "user_id"] },
  emoji,
  invite,
  scheduledEvent,
  auditEntry,
  // What a strict fake has created on a route with no behaviour, by its collection and id.
  other: { params: [] },
};

/** The ids by which a path names a row. A path with `@me` names no user, and means the bot. */
export function idsIn(params: Record<string, string>, kind: Kind, { botId }: Store): string[] {
  return RESOURCES[kind].params.map((name) => params[name] ?? (name === "user_id" ? botId : ""));
}

/**
 * Such a message is not in its channel: only its interaction's token reaches it.
 * https://github.com/discord/discord-api-docs/issues/6253
 */
export function isEphemeral(message: Fields): boolean {
  return Boolean(Number(message.flags) & MESSAGE_FLAG.ephemeral);
}

/** Whether a channel's routes miss this message. Where a made-up one is was only a guess. */
export function isOutside(message: Row | undefined, channelId: unknown): boolean {
  if (!message || message.madeUp) return false;
  return message.value.channel_id !== channelId || isEphemeral(message.value);
}

function values(rows: Row[]): Fields[] {
  return rows.map(({ value }) => value);
}
