import type { KnownRoute } from "./catalog.ts";
import type { Rate } from "./counters.ts";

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
}

const NO_HEADERS: Limit = { model: "no_headers" };

/** Captured by the bucketmap project, or widely reported. One route speaks for its family. */
const CAPTURED: Record<string, Limit> = {
  "PATCH /applications/{}/commands/{}": { model: "token_bucket", limit: 5, perMs: 20_000 },
  "POST /guilds/{}/roles": { model: "token_bucket", limit: 250, perMs: 172_800_000 },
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
  global_only: { model: "global_only" },
};
const ASSUMED_WINDOW: Limit = { model: "fixed_window", limit: 5, perMs: 5000 };

export const HIDDEN_LIMITS: Record<string, HiddenLimit> = {
  "PATCH /channels/{}": { limit: 2, perMs: 600_000 },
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
