import { laneUses } from "../limiter/core/order/lanes.ts";
import type { LaneUse, LimitedRoute } from "../limiter/core/protocol/protocol.ts";
import type { CompiledEndpoint } from "../routing/compile.ts";
import type { Lanes } from "../routing/lanes.ts";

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
