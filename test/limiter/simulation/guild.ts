// What writes do to one small guild, going by Discord's docs. A write that Discord refuses does nothing.

export const IDS = {
  guild: "1",
  application: "2",
  channel: "10",
  thread: "11",
  messages: ["20", "21"],
  users: ["30", "31"],
  roles: ["40", "41"],
  commands: ["50", "51"],
};

const byId = (ids, make) => Object.fromEntries(ids.map((id) => [id, make(id)]));

/** With `postsReopen`, a post to an archived thread opens it again, as on Discord. */
export function createGuild(postsReopen) {
  const channel = () => ({
    fields: {},
    overwrites: {},
    messages: byId(IDS.messages, () => ({ content: "", reactions: {} })),
    posts: [],
    pins: [],
    members: {},
  });
  const commands = () => byId(IDS.commands, (id) => ({ name: `command ${id}` }));
  return {
    postsReopen,
    channels: byId([IDS.channel, IDS.thread], channel),
    roles: byId(IDS.roles, () => ({})),
    members: byId(IDS.users, () => ({ roles: {} })),
    timeouts: {},
    bans: {},
    commands: commands(),
    guildCommands: commands(),
  };
}

/** A write inside a channel. An archived thread refuses it. */
const inChannel =
  (write) =>
  (guild, [channelId, ...ids], body) => {
    const channel = guild.channels[channelId];
    if (channel && !channel.fields.archived) write(channel, ids, body, guild);
  };
const onMessage = (write) =>
  inChannel((channel, [id, emoji], body) => {
    if (channel.messages[id]) write(channel, id, emoji ?? body);
  });
const onMember =
  (write) =>
  (guild, [, userId, roleId], body) => {
    if (guild.members[userId]) write(guild.members[userId], roleId ?? body, guild, userId);
  };

function unpin(channel, id) {
  channel.pins = channel.pins.filter((pinned) => pinned !== id);
}

function deleteMessage(channel, id) {
  delete channel.messages[id];
  unpin(channel, id);
}

function ban(guild, userId) {
  guild.bans[userId] = true;
  delete guild.members[userId];
}

const existing = (guild, roleIds) =>
  byId(
    roleIds.filter((id) => guild.roles[id]),
    () => true,
  );

function commandWrites(list) {
  /** A command keeps its id for as long as its name is in the list. */
  const upsert = (before, after, command) => {
    const id = Object.keys(before).find((known) => before[known].name === command.name);
    after[id ?? command.name] = { ...command };
  };
  return {
    [`${list}.create`]: (guild, _, body) => upsert(guild[list], guild[list], body),
    [`${list}.update`]: (guild, ids, body) => Object.assign(guild[list][ids.at(-1)] ?? {}, body),
    [`${list}.delete`]: (guild, ids) => delete guild[list][ids.at(-1)],
    [`${list}.replaceAll`](guild, _, body) {
      const before = guild[list];
      guild[list] = {};
      for (const command of body) upsert(before, guild[list], command);
    },
  };
}

/** By function name. Each takes the guild, the path's values and the body. */
export const EFFECTS = {
  "channels.update"(guild, [id], { permission_overwrites: overwrites, ...fields }) {
    const channel = guild.channels[id];
    if (!channel || (channel.fields.archived && fields.archived !== false)) return;
    Object.assign(channel.fields, fields);
    if (overwrites)
      channel.overwrites = Object.fromEntries(overwrites.map((it) => [it.id, it.allow]));
  },
  "channels.delete": (guild, [id]) => delete guild.channels[id],
  "channels.reorder"(guild, _, body) {
    if (body.every(({ id }) => guild.channels[id]))
      for (const { id, position } of body) guild.channels[id].fields.position = position;
  },
  "channels.setOverwrite": inChannel(({ overwrites }, [id], { allow }) => (overwrites[id] = allow)),
  "channels.deleteOverwrite": inChannel(({ overwrites }, [id]) => delete overwrites[id]),
  "threads.addMember": inChannel(({ members }, [id]) => (members[id] = true)),
  "threads.removeMember": inChannel(({ members }, [id]) => delete members[id]),

  "messages.create"(guild, [id], { content }) {
    const channel = guild.channels[id];
    if (!channel || channel.fields.locked) return;
    // Its nonce keeps a retry from doubling it.
    if (channel.posts.includes(content)) return;
    if (channel.fields.archived && !guild.postsReopen) return;
    channel.fields.archived &&= false;
    channel.posts.push(content);
  },
  "messages.update": onMessage(({ messages }, id, body) => Object.assign(messages[id], body)),
  "messages.delete": onMessage(deleteMessage),
  "messages.bulkDelete": inChannel((channel, _, body) => {
    for (const id of body.messages) deleteMessage(channel, id);
  }),
  "pins.add": onMessage(({ pins }, id) => pins.includes(id) || pins.push(id)),
  "pins.remove": onMessage(unpin),
  "reactions.add": onMessage(({ messages }, id, emoji) => (messages[id].reactions[emoji] = true)),
  "reactions.remove": onMessage(({ messages }, id, emoji) => delete messages[id].reactions[emoji]),
  "reactions.clear": onMessage(({ messages }, id) => (messages[id].reactions = {})),

  "members.add"(guild, [, userId], { roles = [], nick }) {
    if (!guild.bans[userId]) guild.members[userId] ??= { roles: existing(guild, roles), nick };
  },
  "members.update": onMember((member, body, guild, userId) => {
    const { roles, communication_disabled_until: timeout, ...fields } = body;
    Object.assign(member, fields, roles && { roles: existing(guild, roles) });
    // A timeout is still there when the member joins again.
    if (timeout) guild.timeouts[userId] = timeout;
  }),
  "members.addRole": onMember(({ roles }, id, guild) => guild.roles[id] && (roles[id] = true)),
  "members.removeRole": onMember(({ roles }, id) => delete roles[id]),
  "members.kick": (guild, [, userId]) => delete guild.members[userId],
  "bans.create": (guild, [, userId]) => ban(guild, userId),
  "bans.delete": (guild, [, userId]) => delete guild.bans[userId],
  "bans.bulkCreate": (guild, _, body) => body.user_ids.forEach((userId) => ban(guild, userId)),

  "roles.update": (guild, [, id], body) => Object.assign(guild.roles[id] ?? {}, body),
  "roles.reorder"(guild, _, body) {
    if (body.every(({ id }) => guild.roles[id]))
      for (const { id, position } of body) guild.roles[id].position = position;
  },
  "roles.delete"(guild, [, id]) {
    delete guild.roles[id];
    for (const { roles } of Object.values(guild.members)) delete roles[id];
  },

  ...commandWrites("commands"),
  ...commandWrites("guildCommands"),
};
