import { MESSAGE } from "../api/constants.ts";
import { fieldsOf, textOf, type Fields } from "../api/fields.ts";
import type { Row, Store } from "./store.ts";

/** A whole `message_reference`, to a channel or to a message in it. */
export function referenceTo(store: Store, channelId: unknown, messageId?: unknown): Fields {
  const guild_id = store.find("channel", [textOf(channelId)])?.value.guild_id;
  return { type: 0, channel_id: channelId, message_id: messageId, guild_id };
}

const RESOLVING_TYPES: unknown[] = [MESSAGE.reply, MESSAGE.threadStarter, MESSAGE.menuCommand];

/** The message that this one shows in `referenced_message`. Null once that is deleted. */
export function referencedBy(store: Store, message: Fields): Row | null | undefined {
  if (!RESOLVING_TYPES.includes(message.type)) return undefined;
  const ids = [textOf(fieldsOf(message.message_reference).message_id)];
  return store.isGone("message", ids) ? null : store.find("message", ids);
}

/** Posts a system message about `subject`, by default in its channel. It mentions nobody by itself. */
export function postNotice(store: Store, type: number, subject: Row, fields?: Fields): void {
  const { id, channel_id } = subject.value;
  const message_reference = referenceTo(store, channel_id, id);
  store.add("message", [store.nextId()], {
    type,
    channel_id,
    message_reference,
    mentions: [],
    ...fields,
  });
}
