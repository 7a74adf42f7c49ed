// The kinds of row that a guild has beside its members, roles and channels.
import { EVENT, EVENT_STATUS } from "../api/constants.ts";
import { fieldsOf, textOf } from "../api/fields.ts";
import { isAnimated } from "../api/images.ts";
import { byParent, DUE, sortable, sortableTime, type Listing, type Resource } from "./store.ts";

/** An application's emoji has the application's id in place of a guild's. */
export const emoji: Resource = {
  type: "EmojiResponse",
  params: ["guild_id", "emoji_id"],
  unknown: [10014, "Unknown Emoji"],
  defaults: { require_colons: true, available: true },
  complete: (fields, [, id]) => ({ animated: isAnimated(fields.image), ...fields, id }),
  // A reaction or a component names an emoji by its id alone.
  lists: (row) => [...byParent(row), [`id ${row.ids[1]}`, ""]],
  deleted: ({ ids: [, id] }, store) => store.delete("emoji", ["", id!]),
};

export const invite: Resource = {
  type: "GuildInviteResponse",
  params: ["code"],
  unknown: [10006, "Unknown Invite"],
  defaults: { max_age: 86_400, max_uses: 0, uses: 0, temporary: false },
  complete(fields, [code], store) {
    const channel = store.find("channel", [textOf(fieldsOf(fields.channel).id)])?.value;
    const guild_id = textOf(fields.guild_id ?? channel?.guild_id) || store.homeGuildId;
    const guild = store.find("guild", [guild_id])?.value ?? fields.guild ?? { id: guild_id };
    const created_at = textOf(fields.created_at) || store.nextTimestamp();
    const lifeMs = Number(fields.max_age) * 1000;
    const expires_at = lifeMs ? new Date(Date.parse(created_at) + lifeMs).toISOString() : null;
    return {
      ...fields,
      code,
      channel: channel ?? fields.channel,
      guild,
      guild_id,
      created_at,
      expires_at,
    };
  },
  lists({ value: { channel, guild_id, created_at, expires_at } }) {
    const sort = sortableTime(created_at);
    const due: Listing[] = expires_at ? [[DUE, sortableTime(expires_at)]] : [];
    return [[textOf(fieldsOf(channel).id), sort], [`guild ${textOf(guild_id)}`, sort], ...due];
  },
  // Its guild and channel may have been renamed.
  view: (row, store) => store.build("invite", row.ids, {}, row.madeUp, row).value,
  due: ({ ids }, store) => store.delete("invite", ids),
};

export const scheduledEvent: Resource = {
  type: "GuildScheduledEventResponse",
  params: ["guild_id", "guild_scheduled_event_id"],
  unknown: [10070, "Unknown Guild Scheduled Event"],
  defaults: { status: EVENT_STATUS.scheduled, entity_type: EVENT.external },
  complete: (fields, [guild_id, id]) => ({
    ...fields,
    id,
    guild_id,
    entity_metadata: fields.entity_type === EVENT.external ? fields.entity_metadata : null,
  }),
  lists({ ids: [guildId, id], value, madeUp }) {
    if (Number(value.status) > EVENT_STATUS.active) return [];
    const listed: Listing = [guildId!, sortable(id!)];
    // Only an external event starts and ends by itself. The fake does not work out recurrences.
    if (madeUp || value.entity_type !== EVENT.external || value.recurrence_rule) return [listed];
    const next =
      value.status === EVENT_STATUS.active ? "scheduled_end_time" : "scheduled_start_time";
    return [listed, [DUE, sortableTime(value[next])]];
  },
  due: (row, store) => void store.update(row, { status: Number(row.value.status) + 1 }),
};

export const auditEntry: Resource = {
  type: "AuditLogEntryResponse",
  params: ["guild_id", "entry_id"],
  complete: (fields, [, id]) => ({ ...fields, id }),
  lists: byParent,
};
