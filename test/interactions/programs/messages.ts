import type * as discordJs from "discord.js";
import type * as types from "routecord";
import { attach } from "routecord/discord.js";
import { purge, streamMessage, withTyping } from "routecord/messages";
import { exactly } from "../../types/programs/exactly.ts";

declare const discord: types.Client;
declare const interaction: types.CommandInteraction;
declare const theirs: discordJs.ChatInputCommandInteraction;
declare const hook: types.WebhookAddress;
declare const chunks: AsyncIterable<string>;
const channelId = interaction.channel_id;

exactly<types.MessageResponse[]>()(await streamMessage(discord, channelId, chunks));
await streamMessage(discord, interaction, new Response("").body!, { flags: 64 });
await streamMessage(attach(theirs.client), theirs, chunks);
declare const flags: discordJs.MessageFlagsBitField;
await streamMessage(discord, theirs, chunks, { flags });
await streamMessage(discord, hook, new ReadableStream<string>(), { username: "Model" });
// @ts-expect-error A guild is no channel.
await streamMessage(discord, interaction.guild_id!, chunks);
// @ts-expect-error The chunks are text.
await streamMessage(discord, channelId, [{ text: "a" }]);

exactly<number>()(await withTyping(discord, channelId, async () => 1));

exactly<number>()(
  await purge(discord, channelId, { count: 5, filter: ({ author }) => author.bot }),
);
// @ts-expect-error The count is required.
await purge(discord, channelId, {});
