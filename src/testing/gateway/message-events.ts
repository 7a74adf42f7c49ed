import { isDeepStrictEqual } from "node:util";
import { fieldsOf, isFields, objectsOf, textOf, type Fields } from "../api/fields.ts";
import { isEphemeral } from "../store/resources.ts";
import { END, type Row, type Store } from "../store/store.ts";
import type { GatewayEvent } from "./event.ts";
import { memberOf } from "./guild-events.ts";
import { INTENT } from "./protocol.ts";
import { each, type Derive, type Step } from "./step.ts";

/** The intent that an event needs in a guild, and the one that it needs in a DM. */
type Intents = [guild: number, direct: number];

const MESSAGES: Intents = [INTENT.guildMessages, INTENT.directMessages];
const PINS: Intents = [INTENT.guilds, INTENT.directMessages];
const REACTIONS: Intents = [INTENT.guildReactions, INTENT.directReactions];
const VOTES: Intents = [INTENT.guildPolls, INTENT.directPolls];

const NO_CONTENT = { content: "", embeds: [], attachments: [], components: [], poll: undefined };

interface Place {
  channel: Fields;
  guildId: string | undefined;
  event(name: string, intents: Intents, data: Fields): GatewayEvent & { data: Fields };
}

/** Nothing is heard from a channel that is not stored, so a deleted one takes its messages in silence. */
function placeOf(store: Store, message: Row | undefined): Place | undefined {
  const channel = store.find("channel", [textOf(message?.value.channel_id)])?.value;
  if (!message || !channel) return undefined;
  // An ephemeral message goes straight to the bot, and not through its guild.
  const guildId = isEphemeral(message.value) ? undefined : textOf(channel.guild_id) || undefined;
  return {
    channel,
    guildId,
    event: (name, [guild, direct], data) => ({
      name,
      guildId,
      channelId: textOf(channel.id),
      intents: guildId ? guild : direct,
      data: { ...data, channel_id: channel.id, guild_id: guildId },
    }),
  };
}

function messageEvent({ verb, row }: Step, store: Store, place: Place): GatewayEvent {
  const message = store.view(row);
  const partialMember = (user: unknown): Fields | undefined => {
    const member = memberOf(store, place.guildId, fieldsOf(user).id);
    return member && { ...member, user: undefined };
  };
  const event = place.event(`MESSAGE_${verb}`, MESSAGES, {
    ...message,
    ...(verb === "UPDATE" && { tts: false }),
    channel_type: place.channel.type,
    member: message.webhook_id ? undefined : partialMember(message.author),
    mentions: objectsOf(message.mentions).map((user) => ({ ...user, member: partialMember(user) })),
  });
  if (!place.guildId) return event;
  return {
    ...event,
    data: ({ intents }) =>
      intents & INTENT.messageContent ? event.data : withoutContent(event.data, store.botId),
  };
}

/** Without the intent, a bot reads only what it wrote and what mentions it. */
function withoutContent(message: Fields, botId: string): Fields {
  const { author, mentions, referenced_message: referenced, message_snapshots } = message;
  const shown = isFields(referenced)
    ? { ...message, referenced_message: withoutContent(referenced, botId) }
    : message;
  if ([fieldsOf(author), ...objectsOf(mentions)].some(({ id }) => id === botId)) return shown;
  const snapshots = objectsOf(message_snapshots).map((snapshot) => ({
    message: { ...fieldsOf(snapshot.message), ...NO_CONTENT },
  }));
  return { ...shown, ...NO_CONTENT, message_snapshots: message_snapshots && snapshots };
}

/** Reactions and votes are counted in the message, but have events of their own. */
function withoutCounts({ value }: Row): Fields {
  const poll = fieldsOf(value.poll);
  const results = Boolean(fieldsOf(poll.results).is_finalized);
  return { ...value, reactions: undefined, poll: { ...poll, results } };
}

export const messages: Derive = (steps, store) =>
  [
    ...Map.groupBy(steps, (step) => (step.bulk ? step.row.value.channel_id : step)).values(),
  ].flatMap((group) => {
    const step = group[0]!;
    const { verb, row, before, bulk } = step;
    const place = placeOf(store, row);
    if (!place) return [];
    if (verb === "DELETE") {
      const ids = group.map((deleted) => deleted.row.ids[0]);
      return bulk
        ? place.event("MESSAGE_DELETE_BULK", MESSAGES, { ids })
        : place.event("MESSAGE_DELETE", MESSAGES, { id: ids[0] });
    }
    if (verb === "UPDATE" && isDeepStrictEqual(withoutCounts(before!), withoutCounts(row)))
      return [];
    return messageEvent(step, store, place);
  });

/** Deleting a pinned message sends none. */
export const pins = each(({ row }, store) => {
  const place = placeOf(store, store.find("message", row.ids));
  if (!place) return false;
  const [last] = store.list("pin", textOf(place.channel.id), { below: END, count: 1 });
  return place.event("CHANNEL_PINS_UPDATE", PINS, {
    last_pin_timestamp: last?.value.pinned_at ?? null,
  });
});

export const reactions: Derive = (steps, store) =>
  [...Map.groupBy(steps, (step) => step.bulk ?? step).values()].flatMap(([step]) => {
    const { verb, row, bulk } = step!;
    const [message_id, , user_id] = row.ids;
    const message = store.find("message", [message_id!]);
    const place = placeOf(store, message);
    if (!place || verb === "UPDATE") return [];
    const event = (name: string, data: Fields): GatewayEvent =>
      place.event(`MESSAGE_REACTION_${name}`, REACTIONS, { message_id, ...data });
    const { emoji } = row.value;
    if (bulk) return bulk === "emoji" ? event("REMOVE_EMOJI", { emoji }) : event("REMOVE_ALL", {});
    const data = { user_id, emoji, burst: false, type: 0 };
    if (verb === "DELETE") return event("REMOVE", data);
    const member = memberOf(store, place.guildId, user_id);
    return event("ADD", { ...data, member, message_author_id: fieldsOf(message!.value.author).id });
  });

export const votes = each(({ verb, row }, store) => {
  const [message_id, answerId, user_id] = row.ids;
  const place = placeOf(store, store.find("message", [message_id!]));
  if (!place || verb === "UPDATE") return false;
  const name = `MESSAGE_POLL_VOTE_${verb === "CREATE" ? "ADD" : "REMOVE"}`;
  return place.event(name, VOTES, { message_id, user_id, answer_id: Number(answerId) });
});
