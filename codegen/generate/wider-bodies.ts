import { operationKey, type Schemas, type Shape } from "../../src/route-index/schemas.ts";
import type { PlannedFunction } from "./plan.ts";
import { casesOfBody } from "./type-usage.ts";

/** discord-api-types gives these routes one loose body, where Discord takes only some forms of it. */
const LOOSE_BODIES = new Set([
  "POST /guilds/{}/auto-moderation/rules",
  "PATCH /guilds/{}/auto-moderation/rules/{}",
  "POST /channels/{}/invites",
  "POST /guilds/{}/channels",
  "POST /oauth2/token",
  "PUT /users/@me/applications/{}/role-connection",
]);

/**
 * Whether the function also takes a body of a wider type than its own. Other libraries type a data
 * URI as `string`. It costs the signature a type parameter, so only those that need it get it.
 */
export function takesWiderBody({ route, body }: PlannedFunction, schemas: Schemas): boolean {
  if (!body) return false;
  const hasDataUri = casesOfBody(body, schemas).every(
    (shape) => shape.kind === "object" && Object.values(shape.fields).some(isDataUri),
  );
  return hasDataUri || LOOSE_BODIES.has(operationKey(route));
}

function isDataUri(shape: Shape): boolean {
  return shape.kind === "string" && shape.format === "data-uri";
}
