import { fieldsOf, idsOf, textOf, type Fields } from "./api/fields.ts";
import type { GuildChannel, Member, Message, Role, Sketch } from "./functions.ts";
import { overlay } from "./api/samples.ts";
import { react } from "./store/reactions.ts";
import type { Store } from "./store/store.ts";

export interface GuildSeed {
  /** Default: a new one. */
  id?: string;
  name?: string;
  /** How many to make up, or some fields of each. */
  members?: number | readonly Sketch<Member>[];
  roles?: readonly Sketch<Role>[];
  channels?: readonly Sketch<GuildChannel>[];
}

/** What was seeded, in the order given. The bot's member and `@everyone` are not among it. */
export interface SeededGuild {
  id: string;
  members: Member[];
  roles: Role[];
  channels: GuildChannel[];
}

export function addGuild(store: Store, seed: GuildSeed = {}): SeededGuild {
  requireEnabled(store, "addGuild");
  const { id = store.nextId(), name, members = 0, roles = [], channels = [] } = seed;
  if (typeof members === "number" && !(Number.isInteger(members) && members >= 0)) {
    throw new RangeError(`members must be a whole number or a list, not ${members}`);
  }
  store.add("guild", [id], { name });
  const idOf = (fields: Fields): string => textOf(fields.id) || store.nextId();
  const sketches =
    typeof members === "number" ? Array.from({ length: members }, () => ({})) : members;
  return {
    id,
    roles: roles.map((fields, n) => {
      return store.add("role", [id, idOf(fields)], { position: n + 1, ...fields })
        .value as unknown as Role;
    }),
    channels: channels.map((fields) => {
      const channel = store.add("channel", [idOf(fields)], { ...fields, guild_id: id });
      return store.view(channel) as unknown as GuildChannel;
    }),
    members: sketches.map((fields) => addMember(store, id, fields)),
  };
}

export function addMember(store: Store, guildId: string, fields: Sketch<Member> = {}): Member {
  requireEnabled(store, "addMember");
  store.get("guild", [guildId]);
  const user = fieldsOf(fields.user);
  const userId = textOf(user.id) || store.nextId();
  if (fields.user) store.update(store.get("user", [userId]), user);
  for (const roleId of idsOf(fields.roles)) store.get("role", [guildId, roleId]);
  // A member is known not to be banned, so no ban is made up for them.
  store.delete("ban", [guildId, userId]);
  return store.add("member", [guildId, userId], fields).value as unknown as Member;
}

export function addMessage(store: Store, channelId: string, fields: Sketch<Message> = {}): Message {
  const author = fields.author && {
    ...store.find("user", [textOf(fields.author.id)])?.value,
    ...fields.author,
  };
  const id = fields.id ?? store.nextId();
  const message = store.build("message", [id], { ...fields, author, channel_id: channelId });
  overlay(message.value, fields);
  store.put(message);
  if (fields.pinned)
    store.add("pin", [id], { channel_id: channelId, pinned_at: store.nextTimestamp() });
  return message.value as unknown as Message;
}

export function addReaction(store: Store, messageId: string, emoji: string, userId: string): void {
  requireEnabled(store, "addReaction");
  const message = store.find("message", [messageId]);
  if (!message) throw new RangeError(`No message with the id ${messageId} is stored`);
  react(store, message, emoji, userId);
}

function requireEnabled(store: Store, method: string): void {
  if (!store.enabled) throw new TypeError(`${method} needs a fake whose store option is on`);
}
