import type { ChannelId, GuildId } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import { expectTypeOf } from "vitest";

const fake = await createFakeDiscord();

for (const { body, params } of fake.callsTo("messages.create")) {
  expectTypeOf(body.content).toEqualTypeOf<string | null | undefined>();
  expectTypeOf(params).toEqualTypeOf<Record<"channel_id", string>>();
  // @ts-expect-error: uploads are in the call's own `files`
  expectTypeOf(body.files);
}
for (const { body, query } of fake.callsTo("messages.list")) {
  expectTypeOf(body).toEqualTypeOf<undefined>();
  expectTypeOf(query.limit).toEqualTypeOf<number | undefined>();
  // @ts-expect-error: a call option never reaches Discord
  expectTypeOf(query.signal);
}
for (const { body, query } of fake.callsTo("webhooks.execute")) {
  expectTypeOf(body.content).toEqualTypeOf<string | null | undefined>();
  expectTypeOf(query.wait).toExtend<boolean | undefined>();
}
for (const { body } of fake.callsTo("interactions.respond")) {
  if (body.type === 4) expectTypeOf(body.data?.content).toEqualTypeOf<string | null | undefined>();
}
expectTypeOf(fake.callsTo("channels.update")[0]!.body.name).toExtend<string | null | undefined>();
expectTypeOf(fake.callsTo("commands.replaceAll")[0]!.body[0]!.name).toEqualTypeOf<string>();
expectTypeOf(fake.callsTo("POST /novelties")[0]!.body).toEqualTypeOf<unknown>();
expectTypeOf(fake.messages("1")[0]!.channel_id).toEqualTypeOf<ChannelId>();

declare const guildId: GuildId;
fake.on("members.get", ({ params }) => ({ user: { id: params.user_id }, roles: ["1"] }));
fake.on("channels.get", async () => ({ type: 0, name: "general" }));
fake.on("roles.list", () => [{ name: "admin" }]);
fake.on("webhooks.execute", () => ({ content: "hi" }));
fake.on("messages.delete", () => new Response(null, { status: 500 }));
fake.on("messages.create", () => {});
fake.addMessage("1", { content: "hi", author: { username: "someone" } });
fake.on("POST /novelties", ({ body }) => ({ ...body }));
fake.addMessage("1", { timestamp: new Date(), edited_timestamp: Temporal.Now.instant() });
fake.addGuild({ members: [{ joined_at: Temporal.Now.zonedDateTimeISO() }] });
// @ts-expect-error: a time with no zone
fake.addMember("1", { joined_at: Temporal.Now.plainDateTimeISO() });
// @ts-expect-error: a time where an id belongs
fake.addMessage("1", { id: new Date() });
// @ts-expect-error: no such function
fake.callsTo("messages.send");
// @ts-expect-error: a field of the wrong type
fake.on("members.get", () => ({ nick: 1 }));
// @ts-expect-error: no such field
fake.on("members.get", () => ({ nickname: "a" }));
// @ts-expect-error: an id of the wrong kind
fake.on("messages.get", () => ({ channel_id: guildId }));
// @ts-expect-error: no such parameter
fake.on("members.get", ({ params }) => ({ nick: params.channel_id }));

const user = fake.interact(() => new Response());
const suggested = await user.autocomplete("find", { name: "a" });
expectTypeOf(suggested.answer.data.choices?.[0]?.name).toEqualTypeOf<string | undefined>();
expectTypeOf((await user.ping()).answer.type).toEqualTypeOf<1>();
const opened = await user.command("report");
expectTypeOf(opened.answer.type).toEqualTypeOf<4 | 5 | 9 | 10 | 12>();
expectTypeOf((await user.click("1", "a")).answer.type).toEqualTypeOf<4 | 5 | 6 | 7 | 9 | 10 | 12>();
expectTypeOf((await user.submit(opened)).answer.type).toEqualTypeOf<4 | 5 | 6 | 7 | 10 | 12>();
