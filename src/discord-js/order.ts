import { laneUses } from "../limiter/core/order/lanes.ts";
import type { LaneUse, LimitedRoute } from "../limiter/core/protocol/protocol.ts";
import type { CompiledEndpoint } from "../routing/compile.ts";
import type { Lanes } from "../routing/lanes.ts";

/**
 * discord.js awaits a message's files, even if it has none, so the message reaches the `REST` two
 * microtasks after the bot sent it. Other calls wait as long, or a delete would pass an earlier reply.
 */
export async function asLateAsAMessage(): Promise<void> {
  await Promise.resolve();
}

/** Whether discord.js's `MessagePayload` built this body. No route takes both of these fields. */
export function isMessagePayload(fields: Record<string, unknown> | undefined): boolean {
  const message = fields?.data ?? fields;
  return !!message && Object.hasOwn(message, "avatar_url") && Object.hasOwn(message, "sticker_ids");
}

/**
 * discord.js orders only the writes of one bucket, so a bot's own write must not hold one on another
 * route for long. Each lane therefore gets a twin for the bucket's calls, which holds as before.
 */
export function lanesUnderAttach(
  route: LimitedRoute,
  { key }: CompiledEndpoint,
  caller: "bot" | "typed",
): Lanes {
  const uses = laneUses(route);
  if (uses.length === 0) return route;
  const moreLanes: LaneUse[] = [];
  // A shared lane matters within a bucket only where a paused call would let others by.
  const canBePassed = uses.some(({ holds }) => holds === "unless_paused");
  for (const { name, shared, everyIdentity, holds } of uses) {
    if ((canBePassed || !shared) && holds !== "briefly") {
      moreLanes.push({ name: `${name} ${route.family ?? key}`, shared, everyIdentity, holds });
    }
    moreLanes.push({ name, shared, everyIdentity, holds: caller === "bot" ? "briefly" : holds });
  }
  // An array that has grown has room for 17.
  return { lane: undefined, moreLanes: moreLanes.slice() };
}
