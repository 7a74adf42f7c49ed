import type { Outcome } from "../protocol/protocol.ts";

/**
 * The hash that an answer gives its route's bucket. A 429 can name a hidden bucket, so it may
 * confirm the `known` hash or supply the first, but never replace one.
 */
export function hashToLearn(outcome: Outcome, known: string | undefined): string | undefined {
  if (outcome.type === "opaque") return undefined;
  if (outcome.type !== "throttled") return outcome.counters?.bucket;
  return known === undefined || known === outcome.bucket ? outcome.bucket : undefined;
}

/**
 * What a hash that is new to a route's group means. `join`: another group has it, so the route
 * shares that group's counters. `rename`: the route had its group's hash, so only the name is new.
 * `split`: the route does not share the counters that the index says it does.
 */
export function regrouping(
  routeHash: string | undefined,
  groupHash: string | undefined,
  anotherGroupHasIt: boolean,
): "join" | "rename" | "split" {
  if (anotherGroupHasIt) return "join";
  return groupHash === undefined || groupHash === routeHash ? "rename" : "split";
}

/** Binds a route key to the bucket that an answer names. The same map comes back when nothing is new. */
export function associate(
  hashes: ReadonlyMap<string, string>,
  key: string,
  outcome: Outcome,
): ReadonlyMap<string, string> {
  const hash = hashToLearn(outcome, hashes.get(key));
  return hash === undefined || hashes.get(key) === hash ? hashes : new Map(hashes).set(key, hash);
}
