// reference, resources/message and resources/sticker
import { textOf } from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import type { Context } from "../store/context.ts";

const MIB = 1024 * 1024;
/** By the guild's boost level. */
const FILE_BYTES = [10 * MIB, 10 * MIB, 50 * MIB, 100 * MIB];
const REQUEST_BYTES = 25 * MIB;
const STICKER_BYTES = MIB / 2;

export function checkUploads({ world, store, route, call }: Context): void {
  if (call.files.length === 0) return;
  const sizes = call.files.map(({ bytes }) => bytes.length);
  if (route.key === "POST /guilds/{}/stickers" && sizes[0]! > STICKER_BYTES)
    refuse(400, 50045, "File uploaded exceeds the maximum size");
  if (!route.operation.wire?.message) return;

  const channelId =
    world.channelOf(call) ?? world.interactions.get(call.params.interaction_token!)?.channelId;
  const guildId = store.find("channel", [textOf(channelId)])?.value.guild_id;
  const most = FILE_BYTES[Number(store.find("guild", [textOf(guildId)])?.value.premium_tier ?? 0)]!;
  const total = sizes.reduce((sum, size) => sum + size);
  if (Math.max(...sizes) > most || total > Math.max(most, REQUEST_BYTES))
    refuse(413, 40005, "Request entity too large");
}
