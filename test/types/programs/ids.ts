import { ChannelId, createClient, everyoneRoleId, GuildId, threadIdOf } from "routecord";
import type { RouteAt } from "routecord";
import { exactly } from "./exactly.ts";

const { channels, guilds, interactions, members, messages, roles, webhooks } = createClient();
declare const text: string;
const guild = await guilds.get(text);
const message = await messages.get(text, "1");
const webhook = await webhooks.get(text);
const user = message.author;

exactly<GuildId>()(guild.id);
exactly<ChannelId>()(message.channel_id);
exactly<ChannelId>()(ChannelId(text));
guild.id satisfies string;

// Path parameters.
await messages.get(message.channel_id, message.id);
// @ts-expect-error
await channels.get(guild.id);
// @ts-expect-error
await guilds.get(message.channel_id);
// @ts-expect-error
await webhooks.execute(message.channel_id, "token", { content: "hi" });
// @ts-expect-error
await messages.get(message.id, message.channel_id);
// @ts-expect-error
await members.addRole(guild.id, everyoneRoleId(guild.id), user.id);
// @ts-expect-error
await channels.get(GuildId(text));
// @ts-expect-error
await channels.get(123);
// @ts-expect-error
await interactions.createFollowup(webhook.id, "token", { content: "hi" });

// Body and query fields.
await guilds.update(guild.id, { system_channel_id: message.channel_id });
// @ts-expect-error
await guilds.update(guild.id, { system_channel_id: guild.id });
// @ts-expect-error
await members.update(guild.id, user.id, { roles: [user.id] });
await messages.list(text, { before: message.id });
// @ts-expect-error
await messages.list(text, { before: user.id });

// Where Discord reuses an id, a helper says so.
// @ts-expect-error
await roles.get(guild.id, guild.id);
await roles.get(guild.id, everyoneRoleId(guild.id));
// @ts-expect-error
await channels.get(message.id);
await channels.get(threadIdOf(message.id));

// An overwrite's id follows its type.
await channels.update(text, { permission_overwrites: [{ type: 1, id: user.id }] });
// @ts-expect-error
await channels.update(text, { permission_overwrites: [{ type: 0, id: user.id }] });

// A major must be in the path.
declare const route: Omit<RouteAt<"/webhooks/{webhook_id}/{webhook_token}">, "major">;
type WebhookRoute = RouteAt<typeof route.path>;
({ ...route, major: "webhook_id+webhook_token" }) satisfies WebhookRoute;
// @ts-expect-error
({ ...route, major: "guild_id" }) satisfies WebhookRoute;
// @ts-expect-error
({ ...route, major: "webhook_id+guild_id" }) satisfies WebhookRoute;
