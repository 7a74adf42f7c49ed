import { json } from "../api/answer.ts";
import { DAY_MS } from "../api/constants.ts";
import type { Behaviours } from "./generic.ts";

const GUILDS_PER_SHARD = 1000;

/** Libraries wait 5 s between shards that may not identify together, so these all may. */
const SESSION_STARTS = { total: 1000, remaining: 1000, reset_after: DAY_MS, max_concurrency: 16 };

export const GATEWAY: Behaviours = {
  "GET /gateway": ({ world }) => json({ url: world.gatewayUrl }),
  "GET /gateway/bot": ({ world, store }) =>
    json({
      url: world.gatewayUrl,
      shards: Math.ceil(store.count("guild", "") / GUILDS_PER_SHARD) || 1,
      session_start_limit: SESSION_STARTS,
    }),
};
