import { createClient, type GuildsGetOptions, type MessageResponse } from "routecord";
import type { PollResponse, WebhooksExecuteOptions } from "routecord";
import { exactly } from "./exactly.ts";

const { guilds, invites, messages, polls, scheduledEvents, threads, webhooks } = createClient();
declare const id: string;
declare const maybe: boolean;
declare function variable<Type>(): Type;

// What Discord always returns is not optional.
exactly<PollResponse>()((await polls.end(id, id)).poll);
exactly<number>()((await invites.listForChannel(id))[0]!.uses);
for (const row of (await messages.get(id, id)).components) {
  for (const item of row.type === 1 ? row.components : []) {
    if (item.type === 2 && item.style === 1) exactly<string>()(item.custom_id);
  }
}

// Nor is what it returns when asked.
exactly<number>()((await scheduledEvents.get(id, id, { with_user_count: true })).user_count);
exactly<number>()((await scheduledEvents.list(id, { with_user_count: true }))[0]!.user_count);
exactly<number>()((await guilds.get(id, { with_counts: true })).approximate_member_count);
for await (const { member } of threads.listMembers.all(id, { with_member: true })) {
  exactly<string>()(member.joined_at);
}
for (const event of [
  await scheduledEvents.get(id, id),
  await scheduledEvents.get(id, id, { with_user_count: false }),
]) {
  exactly<number | undefined>()(event.user_count);
}
// @ts-expect-error
(await scheduledEvents.get(id, id, { with_user_count: maybe })).user_count.toFixed();
// @ts-expect-error
(await guilds.get(id, variable<GuildsGetOptions>())).approximate_member_count.toFixed();

// Options that may or may not ask give either result.
const send = <const Options extends WebhooksExecuteOptions>(options: Options) =>
  webhooks.execute(id, "token", { content: "a" }, options);
exactly<MessageResponse>()(await send({ wait: true }));
exactly<MessageResponse | undefined>()(await send(variable<{ wait?: true }>()));
exactly<MessageResponse | undefined>()(await send(variable<WebhooksExecuteOptions>()));
exactly<undefined>()(await send({ thread_id: id }));
// @ts-expect-error
await guilds.get(id, { with_counts: true, with_count: true });
