import { isThreadType } from "../api/constants.ts";
import { fieldsOf, textOf, type Fields } from "../api/fields.ts";
import { isShown } from "../permissions/access.ts";
import type { Store } from "../store/store.ts";
import type { GatewayEvent } from "./event.ts";
import { guildCreate, threadView } from "./guild-create.ts";
import { INTENT } from "./protocol.ts";
import { each, inGuild, type Derive } from "./step.ts";
import { obfuscated } from "./visibility.ts";

/** Discord stops counting a thread's members here. */
const MAX_THREAD_COUNT = 50;

export function guildDelete(id: string): GatewayEvent {
  return { name: "GUILD_DELETE", data: { id }, guildId: id, intents: INTENT.guilds };
}

export function memberOf(
  store: Store,
  guildId: string | undefined,
  userId: unknown,
): Fields | undefined {
  const member =
    guildId === undefined ? undefined : store.find("member", [guildId, textOf(userId)]);
  return member && store.view(member);
}

export const users = each(
  ({ verb, row }, store) =>
    verb === "UPDATE" &&
    row.ids[0] === store.botId && { name: "USER_UPDATE", data: store.view(row) },
);

export const guilds = each(({ verb, row }, store) => {
  const id = row.ids[0]!;
  if (verb === "CREATE") return guildCreate(store, row);
  if (verb === "DELETE") return guildDelete(id);
  return inGuild(id, "GUILD_UPDATE", INTENT.guilds, store.view(row));
});

export const roles = each(({ verb, row }, store) => {
  const data = verb === "DELETE" ? { role_id: row.ids[1] } : { role: store.view(row) };
  return inGuild(row.ids[0]!, `GUILD_ROLE_${verb}`, INTENT.guilds, data);
});

const MEMBER_VERBS = { CREATE: "ADD", UPDATE: "UPDATE", DELETE: "REMOVE" };

export const members = each(({ verb, row }, store) => {
  const [guildId, userId] = row.ids;
  const intents = verb === "UPDATE" && userId === store.botId ? 0 : INTENT.members;
  const member = store.view(row);
  const data = verb === "DELETE" ? { user: member.user } : member;
  return inGuild(guildId!, `GUILD_MEMBER_${MEMBER_VERBS[verb]}`, intents, data);
});

export const bans = each(({ verb, row }, store) => {
  if (verb === "UPDATE") return false;
  const name = `GUILD_BAN_${MEMBER_VERBS[verb]}`;
  return inGuild(row.ids[0]!, name, INTENT.moderation, { user: store.view(row).user });
});

/** Discord tells a bot nothing of a DM channel. */
export const channels = each(({ verb, row }, store, past) => {
  const { id, type, parent_id } = row.value;
  const guildId = textOf(row.value.guild_id);
  if (!guildId) return false;
  const isSeen = isShown(verb === "DELETE" ? past : store, textOf(id), store.now());
  if (!isThreadType(type)) {
    const channel = isSeen ? store.view(row) : obfuscated(store, row);
    return inGuild(guildId, `CHANNEL_${verb}`, INTENT.guilds, channel);
  }
  const data =
    verb === "DELETE"
      ? { id, type, parent_id }
      : {
          ...threadView(store, row),
          ...(verb === "CREATE" && !row.madeUp && { newly_created: true }),
        };
  return isSeen && inGuild(guildId, `THREAD_${verb}`, INTENT.guilds, data);
});

export const threadMembers = each(({ verb, row }, store) => {
  const [id, userId] = row.ids;
  const thread = store.find("channel", [id!])?.value;
  // A made-up channel takes members, but libraries know it as a text channel and would throw.
  if (!isThreadType(thread?.type) || verb === "UPDATE") return false;
  const guildId = textOf(thread!.guild_id);
  const added = { ...store.view(row), member: memberOf(store, guildId, userId), presence: null };
  const intents = INTENT.members | (userId === store.botId ? INTENT.guilds : 0);
  const event = inGuild(guildId, "THREAD_MEMBERS_UPDATE", intents, {
    id,
    member_count: Math.min(store.count("threadMember", id!), MAX_THREAD_COUNT),
    ...(verb === "CREATE" ? { added_members: [added] } : { removed_member_ids: [userId] }),
  });
  return { ...event, channelId: userId === store.botId ? undefined : id };
});

/** One event for each channel whose webhooks changed, so two for a webhook that moved. */
export const webhooks: Derive = (steps, store) => {
  const ids = steps.flatMap(({ row, before = row }) =>
    [before, row].map(({ value }) => value.channel_id),
  );
  return [...new Set(ids)].flatMap((channel_id) => {
    const guildId = textOf(store.find("channel", [textOf(channel_id)])?.value.guild_id);
    const event = inGuild(guildId, "WEBHOOKS_UPDATE", INTENT.webhooks, { channel_id });
    return guildId ? { ...event, channelId: textOf(channel_id) } : [];
  });
};

export const emojis: Derive = (steps, store) =>
  [...new Set(steps.map(({ row }) => row.ids[0]!))].map((guildId) => {
    const all = store.list("emoji", guildId).map((row) => store.view(row));
    return inGuild(guildId, "GUILD_EMOJIS_UPDATE", INTENT.expressions, { emojis: all });
  });

export const invites = each(({ verb, row }, store) => {
  if (verb === "UPDATE") return false;
  const { guild: _, channel, guild_id, ...invite } = store.view(row);
  const channelId = textOf(fieldsOf(channel).id);
  const data = { ...(verb === "CREATE" && invite), code: row.ids[0], channel_id: channelId };
  return { ...inGuild(textOf(guild_id), `INVITE_${verb}`, INTENT.invites, data), channelId };
});

export const scheduledEvents = each(({ verb, row }, store) => ({
  ...inGuild(row.ids[0]!, `GUILD_SCHEDULED_EVENT_${verb}`, INTENT.scheduledEvents, store.view(row)),
  channelId: textOf(row.value.channel_id) || undefined,
}));

export const auditEntries = each(
  ({ verb, row }, store) =>
    verb === "CREATE" &&
    inGuild(row.ids[0]!, "GUILD_AUDIT_LOG_ENTRY_CREATE", INTENT.moderation, store.view(row)),
);
