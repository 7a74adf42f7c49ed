import type { BaseClient } from "../client/create-client.ts";
import type { Model, RouteSnapshot } from "../limiter/core/protocol/protocol.ts";
import { routes } from "../routes.ts";

export const REPORT_VERSION = 1;

/** Plain JSON, with no id and no token. */
export interface Report {
  readonly version: typeof REPORT_VERSION;
  readonly routes: readonly ReportedRoute[];
}

/** What answers have shown of one route, beside what the index says. */
export interface ReportedRoute {
  /** The method and template, as in `GET /channels/{channel_id}`. */
  readonly route: string;
  readonly model: Model;
  readonly limit?: number | undefined;
  /** Discord's hash. */
  readonly bucket?: string | undefined;
  /** Set where another route named the same bucket: the index's name for them, or a new one. */
  readonly family?: string | undefined;
  /** Left out for a route that the index lacks. */
  readonly index?: { readonly model: Model; readonly family?: string | undefined } | undefined;
  /** What kept the probe from measuring the route. */
  readonly note?: string | undefined;
}

const INDEX = new Map(
  routes.map(({ method, path, model, family }) => [`${method} ${path}`, { model, family }]),
);

/** What the limiter behind this client has learnt from its traffic so far. It sends nothing. */
export function takeReport(client: Pick<BaseClient, "limits">): Report {
  return reportOf(client.limits.inspect().routes, new Map());
}

/** `notes` is by route. A route that only has a note gets a row too. */
export function reportOf(
  seen: readonly RouteSnapshot[],
  notes: ReadonlyMap<string, string>,
): Report {
  const rows = new Map<string, Omit<ReportedRoute, "route">>();
  for (const key of notes.keys()) rows.set(key, { model: "unknown" });
  const families = familiesOf(seen);
  for (const { key, model, limit, bucket } of seen) {
    rows.set(key, { model, limit, bucket, family: families.get(bucket) });
  }
  const pathFirst = (route: string): string => route.replace(/^(\S+) (.*)/, "$2 $1");
  return {
    version: REPORT_VERSION,
    routes: [...rows]
      .sort(([a], [b]) => (pathFirst(a) < pathFirst(b) ? -1 : 1))
      .map(([route, row]) => ({ route, ...row, index: indexed(route), note: notes.get(route) })),
  };
}

/** The limiter may know one route by several keys, as in `DELETE /… (old)`. */
function indexed(key: string): ReportedRoute["index"] {
  return INDEX.get(key.replace(/ \(\w+\)$/, ""));
}

/** A name for each bucket that several routes share. No two buckets get the same. */
function familiesOf(seen: readonly RouteSnapshot[]): Map<string | undefined, string> {
  const members = new Map<string, string[]>();
  for (const { key, bucket } of seen) {
    if (bucket !== undefined) members.getOrInsert(bucket, []).push(key);
  }
  const families = new Map<string | undefined, string>();
  const taken = new Set<string>();
  for (const [bucket, keys] of members) {
    if (keys.length < 2) continue;
    const names = keys.flatMap((key) => indexed(key)?.family ?? []).sort();
    const family = names.find((name) => !taken.has(name)) ?? `bucket-${bucket}`;
    taken.add(family);
    families.set(bucket, family);
  }
  return families;
}
