// Every member in every channel of a guild, beside discord.js's `permissionsFor`.
//   node -C routecord-source test/bench/permissions.ts
import { permissionsOf } from "../../src/permissions/index.ts";
import { seededRandom } from "../../src/testing/rules.ts";
import { discordJsGuild, seededGuild } from "../permissions/seeded-guilds.ts";
import { median, printTable } from "./harness/report.ts";

const LEAST_RATIO = 2;
const SIZES = [
  { roles: 250, channels: 1, members: 10_000, rolesEach: 10, overwritesEach: 10 },
  { roles: 10, channels: 20, members: 500, rolesEach: 3, overwritesEach: 3 },
  { roles: 250, channels: 500, members: 20, rolesEach: 2, overwritesEach: 4 },
  { roles: 250, channels: 500, members: 20, rolesEach: 10, overwritesEach: 10, isTarget: true },
  { roles: 250, channels: 500, members: 20, rolesEach: 40, overwritesEach: 20 },
  { roles: 250, channels: 500, members: 20, rolesEach: 100, overwritesEach: 100 },
];

function nanoseconds(members, channels, compute) {
  let all = 0n;
  const startMs = performance.now();
  for (const member of members) for (const channel of channels) all |= compute(member, channel);
  if (all === 0n) throw new Error("Nothing was computed");
  return ((performance.now() - startMs) * 1e6) / (members.length * channels.length);
}

const rows = SIZES.map((size, seed) => {
  const json = JSON.stringify(seededGuild(seededRandom(seed), size));
  const guild = JSON.parse(json);
  // Each run has members that were never asked about, so nothing is remembered from the last.
  const newMembers = () => JSON.parse(json).members;
  const peer = discordJsGuild(guild);
  const peerMembers = [...peer.members.cache.values()];
  const peerChannels = guild.channels.map(({ id }) => peer.client.channels.cache.get(id));
  const runs = Array.from({ length: 9 }, () => [
    nanoseconds(newMembers(), guild.channels, (member, channel) =>
      permissionsOf(guild, member, channel),
    ),
    nanoseconds(
      peerMembers,
      peerChannels,
      (member, channel) => channel.permissionsFor(member).bitfield,
    ),
  ]);
  const [ours, theirs] = [0, 1].map((at) => median(runs.map((run) => run[at])));
  if (size.isTarget && theirs / ours < LEAST_RATIO) process.exitCode = 1;
  const { roles, channels, rolesEach, overwritesEach } = size;
  const figures = [ours.toFixed(0), theirs.toFixed(0), (theirs / ours).toFixed(1)];
  return [roles, channels, rolesEach, overwritesEach, ...figures].map(String);
});
printTable(
  ["Roles", "Channels", "Most roles each", "Most overwrites", "Ours, ns", "discord.js", "Times"],
  rows,
);
if (process.exitCode) console.error(`MISSED: must be ${LEAST_RATIO} times as fast as discord.js`);
