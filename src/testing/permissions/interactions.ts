import { bitsNamed } from "../../permissions/core/compute.ts";
import type { Store } from "../store/store.ts";
import { interactionPermissions } from "./access.ts";

/** interactions/receiving-and-responding */
const BOT_IN_DM = bitsNamed(["AttachFiles", "EmbedLinks", "MentionEveryone", "UseExternalEmojis"]);

/** What an interaction says that a user or the bot may do. Undefined where it is not worked out. */
export function permissionsIn(
  store: Store,
  userId: string,
  guildId: string | undefined,
  channelId: string,
): string | undefined {
  if (!store.checksPermissions) return undefined;
  if (guildId === undefined) return userId === store.botId ? String(BOT_IN_DM) : undefined;
  // Nothing is known of the roles in a guild that was never seeded.
  if (store.find("guild", [guildId])?.madeUp) return undefined;
  return interactionPermissions(store, userId, {
    guildId,
    channelId,
    nowMs: store.now(),
  })?.toString();
}
