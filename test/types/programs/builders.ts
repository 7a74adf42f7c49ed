import * as djs from "discord.js";
import { createClient, type CreateRoleRequest, type MessageCreateRequest } from "routecord";
import { exactly } from "./exactly.ts";

const { autoModeration, channels, commands, interactions, messages, roles, threads, webhooks } =
  createClient();
declare const id: string;
const embed = new djs.EmbedBuilder();
const button = new djs.ButtonBuilder();
const row = new djs.ActionRowBuilder<djs.ButtonBuilder>();
const modal = new djs.ModalBuilder();
const command = new djs.SlashCommandBuilder();

// A builder goes wherever its toJSON() would, at any depth, beside plain objects.
await messages.create(id, { embeds: [embed, { title: "plain" }], components: [row] });
await messages.update(id, id, {
  components: [
    { type: 1, components: [button, new djs.StringSelectMenuBuilder()] },
    {
      type: 1,
      components: [{ type: 3, custom_id: "a", options: [new djs.StringSelectMenuOptionBuilder()] }],
    },
    { type: 9, components: [new djs.TextDisplayBuilder()], accessory: new djs.ThumbnailBuilder() },
    { type: 12, items: [new djs.MediaGalleryItemBuilder()] },
    new djs.ActionRowBuilder<djs.MessageActionRowComponentBuilder>(),
    new djs.ContainerBuilder(),
    new djs.FileBuilder(),
    new djs.MediaGalleryBuilder(),
    new djs.SectionBuilder(),
    new djs.SeparatorBuilder(),
  ],
});
await webhooks.execute(id, "token", { embeds: [embed] }, { wait: true });
await threads.create(id, { name: "post", message: { embeds: [embed] } });
await interactions.respond(id, "token", { type: 4, data: { embeds: [embed], components: [row] } });
await interactions.respond(id, "token", { type: 9, data: modal });
await interactions.respond(id, "token", {
  type: 9,
  data: { custom_id: "a", title: "b", components: [new djs.LabelBuilder()] },
});
await commands.create(id, command);
await commands.create(id, {
  name: "a",
  description: "b",
  options: [new djs.SlashCommandStringOption()],
});
await commands.update(
  id,
  id,
  command.addStringOption((option) => option),
);
await commands.replaceAll(id, [
  command.addSubcommand((subcommand) => subcommand),
  new djs.ContextMenuCommandBuilder(),
]);
await roles.create(id, { permissions: new djs.PermissionsBitField() });
await messages.create(id, { flags: new djs.MessageFlagsBitField() });
declare const received: djs.Message;
await messages.create(id, { embeds: received.embeds });

// A builder of another kind fails, even where no field is required.
// @ts-expect-error
await messages.create(id, embed);
// @ts-expect-error
await messages.create(id, new djs.ContainerBuilder());
// @ts-expect-error
await messages.create(id, { embeds: embed });
// @ts-expect-error
await messages.create(id, { embeds: [button] });
// @ts-expect-error
await messages.create(id, { embeds: [modal] });
// @ts-expect-error
await messages.create(id, { embeds: [command] });
// @ts-expect-error
await messages.create(id, { components: [embed] });
// @ts-expect-error
await messages.create(id, { components: [button] });
// @ts-expect-error
await messages.create(id, { content: embed });
// @ts-expect-error
await interactions.respond(id, "token", { type: 4, data: embed });
// @ts-expect-error
await interactions.respond(id, "token", { type: 4, data: modal });
// @ts-expect-error
await interactions.respond(id, "token", { type: 9, data: row });
// @ts-expect-error
await commands.create(id, embed);
// @ts-expect-error
await roles.create(id, command);

// The named types hold plain data, so their fields can be read, and generic code can pass them on.
declare const request: MessageCreateRequest;
exactly<string | null | undefined>()(request.embeds![0]!.title);
export const post = <Body extends MessageCreateRequest>(body: Body) => messages.create(id, body);
export const add = <Body extends CreateRoleRequest>(body: Body) => roles.create(id, body);

// Only a variable may be wider than the body's type, and only if it can hold such a body.
declare function variable<Type>(): Type;
await roles.create(id, variable<{ icon?: string }>());
await channels.create(id, {
  name: "a",
  permission_overwrites: [id].map((roleId) => ({ id: roleId, type: 0 })),
});
// @ts-expect-error
await roles.create(id, { icon: "https://example.com/icon.png" });
// @ts-expect-error
await roles.create(id, { icon: id });
// @ts-expect-error
await roles.create(id, { name: "a", hoisted: true });
// @ts-expect-error
await roles.create(id, variable<{ icon?: number }>());
// @ts-expect-error
await roles.create(id, variable<{ icon: string; colors?: { primary_color: string } }>());
// @ts-expect-error
await roles.create(id, variable<{ icon: string; reason: string }>());
// @ts-expect-error
await roles.create(id, variable<{ unrelated: string }>());
// @ts-expect-error
await channels.create(id, variable<{ topic: string }>());
// @ts-expect-error
await channels.create(id, { name: "a", type: djs.ChannelType.PublicThread });
// @ts-expect-error
await autoModeration.createRule(id, {
  name: "a",
  event_type: 1,
  trigger_type: 3,
  actions: [{ type: 2 }],
});
