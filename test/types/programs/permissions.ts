import type { APIGuild, APIGuildMember, APITextChannel } from "discord-api-types/v10";
import { createClient, DiscordError, Permission } from "routecord";
import { explainDenial, outranks, permissionsOf } from "routecord/permissions";
import { createFakeDiscord } from "routecord/testing";

const discord = createClient();
const guild = await discord.guilds.get("1");
const member = await discord.members.get("1", "2");
const channel = await discord.channels.get("3");

export const bits: bigint = permissionsOf(guild, member, channel, channel);
export const isAbove: boolean = outranks(guild, member, await discord.roles.get("1", "4"));

declare const theirs: [APIGuild, APIGuildMember, APITextChannel];
permissionsOf(...theirs);

// @ts-expect-error An id is not a member.
permissionsOf(guild, "2");

declare const error: unknown;
const { missing } = await explainDenial(discord, error);
export const lacking: bigint[] = missing.map((name) => Permission[name]);
export const needs = error instanceof DiscordError && error.needs?.usually;

(await createFakeDiscord({ permissions: true })).addGuild({
  roles: [{ permissions: Permission.KickMembers }],
  channels: [{ permission_overwrites: [{ id: "1", type: 0, deny: Permission.ViewChannel }] }],
});
