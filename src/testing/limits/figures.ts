import type { KnownRoute } from "../api/catalog.ts";
import { DAY_MS } from "../api/constants.ts";
import type { Rate } from "./counters.ts";
import type { Subject } from "./grouping.ts";

/** How a bucket counts, and so what its headers say. */
export type Limit = (
  | (Rate & {
      model: "token_bucket";
      /** Once emptied, the bucket refuses everything until it is full. Default false. */
      refusesEarly?: boolean;
    })
  | (Rate & { model: "fixed_window" })
  | { model: "single"; perMs: number }
  | { model: "global_only" }
  | { model: "no_headers" }
) & {
  /** Takes this route out of its family, into the bucket with this `X-RateLimit-Bucket`. */
  hash?: string;
};

/** A limit that only a 429 reveals. It is counted per major value, whoever calls. */
export interface HiddenLimit extends Rate {
  /** Default `user`. */
  scope?: "user" | "shared";
  /** The 429's Discord error code, if it has one. */
  code?: number;
  /** A parameter of the path, such as `message_id`, to count by in place of the major value. */
  per?: string;
  /** A shared 429's `Retry-After` gives the real wait. Default false: it says 1, as most do. */
  waitInHeader?: boolean;
}

const NO_HEADERS: Limit = { model: "no_headers" };
const UNMETERED: Limit = { model: "global_only" };

/** One route speaks for its family. */
const CAPTURED: Record<string, Limit> = {
  // From the recordings in the tests of hop-top/uma and NangoHQ/integration-templates.
  "PATCH /channels/{}": { model: "fixed_window", limit: 10, perMs: 10_000 },
  "GET /channels/{}/thread-members/{}": { model: "fixed_window", limit: 5, perMs: 1000 },
  "POST /channels/{}/messages/{}/threads": { model: "fixed_window", limit: 50, perMs: 300_000 },
  "DELETE /guilds/{}/members/{}": { model: "fixed_window", limit: 5, perMs: 1000 },
  "GET /guilds/{}/members": { model: "fixed_window", limit: 10, perMs: 10_000 },
  "GET /users/@me/guilds": { model: "single", perMs: 1000 },
  // These four were recorded part-way through. The period is the nearest round one that fits.
  "GET /guilds/{}/channels": { model: "fixed_window", limit: 10, perMs: 60_000 },
  "POST /guilds/{}/channels": { model: "fixed_window", limit: 2000, perMs: DAY_MS },
  "PATCH /guilds/{}": { model: "fixed_window", limit: 100, perMs: 60_000 },
  "PATCH /guilds/{}/roles/{}": { model: "token_bucket", limit: 1000, perMs: DAY_MS },
  // From the recordings of Nanako1900/linksPage.
  "GET /invites/{}": NO_HEADERS,
  "GET /guilds/{}/widget.json": NO_HEADERS,
  // Captured by the bucketmap project, or widely reported.
  "PATCH /applications/{}/guilds/{}/commands/{}": {
    model: "token_bucket",
    limit: 5,
    perMs: 20_000,
  },
  "PATCH /applications/{}/commands/{}": { model: "token_bucket", limit: 5, perMs: 20_000 },
  "POST /guilds/{}/roles": { model: "token_bucket", limit: 250, perMs: 2 * DAY_MS },
  "PATCH /guilds/{}/members/@me": { model: "fixed_window", limit: 20, perMs: 300_000 },
  "PUT /channels/{}/messages/{}/reactions/{}/@me": { model: "single", perMs: 250 },
  "GET /guilds/{}/scheduled-events/{}": { model: "single", perMs: 5000 },
  "POST /webhooks/{}/{}": { model: "token_bucket", limit: 5, perMs: 2000 },
  "GET /gateway": NO_HEADERS,
  "GET /channels/{}/polls/{}/answers/{}": NO_HEADERS,
  "DELETE /applications/{}/emojis/{}": NO_HEADERS,
  "POST /interactions/{}/{}/callback": NO_HEADERS,
};

/** Where only the model is known. */
const ASSUMED: Record<string, Limit> = {
  token_bucket: { model: "token_bucket", limit: 5, perMs: 5000 },
  single: { model: "single", perMs: 1000 },
  global_only: UNMETERED,
};
const ASSUMED_WINDOW: Limit = { model: "fixed_window", limit: 5, perMs: 5000 };

export const HIDDEN_LIMITS: Record<string, HiddenLimit> = {
  "PATCH /channels/{}": { limit: 2, perMs: 600_000, scope: "shared", waitInHeader: true },
  // Discord's docs: 200 command creates a day for each guild.
  "POST /applications/{}/guilds/{}/commands": {
    limit: 200,
    perMs: DAY_MS,
    code: 30034,
    per: "guild_id",
  },
  "POST /guilds/{}/prune": { limit: 1, perMs: 900_000, scope: "shared", code: 30040 },
  "POST /channels/{}/webhooks": { limit: 50, perMs: 60_000, scope: "shared" },
  "POST /webhooks/{}/{}": { limit: 30, perMs: 60_000, scope: "shared" },
};

/** The limit of the bucket that these routes share. */
export function defaultLimit(family: readonly KnownRoute[]): Limit {
  return (
    family.map(({ key }) => CAPTURED[key]).find(Boolean) ??
    family.map(({ model }) => ASSUMED[model]).find(Boolean) ??
    ASSUMED_WINDOW
  );
}

/** The recorded limit of a subject's bucket, where it is not the route's ordinary one. */
export function subjectLimit({ method }: KnownRoute, subject: Subject): Limit | undefined {
  if (subject === "own member" || subject === "new message") return UNMETERED;
  if (subject === "thread" && method === "PATCH") {
    return { model: "fixed_window", limit: 10, perMs: 15_000 };
  }
  return undefined;
}
