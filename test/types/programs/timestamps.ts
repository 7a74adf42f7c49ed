import { createClient, type RichEmbed, snowflakeAt } from "routecord";
import { exactly } from "./exactly.ts";

const { members, messages, pins, scheduledEvents, threads } = createClient();
declare const id: string;
declare const time: string | Date | Temporal.Instant | Temporal.ZonedDateTime;
declare const plain: Temporal.PlainDateTime;

const embed: RichEmbed = { timestamp: time };
await messages.create(id, { embeds: [embed, { timestamp: time }] });
await members.update(id, id, { communication_disabled_until: time });
await scheduledEvents.update(id, id, { scheduled_start_time: time });
await pins.list(id, { before: time, searchParams: { since: time } });
threads.listPublicArchived.all(id, { before: time });
snowflakeAt(time);
exactly<string>()((await messages.get(id, id)).timestamp);

// @ts-expect-error
await members.update(id, id, { communication_disabled_until: plain });
// @ts-expect-error
await pins.list(id, { before: plain });
// @ts-expect-error
snowflakeAt(plain);
// @ts-expect-error
await messages.list(id, { after: new Date() });
// @ts-expect-error
await messages.create(id, { content: new Date() });
