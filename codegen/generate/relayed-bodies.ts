import { operationKey } from "../../src/route-index/schemas.ts";
import type { PlannedFunction } from "./plan.ts";

const RELAYED = new Set(["POST /webhooks/{}/{}/github", "POST /webhooks/{}/{}/slack"]);

/** The body is another service's payload, so it may have any field. GitHub's have a `reason`. */
export function isRelayed({ route }: PlannedFunction): boolean {
  return RELAYED.has(operationKey(route));
}
