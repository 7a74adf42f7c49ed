import { laneUses } from "../limiter/core/order/lanes.ts";
import type { LimitedRoute } from "../limiter/core/protocol/protocol.ts";
import type { CompiledEndpoint } from "../routing/compile.ts";
import type { Claim } from "./body-order.ts";

/** Stands for any field or id in a body. No path can hold it. */
const ANY = "\0";

/** The lanes of a write, named so that those of different identities differ. */
export function claimsOf(route: LimitedRoute): Claim[] {
  // Any post may be a reply to any message, and one slow body must not hold up every delete.
  const lasting = laneUses(route).filter(({ holds }) => holds !== "briefly");
  return lasting.map(({ name, shared, everyIdentity }) => ({
    name: `${everyIdentity ? "" : route.identity}\n${name}`,
    kind: shared ? "shared" : "exclusive",
  }));
}

/**
 * Every lane that a write may be in, whatever its body holds: those of an empty body, and those of
 * one with all the fields that its route's rules look at.
 */
export function possibleClaims(
  { wire }: CompiledEndpoint,
  routeFor: (body: unknown) => LimitedRoute,
): Claim[] {
  const fields = (wire.order ?? []).flatMap(({ when = [], each = [] }) => when.concat(each));
  const full = Object.fromEntries([...fields, "name"].map((field) => [field, ANY]));
  const bodies = [{}, { ...full, [ANY]: { id: ANY } }];
  return bodies.flatMap((body) => claimsOf(routeFor(body))).map(widened);
}

function widened(claim: Claim): Claim {
  const at = claim.name.indexOf(ANY);
  return at < 0 ? claim : { name: claim.name.slice(0, at), kind: "prefix" };
}
