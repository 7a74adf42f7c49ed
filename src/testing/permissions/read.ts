import type { Objects, Read } from "../../permissions/denial/scene.ts";
import type { Fields } from "../api/fields.ts";
import type { Kind, Store } from "../store/store.ts";
import { botSees, channelIn, guildIn, memberIn } from "./access.ts";

/** The store keeps no stickers or sounds, so the ids of those that the bot made are kept here. */
const madeByBot = new WeakMap<Store, Set<string>>();

export function noteMade(store: Store, id: string): void {
  madeByBot.getOrInsertComputed(store, () => new Set()).add(id);
}

/** Reads the store as the bot would read Discord. */
export function readerOf(store: Store, nowMs: number): Read {
  const viewOf = (kind: Kind, ...ids: string[]): Fields | null => {
    const row = store.find(kind, ids);
    return row && !row.madeUp ? store.view(row) : null;
  };
  // One that the bot did not create was made by someone else, where the fake would make it up.
  const unstored = (id: string): Fields => ({
    guild_id: store.homeGuildId,
    user: { id: madeByBot.get(store)?.has(id) ? store.botId : "" },
  });
  const readers: Record<keyof Objects, (first: string, second: string) => unknown> = {
    guild: (id) => guildIn(store, id) ?? null,
    member: (guildId, id) =>
      store.isGone("member", [guildId, id]) ? null : memberIn(store, guildId, id),
    channel: (id) => (botSees(store, id, nowMs) ? (channelIn(store, id) ?? null) : undefined),
    channels: (guildId) =>
      store.list("channel", guildId).map(({ ids: [id] }) => channelIn(store, id!)),
    voiceState: () => null,
    message(_, id) {
      const row = store.find("message", [id]);
      // The fake makes up a message that it has never seen as the bot's.
      return row ? store.view(row) : { author: { id: store.botId } };
    },
    emoji: (guildId, id) => viewOf("emoji", guildId, id) ?? unstored(id),
    sticker: (_, id) => unstored(id),
    sound: (_, id) => unstored(id),
    scheduledEvent: (guildId, id) => viewOf("scheduledEvent", guildId, id) ?? unstored(id),
    invite: (code) => viewOf("invite", code) ?? unstored(code),
    webhook: (id) => viewOf("webhook", id) ?? unstored(id),
  };
  return (async (kind, first = "", second = "") => readers[kind](first, second)) as Read;
}
