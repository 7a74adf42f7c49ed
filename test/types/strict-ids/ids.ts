import { ChannelId, createClient, everyoneRoleId, GuildId } from "routecord";

declare module "routecord" {
  interface Settings {
    strictIds: true;
  }
}

const { channels, guilds, messages, roles } = createClient();
declare const text: string;

// @ts-expect-error
await channels.get(text);
// @ts-expect-error
await channels.get("123");
// @ts-expect-error
await guilds.update(GuildId(text), { system_channel_id: text });
// @ts-expect-error
await channels.get(GuildId(text));

const message = await messages.create(ChannelId(text), { content: "hi" });
await messages.delete(message.channel_id, message.id);
await roles.get(GuildId(text), everyoneRoleId(GuildId(text)));
message.id satisfies string;
