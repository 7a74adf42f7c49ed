import type { Call } from "../api/call.ts";
import type { KnownRoute } from "../api/catalog.ts";
import { DAY_MS } from "../api/constants.ts";
import { createdAtMs } from "../api/snowflakes.ts";

/** What a call is aimed at, where that gives one route a second bucket with a hash of its own. */
export type Subject = "new message" | "old message" | "own member" | "thread";

/** What only the fake's memory can say about a call. */
export interface Facts {
  readonly botId: string;
  isThread(channelId: string): boolean;
  webhookChannel(params: Call["params"]): string | undefined;
}

const NEW_MS = 10_000;
const OLD_MS = 14 * DAY_MS;

/** https://github.com/discord/discord-api-docs/issues/8082 */
const ACROSS_CHANNELS = new Set([
  "POST /channels/{}/threads",
  "POST /channels/{}/messages/{}/threads",
]);

/** Routes of one family share a bucket. A route with none is a family of its own. */
export function familyOf(route: KnownRoute): string {
  return route.family ?? `${route.method} ${route.path}`;
}

/** A bucket has one counter for each major value, save where the path's major is not what counts. */
export function countsByMajor(route: KnownRoute): boolean {
  return !ACROSS_CHANNELS.has(route.key);
}

export function majorOf(route: KnownRoute, { params }: Call): string {
  if (!route.major) return "";
  return route.major
    .split("+")
    .map((name) => params[name])
    .join("/");
}

export function subjectOf(route: KnownRoute, call: Call, facts: Facts): Subject | undefined {
  switch (route.key) {
    case "DELETE /channels/{}/messages/{}": {
      const ageMs = call.arrivedAtMs - createdAtMs(call.params.message_id!);
      if (ageMs < NEW_MS) return "new message";
      return ageMs > OLD_MS ? "old message" : undefined;
    }
    case "GET /guilds/{}/members/{}":
      return call.params.user_id === facts.botId ? "own member" : undefined;
    case "GET /channels/{}":
    case "PATCH /channels/{}":
      return facts.isThread(call.params.channel_id!) ? "thread" : undefined;
    default:
      return undefined;
  }
}
