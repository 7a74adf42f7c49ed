import type * as api from "discord-api-types/v10";
import * as djs from "discord.js";
import { createClient } from "routecord";
import type { InteractionRespondRequest, MessageComponentRequest, RowItem } from "routecord";

const { commands, interactions, invites, messages, scheduledEvents, threads, webhooks } =
  createClient();
declare const id: string;
declare function variable<Type>(): Type;

// Each style of button has its own field.
await messages.create(id, {
  components: [
    {
      type: 1,
      components: [
        { type: 2, style: id ? 1 : 4, custom_id: "a" },
        { type: 2, style: 5, url: "https://example.com" },
        { type: 2, style: 6, sku_id: id },
        ...[id].map((custom_id) => ({ type: 2, style: 2, custom_id }) as const),
      ],
    },
    { type: 1, components: [id].map((custom_id) => ({ type: 2, style: 2, custom_id })) },
  ],
});
await interactions.respond(id, "token", {
  type: id ? 4 : 7,
  data: {
    components: [id].map((label) => ({
      type: 1,
      components: [id].map((custom_id) => ({ type: 2, style: 2, custom_id, label })),
    })),
  },
});
// @ts-expect-error
({ type: 2, style: 6, label: "a" }) satisfies RowItem;
// @ts-expect-error
({ type: 2, style: 5, url: "a", custom_id: "a" }) satisfies RowItem;

// So has each type of command, event and invite.
await commands.replaceAll(id, [
  { name: "a", description: "b" },
  { name: "A", type: 2 },
]);
// @ts-expect-error
await commands.replaceAll(id, [{ name: "a", type: 1 }]);
const event = { name: "a", privacy_level: 2, scheduled_start_time: new Date() } as const;
await scheduledEvents.create(id, { ...event, entity_type: 2, channel_id: id });
// @ts-expect-error
await scheduledEvents.create(id, { ...event, entity_type: 1, channel_id: null });
// @ts-expect-error
await scheduledEvents.create(id, { ...event, entity_type: 3, entity_metadata: { location: "a" } });
await invites.create(id);
await invites.create(id, { max_age: 0 });
await invites.create(id, { target_type: 2, target_application_id: id });
// @ts-expect-error
await invites.create(id, { target_type: 2, target_user_id: id });

// A poll's question needs text, though discord-api-types leaves that open.
await messages.create(id, { poll: variable<api.RESTAPIPoll>() });
await messages.create(id, { poll: { question: { text: "a" }, answers: [] } });
// @ts-expect-error
await webhooks.execute(id, "token", { poll: { question: {}, answers: [] } });
// @ts-expect-error
await threads.create(id, { name: "a", message: { poll: { question: {}, answers: [] } } });

// A component of a type that Discord has yet to release goes wherever components do.
declare enum NextRelease {
  Gizmo = 31,
}
interface Gizmo {
  type: NextRelease.Gizmo;
  shine: number;
}
const gizmo = variable<Gizmo>();
await messages.create(id, {
  components: [
    gizmo,
    { type: 24, label: "a", components: [] },
    { type: 1, components: [gizmo] },
    { type: 17, components: [gizmo, variable<{ toJSON(): Gizmo }>()] },
    { type: 9, components: [gizmo], accessory: gizmo },
  ],
});
await interactions.respond(id, "token", {
  type: 9,
  data: {
    custom_id: "a",
    title: "a",
    components: [
      gizmo,
      { type: 1, components: [gizmo] },
      { type: 18, label: "a", component: gizmo },
    ],
  },
});
// @ts-expect-error
await messages.create(id, { components: [{ type: 10, shine: 1 }] });
// @ts-expect-error
await messages.create(id, { components: [{ type: 10, content: "a", shine: 1 }] });
// @ts-expect-error
await messages.create(id, { components: [{ type: 4, style: 1, custom_id: "a" }] });

// A callback inside a body keeps its literal types.
await commands.replaceAll(
  id,
  [id].map((name) => ({
    name,
    description: name,
    options: [{ type: 3, name, description: name }],
  })),
);
await messages.create(id, { components: Array.from([id], (content) => ({ type: 10, content })) });
await messages.create(id, { components: [id].flatMap((content) => [{ type: 10, content }]) });
await messages.create(
  id,
  await Promise.resolve(id).then((content) => ({ components: [{ type: 10, content }] })),
);
await messages.create(id, { allowed_mentions: { parse: [id].map(() => "users") } });

// Generic code, untyped values and received components pass as they are.
export const respond = <Body extends InteractionRespondRequest>(body: Body) =>
  interactions.respond(id, "token", body);
export const show = <Row extends MessageComponentRequest>(row: Row) =>
  messages.create(id, { components: [row] });
export const ask = <Id extends string, Style extends 1 | 2>(custom_id: Id, style: Style) =>
  messages.create(id, { components: [{ type: 1, components: [{ type: 2, style, custom_id }] }] });
export const build = <Item extends djs.ButtonBuilder>(row: djs.ActionRowBuilder<Item>) =>
  messages.create(id, { components: [row] });
export const wrong = <Body extends { content: number }>(body: Body) =>
  // @ts-expect-error
  messages.create(id, body);
await messages.create(id, JSON.parse(id));
await messages.create(id, { components: JSON.parse(id), poll: JSON.parse(id) });
await messages.create(id, { components: variable<djs.Message>().components });
await messages.create(id, id ? { content: "a" } : undefined);
await messages.create(id, {});
