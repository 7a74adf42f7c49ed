import { fieldsOf, objectsOf, textOf, type Fields } from "../api/fields.ts";
import type { Row, Store } from "./store.ts";

/** A custom emoji, written `name:id`, is known by its id alone. */
export function emojiKey(emoji: string): string {
  return emoji.slice(emoji.lastIndexOf(":") + 1);
}

function emojiOf(emoji: string): Fields {
  const key = emojiKey(emoji);
  return key === emoji ? { id: null, name: emoji } : { id: key, name: emoji.split(":").at(-2) };
}

/** The keys of the emojis on a message, in the order in which they were first used. */
export function emojisOn({ value }: Row): string[] {
  return objectsOf(value.reactions).map(({ emoji }) =>
    textOf(fieldsOf(emoji).id ?? fieldsOf(emoji).name),
  );
}

export function react(store: Store, message: Row, emoji: string, userId: string): void {
  store.add("reaction", [message.ids[0]!, emojiKey(emoji), userId], { emoji: emojiOf(emoji) });
  recount(store, message, emoji);
}

/** Without a user, everyone's reaction with this emoji goes. */
export function unreact(store: Store, message: Row, emoji: string, userId?: string): Row {
  const [id] = message.ids;
  if (userId) store.delete("reaction", [id!, emojiKey(emoji), userId]);
  else store.changes.inBulk("emoji", () => store.deleteAll("reaction", `${id} ${emojiKey(emoji)}`));
  return recount(store, message, emoji);
}

/** Brings one emoji's entry in the message's `reactions` up to date. */
function recount(store: Store, message: Row, emoji: string): Row {
  const [id] = message.ids;
  const key = emojiKey(emoji);
  const count = store.count("reaction", `${id} ${key}`);
  const reactions = objectsOf(message.value.reactions);
  const found = emojisOn(message).indexOf(key);
  const entry: Fields = {
    emoji: emojiOf(emoji),
    ...reactions[found],
    count,
    count_details: { normal: count },
    me: store.find("reaction", [id!, key, store.botId]) !== undefined,
  };
  reactions.splice(found < 0 ? reactions.length : found, 1, ...(count > 0 ? [entry] : []));
  return store.update(message, { reactions: reactions.length > 0 ? reactions : null });
}
