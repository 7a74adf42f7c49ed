import { fieldsOf, idsOf, objectsOf, present, textOf, type Fields } from "./api/fields.ts";
import { overlay } from "./api/samples.ts";
import { createdAtMs } from "./api/snowflakes.ts";
import { asJson } from "./api/time.ts";
import type { GuildChannel, Member, Message, Role, Sketch } from "./functions.ts";
import { updateUser } from "./store/members.ts";
import { hasEnded, openPoll } from "./store/polls.ts";
import { emojiKey, react } from "./store/reactions.ts";
import type { Kind, Row, Store } from "./store/store.ts";

export interface GuildSeed {
  /** Default: a new one. */
  id?: string;
  name?: string;
  /** Its boost level, which decides how large a file may be and how many emojis fit. Default 0. */
  premium_tier?: 0 | 1 | 2 | 3;
  /** How many to make up, or some fields of each. */
  members?: number | readonly Sketch<Member>[];
  /** One that is named `@everyone`, or has the guild's id, is that role. */
  roles?: readonly Sketch<Role>[];
  channels?: readonly Sketch<GuildChannel>[];
  /**
   * Gives the bot a role with these permissions, at position `roles.length + 1`, and makes a made-up
   * user the owner. Default: the bot owns the guild, and so may do everything.
   */
  botPermissions?: bigint | string;
}

/** What was seeded, in the order given. The bot's member and `@everyone` are not among it. */
export interface SeededGuild {
  id: string;
  /** The bot, or with `botPermissions` a user who is no member until seeded. */
  ownerId: string;
  /** The role that `botPermissions` made. */
  botRole: Role | undefined;
  members: Member[];
  roles: Role[];
  channels: GuildChannel[];
}

/** A message copied from Discord may have a timestamp that is slightly off its id's time. */
const MAX_SKEW_MS = 1000;

const EVERYONE = { name: "@everyone", position: 0 };

/** Every guild comes with `@everyone` and the bot's member, which a test may still seed once. */
const seededRows = new WeakSet<Row>();

export function addGuild(store: Store, seed: GuildSeed = {}): SeededGuild {
  requireEnabled(store, "addGuild");
  const { id = store.nextId(), name, members = 0, roles = [], channels = [] } = asJson(seed);
  if (typeof members === "number" && !(Number.isInteger(members) && members >= 0)) {
    throw new RangeError(`members must be a whole number or a list, not ${members}`);
  }
  const permissions = seed.botPermissions === undefined ? undefined : bitsOf(seed.botPermissions);
  const ownerId = permissions === undefined ? store.botId : store.nextId();
  addNew(store, "guild", [id], { name, owner_id: ownerId, premium_tier: seed.premium_tier });
  const idOf = (fields: Fields): string => textOf(fields.id) || store.nextId();
  const sketches =
    typeof members === "number" ? Array.from({ length: members }, () => ({})) : members;
  const seeded = {
    id,
    ownerId,
    roles: roles.map((fields, n) => {
      const row =
        fields.id === id || (fields.id === undefined && fields.name === EVERYONE.name)
          ? addNew(store, "role", [id, id], { ...EVERYONE, ...fields })
          : addNew(store, "role", [id, idOf(fields)], { position: n + 1, ...fields });
      return row.value as unknown as Role;
    }),
    channels: channels.map((fields) => {
      const channel = addNew(store, "channel", [idOf(fields)], { ...fields, guild_id: id });
      return store.view(channel) as unknown as GuildChannel;
    }),
    members: sketches.map((fields) => addMember(store, id, fields)),
  };
  if (permissions === undefined) return { ...seeded, botRole: undefined };

  store.put(store.build("user", [ownerId], { username: "owner" }));
  // Known not to be a member, so that none is made up.
  store.delete("member", [id, ownerId]);
  return { ...seeded, botRole: addBotRole(store, id, permissions, roles.length + 1) };
}

/** The role that Discord makes for a bot when it is invited. */
function addBotRole(store: Store, guildId: string, permissions: string, position: number): Role {
  const member = store.get("member", [guildId, store.botId]);
  const role = store.add("role", [guildId, store.nextId()], {
    name: fieldsOf(member.value.user).username,
    permissions,
    position,
    managed: true,
    tags: { bot_id: store.botId },
  });
  store.update(member, { roles: [...idsOf(member.value.roles), role.ids[1]] });
  return role.value as unknown as Role;
}

function bitsOf(permissions: bigint | string): string {
  const bits = String(permissions);
  if (/^\d+$/.test(bits)) return bits;
  throw new TypeError(`botPermissions must be bits, as a bigint or its digits, not ${bits}`);
}

