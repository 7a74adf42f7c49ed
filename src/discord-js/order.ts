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
  for (const use of uses) {
    if ((canBePassed || !use.shared) && use.holds !== "briefly")
      moreLanes.push({ ...use, name: `${use.name} ${route.family ?? key}` });
    moreLanes.push(caller === "bot" ? { ...use, holds: "briefly" } : use);
  }
  return { lane: undefined, moreLanes };
}
