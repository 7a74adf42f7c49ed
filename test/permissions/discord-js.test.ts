import { Client, PermissionsBitField } from "discord.js";
import { Permission } from "routecord";
import { outranks, permissionsOf } from "routecord/permissions";
import { expect, test } from "vitest";
import { seededRandom } from "../../src/testing/rules.ts";
import { discordJsGuild, seededGuild } from "./seeded-guilds.ts";

const { All, Flags } = PermissionsBitField;
const SIZE = { roles: 6, channels: 3, members: 3, rolesEach: 3, overwritesEach: 4 };

// What may be missing from our answer, by the implicit denials that discord.js leaves out.
const OF_SENDING =
  Flags.MentionEveryone | Flags.SendTTSMessages | Flags.AttachFiles | Flags.EmbedLinks;
const OF_CONNECTING = PermissionsBitField.resolve(
  `ManageChannels ManageRoles ReadMessageHistory Speak Stream PrioritySpeaker MuteMembers
  DeafenMembers MoveMembers UseVAD RequestToSpeak UseSoundboard UseExternalSounds
  UseEmbeddedActivities`
    .split(/\s+/)
    .concat(Permission.SetVoiceChannelStatus),
);

function withImplicitDenials(theirs, isVoice) {
  if (!(theirs & Flags.ViewChannel)) return 0n;
  const sending = theirs & Flags.SendMessages ? 0n : OF_SENDING;
  const connecting = !isVoice || theirs & Flags.Connect ? 0n : OF_CONNECTING;
  return theirs & ~(sending | connecting);
}

test("permissionsOf and outranks agree with discord.js on 10,000 seeded guilds", () => {
  const client = new Client({ intents: [] });
  const random = seededRandom(1);
  const differences = [];
  const seen = { same: 0, implicit: 0, above: 0, tied: 0 };
  for (let n = 0; n < 10_000; n++) {
    const guild = seededGuild(random, SIZE);
    const peer = discordJsGuild(guild, client);
    const check = (what, ours, theirs) =>
      ours === theirs || differences.push({ n, what, ours, theirs });

    for (const member of guild.members) {
      const peerMember = peer.members.cache.get(member.user.id);
      const { permissions } = peerMember;
      const inGuild = permissions.has(Flags.Administrator) ? All : permissions.bitfield;
      // discord.js's "all" lacks the bits that it has no name for.
      check("guild", permissionsOf(guild, member) & All, inGuild & All);

      for (const channel of guild.channels) {
        const peerChannel = client.channels.cache.get(channel.id);
        const theirs = peerChannel.permissionsFor(peerMember).bitfield;
        const expected = withImplicitDenials(theirs, peerChannel.isVoiceBased());
        seen[expected === theirs ? "same" : "implicit"]++;
        check("channel", permissionsOf(guild, member, channel) & All, expected & All);
      }

      client.user = peerMember.user;
      for (const target of guild.members) {
        const peerTarget = peer.members.cache.get(target.user.id);
        const [own, other] = [peerMember.roles.highest, peerTarget.roles.highest];
        seen.above += Number(peerTarget.manageable);
        seen.tied += Number(own.id !== other.id && own.rawPosition === other.rawPosition);
        check("rank", outranks(guild, member, target), peerTarget.manageable);
      }
    }
    client.channels.cache.clear();
    client.users.cache.clear();
  }
  expect(differences.slice(0, 5)).toEqual([]);
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(2000);
}, 120_000);