export function addMember(store: Store, guildId: string, seed: Sketch<Member> = {}): Member {
  const fields = asJson(seed);
  requireEnabled(store, "addMember");
  store.get("guild", [guildId]);
  const user = fieldsOf(fields.user);
  const userId = textOf(user.id) || store.nextId();
  requireNew(store, "member", [guildId, userId]);
  if (fields.user) store.update(store.get("user", [userId]), user);
  for (const roleId of idsOf(fields.roles)) store.get("role", [guildId, roleId]);
  // A member is known not to be banned, so no ban is made up for them.
  store.delete("ban", [guildId, userId]);
  // The bot cannot lose the role that it was invited with.
  const managed = idsOf(store.find("member", [guildId, userId])?.value.roles).filter(
    (roleId) => store.find("role", [guildId, roleId])?.value.managed,
  );
  const roles = [...idsOf(fields.roles), ...managed];
  const member = addNew(store, "member", [guildId, userId], { ...fields, roles });
  return member.value as unknown as Member;
}

export function rename(store: Store, userId: string, username: string): void {
  const user = store.get("user", [userId]);
  if (user.value.username !== username) updateUser(store, user, { username });
}

export function addMessage(store: Store, channelId: string, seed: Sketch<Message> = {}): Message {
  const fields = asJson(seed);
  const author = fields.author && {
    ...store.find("user", [textOf(fields.author.id)])?.value,
    ...fields.author,
  };
  const id = messageIdOf(store, fields);
  requireNew(store, "message", [id]);
  // Whoever posts exists, even for a strict fake.
  if (author?.id && !store.find("user", [author.id])) store.add("user", [author.id], author);
  const poll = fields.poll && {
    ...openPoll(fields.poll, store.now()),
    ...present({ ...fields.poll, answers: null }),
  };
  const message = store.build("message", [id], { ...fields, author, poll, channel_id: channelId });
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
  if (store.find("reaction", [messageId, emojiKey(emoji), userId])) {
    throw new RangeError(`The user ${userId} has already reacted to ${messageId} with ${emoji}`);
  }
  react(store, message, emoji, userId);
}

export function addVote(store: Store, messageId: string, answerId: number, userId: string): void {
  requireEnabled(store, "addVote");
  const message = store.find("message", [messageId])?.value ?? {};
  const { answers, allow_multiselect } = fieldsOf(message.poll);
  const answerIds = objectsOf(answers).map(({ answer_id }) => String(answer_id));
  if (!answerIds.includes(String(answerId))) {
    throw new RangeError(`No stored message ${messageId} has a poll with the answer ${answerId}`);
  }
  store.catchUp();
  if (hasEnded(store.get("message", [messageId]).value))
    throw new RangeError(`The poll ${messageId} has ended`);
  store.get("user", [userId]);
  for (const id of allow_multiselect ? [] : answerIds)
    store.delete("vote", [messageId, id, userId]);
  store.add("vote", [messageId, String(answerId), userId], {});
}

/** Discord reads a message's age and its place in the channel from its id. */
function messageIdOf(store: Store, { id, ...fields }: Sketch<Message>): string {
  const timestamp = fields.timestamp as string | undefined;
  if (timestamp === undefined) return id ?? store.nextId();
  const atMs = typeof timestamp === "string" ? Date.parse(timestamp) : NaN;
  if (!(atMs >= createdAtMs("0"))) {
    throw new RangeError(`timestamp must be ISO 8601 text from 2015 or later, not ${timestamp}`);
  }
  if (id === undefined) return store.idAt(atMs);
  if (Math.abs(createdAtMs(id) - atMs) <= MAX_SKEW_MS) return id;
  throw new RangeError(`The id ${id} was not made at ${timestamp}. Give only one of the two`);
}

function addNew(store: Store, kind: Kind, ids: string[], fields: Fields): Row {
  requireNew(store, kind, ids);
  const row = store.add(kind, ids, fields);
  seededRows.add(row);
  return row;
}

/** A seed may take the place of the fake's own guess, and of nothing else. */
function requireNew(store: Store, kind: Kind, ids: string[]): void {
  const row = store.find(kind, ids);
  if (!row || row.madeUp) return;
  const id = ids.at(-1);
  const cameWithGuild = kind === "role" ? id === ids[0] : kind === "member" && id === store.botId;
  if (cameWithGuild && !seededRows.has(row)) return;
  throw new RangeError(`A ${kind} with the id ${id} is already stored`);
}

function requireEnabled(store: Store, method: string): void {
  if (!store.enabled) throw new TypeError(`${method} needs a fake whose store option is on`);
}
