import {
  ActionRowBuilder,
  ButtonBuilder,
  ChannelSelectMenuBuilder,
  ContainerBuilder,
  ContextMenuCommandBuilder,
  EmbedBuilder,
  FileBuilder,
  MediaGalleryBuilder,
  ModalBuilder,
  SectionBuilder,
  SeparatorBuilder,
  SlashCommandBuilder,
  StringSelectMenuBuilder,
  TextDisplayBuilder,
  UserSelectMenuBuilder,
} from "@discordjs/builders";
import * as api from "discord-api-types/v10";
import { createClient } from "routecord";

const { channels, commands, guilds, interactions, messages, roles } = createClient();
declare const id: string;

// What the builders give is accepted with no cast.
await messages.create(id, { embeds: [new EmbedBuilder().toJSON()] });
await messages.create(id, {
  components: [
    new ActionRowBuilder<ButtonBuilder>().toJSON(),
    new ActionRowBuilder<StringSelectMenuBuilder>().toJSON(),
    new ActionRowBuilder<ChannelSelectMenuBuilder>().toJSON(),
    new ActionRowBuilder<UserSelectMenuBuilder>().toJSON(),
    new ContainerBuilder().toJSON(),
    new FileBuilder().toJSON(),
    new MediaGalleryBuilder().toJSON(),
    new SectionBuilder().toJSON(),
    new SeparatorBuilder().toJSON(),
    new TextDisplayBuilder().toJSON(),
  ],
});
await commands.create(id, new SlashCommandBuilder().toJSON());
await commands.replaceAll(id, [
  new SlashCommandBuilder().toJSON(),
  new ContextMenuCommandBuilder().toJSON(),
]);
await interactions.respond(id, "token", {
  type: api.InteractionResponseType.Modal,
  data: new ModalBuilder().toJSON(),
});

// So are discord-api-types' enums.
await channels.create(id, { name: "a", type: api.ChannelType.GuildForum });
await channels.setOverwrite(id, id, {
  type: api.OverwriteType.Role,
  allow: api.PermissionFlagsBits.ViewChannel,
});
await guilds.update(id, {
  preferred_locale: api.Locale.French,
  verification_level: api.GuildVerificationLevel.High,
});
await roles.create(id, { permissions: api.PermissionFlagsBits.Administrator });
await interactions.respond(id, "token", {
  type: api.InteractionResponseType.ChannelMessageWithSource,
  data: {
    flags: api.MessageFlags.Ephemeral,
    allowed_mentions: { parse: [api.AllowedMentionsTypes.User] },
  },
});
const channel = await channels.get(id);
if (channel.type === api.ChannelType.PublicThread) channel.thread_metadata satisfies object;
