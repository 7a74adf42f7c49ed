import { ChannelTypes, createClient, MessageFlags, Permission } from "routecord";
import type { ThreadResponse } from "routecord";
import { exactly } from "./exactly.ts";

const { channels, commands, guilds, messages, roles } = createClient();
declare const id: string;
const channel = await channels.get(id);
const message = await messages.get(id, id);

// Unions narrow on `type`.
// @ts-expect-error
console.log(channel.thread_metadata);
if (channel.type === ChannelTypes.PublicThread) exactly<ThreadResponse>()(channel);
for (const component of message.components) {
  if (component.type === 10) exactly<string>()(component.content);
}

// Other enums in answers are open, and those in requests closed.
const guild = await guilds.get(id);
guild.features.includes("NOT_RELEASED_YET");
// @ts-expect-error
await channels.create(id, { name: "a", type: 99 });

// Constants are literals.
exactly<64>()(MessageFlags.Ephemeral);
exactly<8n>()(Permission.Administrator);
await messages.create(id, { flags: MessageFlags.SuppressEmbeds | MessageFlags.Ephemeral });
await roles.create(id, { permissions: Permission.KickMembers | Permission.BanMembers });

// What was read can be sent back.
const { content, embeds, components, attachments } = message;
await messages.update(id, id, { content, embeds, components, attachments });
if (channel.type === ChannelTypes.GuildText) {
  await channels.update(id, { permission_overwrites: channel.permission_overwrites });
  for (const overwrite of channel.permission_overwrites ?? []) {
    await channels.setOverwrite(channel.id, overwrite.id, overwrite);
  }
}
for (const role of guild.roles) await roles.create(id, { permissions: role.permissions });
await commands.replaceAll(id, await commands.list(id));
