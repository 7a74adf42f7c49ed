import type { IncomingMessage } from "node:http";
import { ApplicationCommandType, InteractionTypes, MessageComponentTypes } from "routecord";
import type * as types from "routecord";
import {
  commandName,
  focusedOption,
  invokingUser,
  readModal,
  readOptions,
  type ResolvedUser,
  verifyInteraction,
} from "routecord/interactions";
import { exactly } from "../../types/programs/exactly.ts";

declare const discord: types.Client;
declare const web: Request;
declare const node: IncomingMessage;

await verifyInteraction(node, "key");
await verifyInteraction({ headers: node.headers, body: Buffer.from("") }, "key");
// @ts-expect-error Parsed JSON cannot be verified.
await verifyInteraction({ headers: node.headers, body: { type: 1 } }, "key");

const interaction = await verifyInteraction(web, "key");
await discord.interactions.respond(interaction.id, interaction.token, { type: 5 });
await discord.interactions.deleteOriginal(interaction.application_id, interaction.token);
// @ts-expect-error An edit takes the application's id.
await discord.interactions.deleteOriginal(interaction.id, interaction.token);
if (interaction.guild_id) {
  await discord.guilds.get(interaction.guild_id);
  // @ts-expect-error A guild is no channel.
  await discord.channels.get(interaction.guild_id);
}

switch (interaction.type) {
  case InteractionTypes.Ping:
    // @ts-expect-error A ping has no data.
    console.log(interaction.data);
    // @ts-expect-error A ping is no command.
    commandName(interaction);
    break;

  case InteractionTypes.ApplicationCommand: {
    await discord.channels.get(interaction.channel_id);
    exactly<types.UserId>()(invokingUser(interaction).id);
    const { data } = interaction;
    if (data.type === ApplicationCommandType.User) exactly<types.UserId>()(data.target_id);
    if (data.type === ApplicationCommandType.Message) exactly<types.MessageId>()(data.target_id);
    // @ts-expect-error A slash command has no target.
    if (data.type === ApplicationCommandType.Chat) console.log(data.target_id);

    const options = readOptions(interaction, { who: "user", role: "role", days: "integer?" });
    exactly<ResolvedUser>()(options.who);
    exactly<types.RoleId>()(options.role.id);
    exactly<number | undefined>()(options.days);
    // @ts-expect-error It was not asked for.
    console.log(options.reason);
    // @ts-expect-error There is no such kind.
    readOptions(interaction, { who: "person" });
    // @ts-expect-error Only an autocomplete has a focus.
    focusedOption(interaction);
    break;
  }

  case InteractionTypes.MessageComponent: {
    exactly<types.MessageId>()(interaction.message.id);
    const { data } = interaction;
    switch (data.component_type) {
      case MessageComponentTypes.Button:
        // @ts-expect-error A button has no values.
        console.log(data.values);
        break;
      case MessageComponentTypes.StringSelect:
        exactly<string[]>()(data.values);
        break;
      case MessageComponentTypes.RoleSelect:
        exactly<types.RoleId[]>()(data.values);
    }
    break;
  }

  case InteractionTypes.ApplicationCommandAutocomplete: {
    const { who, days } = readOptions(interaction, { who: "user", days: "integer" });
    exactly<number | undefined>()(days);
    if (who) exactly<types.UserId>()(who.id);
    if (who) exactly<string | undefined>()(who.username);
    break;
  }

  case InteractionTypes.ModalSubmit: {
    const values = readModal(interaction, { a: "textInput", b: "fileUpload", c: "radioGroup?" });
    exactly<string>()(values.a);
    exactly<types.MessageAttachmentResponse[]>()(values.b);
    exactly<string | null | undefined>()(values.c);
    break;
  }

  default:
    interaction satisfies never;
}
