// An interactions endpoint. `/roles list` answers with a file and a button, the button opens a modal
// that creates a role, and `/roles info` completes a role's name as it is typed.
//   DISCORD_TOKEN=… DISCORD_PUBLIC_KEY=… PORT=3000 node examples/slash-command.ts
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import {
  ApplicationCommandOptionType as Option,
  ButtonStyleTypes,
  createClient,
  InteractionCallbackTypes as Callback,
  InteractionContextType,
  InteractionTypes,
  MessageComponentTypes as Component,
  MessageFlags,
  Permission,
  TextInputStyleTypes,
} from "routecord";
import type {
  GuildId,
  InteractionCreateFollowupRequest,
  InteractionRespondRequest,
} from "routecord";
import {
  commandName,
  focusedOption,
  type Interaction,
  type ModalSubmitInteraction,
  readModal,
  readOptions,
  SignatureError,
  verifyInteraction,
} from "routecord/interactions";

type Message = InteractionCreateFollowupRequest;

/** An answer to give at once, or work that may take longer than Discord's 3 seconds. */
type Reply = InteractionRespondRequest | (() => Promise<Message>);

const MAX_CHOICES = 25;

const { DISCORD_TOKEN, DISCORD_PUBLIC_KEY = "", DISCORD_BASE_URL, PORT = "3000" } = process.env;
if (!DISCORD_TOKEN || !DISCORD_PUBLIC_KEY) {
  console.error("Set DISCORD_TOKEN and DISCORD_PUBLIC_KEY.");
  process.exit(2);
}

const discord = createClient({
  token: DISCORD_TOKEN,
  baseUrl: DISCORD_BASE_URL,
  // A role's name is a user's text, and must not ping anyone.
  allowedMentions: { parse: [] },
});

const NEW_ROLE_MODAL: InteractionRespondRequest = {
  type: Callback.Modal,
  data: {
    custom_id: "new-role",
    title: "New role",
    components: [
      {
        type: Component.Label,
        label: "Name",
        component: {
          type: Component.TextInput,
          custom_id: "name",
          style: TextInputStyleTypes.Short,
          max_length: 100,
        },
      },
      {
        type: Component.Label,
        label: "Show its members separately",
        component: { type: Component.Checkbox, custom_id: "hoist" },
      },
    ],
  },
};

async function listRoles(guildId: GuildId): Promise<Message> {
  const roles = await discord.roles.list(guildId);
  const names = roles.toSorted((a, b) => b.position - a.position).map(({ name }) => `${name}\n`);
  const button = {
    type: Component.Button,
    style: ButtonStyleTypes.Primary,
    label: "New role",
    custom_id: "new-role",
  };
  return {
    content: `${roles.length} roles, highest first.`,
    files: [new File(names, "roles.txt")],
    components: [{ type: Component.ActionRow, components: [button] }],
  };
}

async function describeRole(guildId: GuildId, name: string): Promise<Message> {
  const role = (await discord.roles.list(guildId)).find((each) => each.name === name);
  return { content: role ? `<@&${role.id}> is at position ${role.position}.` : "No such role." };
}

async function suggestRoles(guildId: GuildId, typed: string): Promise<Reply> {
  const choices = (await discord.roles.list(guildId))
    .filter(({ name }) => name.toLowerCase().includes(typed.toLowerCase()))
    .slice(0, MAX_CHOICES)
    .map(({ name }) => ({ name, value: name }));
  return { type: Callback.ApplicationCommandAutocompleteResult, data: { choices } };
}

async function createRole(guildId: GuildId, interaction: ModalSubmitInteraction): Promise<Message> {
  // A server can open the command to anyone, and the bot would lend them its own permissions.
  if (!(BigInt(interaction.member?.permissions ?? 0) & Permission.ManageRoles)) {
    return { content: "You need the Manage Roles permission." };
  }
  const { name, hoist } = readModal(interaction, { name: "textInput", hoist: "checkbox" });
  const role = await discord.roles.create(guildId, { name, hoist });
  return { content: `Created <@&${role.id}>.` };
}

async function replyTo(interaction: Interaction): Promise<Reply | undefined> {
  if (interaction.type === InteractionTypes.Ping) return { type: Callback.Pong };
  const guildId = interaction.guild_id;
  if (!guildId) return undefined;

  switch (interaction.type) {
    case InteractionTypes.ApplicationCommand:
      if (commandName(interaction) === "roles list") return () => listRoles(guildId);
      if (commandName(interaction) !== "roles info") return undefined;
      return () => describeRole(guildId, readOptions(interaction, { name: "string" }).name);
    case InteractionTypes.ApplicationCommandAutocomplete:
      return suggestRoles(guildId, focusedOption(interaction).value);
    case InteractionTypes.MessageComponent:
      return NEW_ROLE_MODAL;
    case InteractionTypes.ModalSubmit:
      return () => createRole(guildId, interaction);
  }
}

async function defer({ id, token }: Interaction): Promise<void> {
  await discord.interactions.respond(id, token, {
    type: Callback.DeferredChannelMessageWithSource,
    data: { flags: MessageFlags.Ephemeral },
  });
}

async function finish(interaction: Interaction, work: () => Promise<Message>): Promise<void> {
  const edit = (message: Message): Promise<unknown> =>
    discord.interactions.updateOriginal(interaction.application_id, interaction.token, message);
  try {
    await edit(await work());
  } catch (error) {
    // Otherwise the user sees "thinking…" until the token expires.
    await edit({ content: "That did not work." });
    throw error;
  }
}

async function handle(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  const interaction = await verifyInteraction(request, DISCORD_PUBLIC_KEY);
  const reply = await replyTo(interaction);
  if (!reply) return response.writeHead(400).end();
  if (typeof reply !== "function") {
    return response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  }
  // Deferring by a call, and not in the response, tells us when the answer can be edited.
  await defer(interaction);
  response.writeHead(202).end();
  return finish(interaction, reply);
}

const application = await discord.applications.getCurrent();
await discord.commands.create(application.id, {
  name: "roles",
  description: "This server's roles",
  contexts: [InteractionContextType.Guild],
  default_member_permissions: Permission.ManageRoles,
  options: [
    { type: Option.SubCommand, name: "list", description: "List them" },
    {
      type: Option.SubCommand,
      name: "info",
      description: "Describe one",
      options: [
        {
          type: Option.String,
          name: "name",
          description: "Its name",
          required: true,
          autocomplete: true,
        },
      ],
    },
  ],
});

const server = createServer((request, response) => {
  handle(request, response).catch((error: unknown) => {
    // Discord sends bad signatures on purpose, and drops an endpoint that does not refuse them.
    if (error instanceof SignatureError) return void response.writeHead(401).end();
    console.error(error);
    if (!response.headersSent) response.writeHead(500).end();
  });
});
// Discord needs HTTPS, so a reverse proxy or a tunnel goes in front.
server.listen(Number(PORT), "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
