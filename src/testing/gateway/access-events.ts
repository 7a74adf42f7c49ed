// "Gaining Access to Channels" in topics/threads, and "Obfuscated Channels" in resources/channel.
import { isThreadType } from "../api/constants.ts";
import { textOf } from "../api/fields.ts";
import { isShown } from "../permissions/access.ts";
import type { Change } from "../store/changes.ts";
import type { Rows } from "../store/past.ts";
import type { Row, Store } from "../store/store.ts";
import type { GatewayEvent } from "./event.ts";
import { INTENT } from "./protocol.ts";
import { inGuild } from "./step.ts";

/** Whether a change can alter what the bot sees. */
export function bearsOnAccess({ kind, ids }: Change, { botId }: Store): boolean {
  return kind === "member" ? ids[1] === botId : ["guild", "role", "channel"].includes(kind);
}

/** Tells the bot of the channels and threads that these changes have let it see. */
export function accessEvents(store: Store, past: Rows, changes: Change[]): GatewayEvent[] {
  const nowMs = store.now();
  const isSeen = ({ ids }: Row): boolean => isShown(store, ids[0]!, nowMs);
  const isGained = (row: Row): boolean =>
    past.find("channel", row.ids) !== undefined &&
    !isShown(past, row.ids[0]!, nowMs) &&
    isSeen(row);
  const threadsOf = ({ ids: [id] }: Row): Row[] => store.list("channel", `${id} active`);

  const synced = [...channelsAffected(store, changes)].filter(
    (channel) => isGained(channel) || threadsOf(channel).some(isGained),
  );
  const byGuild = Map.groupBy(synced, ({ value }) => textOf(value.guild_id));
  return [...byGuild].flatMap(([guildId, channels]) => {
    const threads = channels.flatMap(threadsOf).filter(isSeen);
    // A channel that changed has had its update.
    const unchanged = channels.filter((row) => past.find("channel", row.ids) === row);
    return [
      ...unchanged
        .filter(isGained)
        .map((row) => inGuild(guildId, "CHANNEL_UPDATE", INTENT.guilds, store.view(row))),
      inGuild(guildId, "THREAD_LIST_SYNC", INTENT.guilds, {
        channel_ids: channels.map(({ ids }) => ids[0]),
        threads: threads.map((thread) => store.view(thread)),
        members: threads.flatMap(
          ({ ids }) => store.find("threadMember", [...ids, store.botId])?.value ?? [],
        ),
      }),
    ];
  });
}

/** A channel's change reaches itself and its category. Any other reaches its whole guild. */
function channelsAffected(store: Store, changes: Change[]): Set<Row> {
  const guildIds = new Set(changes.flatMap(({ kind, ids }) => (kind === "channel" ? [] : ids[0]!)));
  const named = changes
    .flatMap(({ kind, after }) => (kind === "channel" && after ? [after.value] : []))
    .flatMap(({ id, type, parent_id }) => (isThreadType(type) ? [] : [parent_id, id]))
    .flatMap((id) => store.find("channel", [textOf(id)]) ?? []);
  return new Set([...guildIds.values().flatMap((id) => store.list("channel", id)), ...named]);
}
