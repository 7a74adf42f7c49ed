import { Client } from "discord.js";
import { Permission } from "../../generated/values/constants.ts";

const BITS = [...new Set(Object.values(Permission))].filter(
  (bit) => bit !== Permission.Administrator,
);

/** A guild as the gateway sends it, with roles that tie and overwrites that conflict. */
export function seededGuild(random, { roles, channels, members, rolesEach, overwritesEach }) {
  const below = (count) => Math.floor(random() * count);
  const some = (list, most) => [
    ...new Set(Array.from({ length: below(most + 1) }, () => list[below(list.length)])),
  ];
  // Of several lengths, so that ids cannot be compared as text.
  let serial = 0;
  const newId = () =>
    String(10n ** BigInt(16 + below(3)) * BigInt(1 + below(9)) + BigInt(serial++));
  const bits = (share) => BITS.reduce((all, bit) => (random() < share ? all | bit : all), 0n);

  const id = newId();
  const guild = { id, name: "guild", owner_id: newId(), roles: [], members: [], channels: [] };
  guild.roles = Array.from({ length: roles }, (_, at) => ({
    id: at === 0 ? id : newId(),
    name: `role ${at}`,
    position: at === 0 ? 0 : 1 + below(roles),
    permissions: String(
      bits(at === 0 ? 0.7 : 0.2) | (random() < 0.1 / rolesEach ? Permission.Administrator : 0n),
    ),
  }));
  const roleIds = guild.roles.slice(1).map((role) => role.id);
  guild.members = Array.from({ length: members }, () => ({
    user: { id: newId(), username: "user" },
    roles: some(roleIds, rolesEach),
  }));
  if (random() < 0.2) guild.owner_id = guild.members[0].user.id;
  const userIds = guild.members.map(({ user }) => user.id);
  const overwrite = (type) => (holder) => ({
    id: holder,
    type,
    allow: String(bits(0.15)),
    deny: String(bits(0.15)),
  });
  guild.channels = Array.from({ length: channels }, () => ({
    id: newId(),
    type: [0, 0, 2, 4, 5, 13, 15][below(7)],
    name: "channel",
    bitrate: 64_000,
    permission_overwrites: [
      ...some(userIds, 2).map(overwrite(1)),
      ...some(roleIds, overwritesEach).map(overwrite(0)),
      ...some([id], 2).map(overwrite(0)),
    ],
  }));
  return guild;
}

/** The same guild in discord.js's cache. The client never logs in. */
export function discordJsGuild(guild, client = new Client({ intents: [] })) {
  return client.guilds._add(structuredClone(guild), false);
}
