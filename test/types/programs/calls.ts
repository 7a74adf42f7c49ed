import { createClient } from "routecord";
import type {
  CallOptions,
  GithubWebhook,
  InteractionCallbackResponse,
  MessageResponse,
} from "routecord";
import { exactly } from "./exactly.ts";

const discord = createClient({ token: "token" });
const { bans, channels, interactions, invites, members, messages, roles, webhooks } = discord;
declare const id: string;

exactly<MessageResponse>()(await messages.create(id, { content: "hi" }, { reason: "why" }));
exactly<MessageResponse[]>()(await messages.list(id, { limit: 50, priority: 1 }));
exactly<void>()(await messages.delete(id, id));
await messages.create(id, { files: [new File([], "a.png"), { name: "b.txt", data: "text" }] });
// @ts-expect-error
await messages.create(id, { contnet: "hi" });
// @ts-expect-error
await messages.list(id, { limit: "50" });
// @ts-expect-error
await members.search(id);
// @ts-expect-error
await discord.messages.send(id);

// A body with no fields is no argument.
await bans.delete(id, id, { reason: "appealed" });

// Options in the body's place.
const why = { reason: "spam" };
const mixed = { name: "general", reason: "tidy up" };
declare const options: CallOptions;
// @ts-expect-error
await bans.create(id, id, { reason: "spam" });
// @ts-expect-error
await bans.create(id, id, why);
// @ts-expect-error
await roles.create(id, options);
// @ts-expect-error
await invites.create(id, why);
// @ts-expect-error
await channels.update(id, mixed);
await bans.create(id, id, {}, why);

// A relayed payload's fields are not ours to judge.
declare const event: GithubWebhook & { reason: string };
await webhooks.executeGithub(id, "token", event);

// Optional fields take undefined, and arrays may be readonly.
const embeds = [{ title: "a", fields: [{ name: "b", value: "c" }] }] as const;
await messages.create(id, { content: undefined, embeds }, { reason: undefined });
await messages.list(id, { before: undefined });
await roles.reorder(id, [{ id, position: 1 }] as const);

// Results follow `wait` and `with_response`.
declare const wait: boolean;
const hi = { content: "hi" };
exactly<MessageResponse>()(await webhooks.execute(id, "token", hi, { wait: true }));
exactly<undefined>()(await webhooks.execute(id, "token", hi, { wait: false }));
exactly<undefined>()(await webhooks.execute(id, "token", hi));
exactly<MessageResponse | undefined>()(await webhooks.execute(id, "token", hi, { wait }));
exactly<MessageResponse>()(await interactions.createFollowup(id, "token", hi));
exactly<undefined>()(await interactions.respond(id, "token", { type: 4, data: hi }));
exactly<InteractionCallbackResponse>()(
  await interactions.respond(id, "token", { type: 4, data: hi }, { with_response: true }),
);

// Paging.
exactly<AsyncGenerator<MessageResponse>>()(messages.list.all(id, { limit: 500 }));
// @ts-expect-error
messages.get.all(id, id);

// A route's facts are literal types.
const { route } = channels.update;
exactly<"PATCH">()(route.method);
exactly<"/channels/{channel_id}">()(route.path);
exactly<"channel_id">()(route.major);
exactly<true>()(route.global);
exactly<readonly ["bot"]>()(route.auth);
exactly<undefined>()(discord.gateway.get.route.major);
exactly<undefined>()(discord.gateway.get.route.family);
exactly<false>()(interactions.respond.route.global);
exactly<"webhooks.execute">()(interactions.createFollowup.route.aliasOf);
// @ts-expect-error
route.major = "channel_id";
