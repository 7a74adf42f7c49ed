/* Each statement under a comment is a mistake. The files beside this one hold the errors. */
import { ChannelId, createClient, GuildId } from "routecord";
import { type CommandInteraction, defineCommand, readOptions } from "routecord/interactions";

const { channels, commands, interactions, invites, messages, scheduledEvents, webhooks } =
  createClient();
const id = "1";

// A button with no style
await interactions.respond(id, "token", {
  type: 4,
  data: { components: [{ type: 1, components: [{ type: 2, custom_id: "a", label: "A" }] }] },
});

const styleless = {
  type: 4,
  data: { components: [{ type: 1, components: [{ type: 2, custom_id: "a", label: "A" }] }] },
} as const;
// A button with no style, in an answer held in a variable
await interactions.respond(id, "token", styleless);

// A button with no style, in a message held in a variable
await webhooks.execute(id, "token", styleless.data, { wait: true });

// A guild's id where a channel's goes
await channels.get(GuildId(id));

// A channel's id where a message's goes, in a body
await messages.create(id, { message_reference: { message_id: ChannelId(id) } });

// A button outside a row
await messages.create(id, { components: [{ type: 2, style: 1, custom_id: "a", label: "A" }] });

// A style that buttons lack
await messages.create(id, {
  components: [{ type: 1, components: [{ type: 2, style: 9, custom_id: "a", label: "A" }] }],
});

// A type that answers lack
await interactions.respond(id, "token", { type: 2 });

// A type that channels lack
await channels.create(id, { name: "a", type: 99 });

// A type that options lack
await commands.create(id, {
  name: "a",
  description: "A",
  options: [{ type: 99, name: "b", description: "B" }],
});

const row = { type: 1, components: [{ type: 2, style: 1, custom_id: "a", label: "A" }] };
// A valid row in a variable, without as const
await messages.create(id, { components: [row] });

const answer = { type: 4, data: { components: [row] } };
// A valid answer in a variable, without as const
await interactions.respond(id, "token", answer);

// A primary button with no custom_id
await messages.create(id, {
  components: [{ type: 1, components: [{ type: 2, style: 1, label: "A" }] }],
});

// A link button with no url
await messages.create(id, {
  components: [{ type: 1, components: [{ type: 2, style: 5, label: "A" }] }],
});

// A text input with no custom_id
await interactions.respond(id, "token", {
  type: 9,
  data: {
    custom_id: "a",
    title: "A",
    components: [{ type: 18, label: "B", component: { type: 4, style: 1 } }],
  },
});

// A voice event with no channel_id
await scheduledEvents.create(id, {
  name: "a",
  entity_type: 2,
  privacy_level: 2,
  scheduled_start_time: new Date(),
});

// A poll with no question
await messages.create(id, { poll: { answers: [{ poll_media: { text: "a" } }] } });

// A poll whose question has no text
await interactions.respond(id, "token", {
  type: 4,
  data: { poll: { question: {}, answers: [{ poll_media: { text: "a" } }] } },
});

// A slash command with no description
await commands.create(id, { name: "a" });

// An invite to a stream, with no user
await invites.create(id, { target_type: 1 });

// A misspelt field
await interactions.respond(id, "token", { type: 4, data: { contnet: "a" } });

// A misspelt option
await webhooks.execute(id, "token", { content: "a" }, { wait: true, thread_di: id });

// A misspelt field of a button
await messages.create(id, {
  components: [{ type: 1, components: [{ type: 2, style: 1, custom_id: "a", lable: "A" }] }],
});

const styled = { toJSON: () => ({ type: 2, style: 1, custom_id: "a" }) as const };
// A button's builder outside a row
await interactions.respond(id, "token", { type: 4, data: { components: [styled] } });

// A file's path in place of a file
await interactions.respond(id, "token", { type: 4, data: { content: "a" }, files: ["a.png"] });

// An option in a body
await interactions.respond(id, "token", { type: 4, data: { content: "a" }, timeoutMs: 1 });

const button = { type: 2, custom_id: "a", label: "A", emoji: { name: "🍵" } } as const;
const panel = {
  embeds: [{ title: "A", description: "B", fields: [{ name: "C", value: 1 }] }],
  components: [
    { type: 1, components: [button, button, button, button, button] },
    { type: 1, components: [button, button, button, button, button] },
    { type: 17, components: [{ type: 9, components: [{ type: 10 }], accessory: button }] },
  ],
} as const;
// Many mistakes in a large body
await interactions.respond(id, "token", { type: 7, data: panel });

declare enum ComponentType {
  Button = 2,
}
declare const built: { toJSON(): { type: ComponentType.Button; style: 1; custom_id: string } };
// A builder outside a row, whose type is an enum as discord.js's is
await messages.create(id, { components: [built] });

// A defined command with no description
defineCommand({ name: "a" });

// A misspelt field of a defined option
defineCommand({
  name: "a",
  description: "A",
  options: [{ type: 3, name: "b", description: "B", requried: true }],
});

declare const interaction: CommandInteraction;
// A misspelt kind of option
readOptions(interaction, { reason: "strng" });
