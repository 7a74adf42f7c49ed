import { placeholdersOf } from "../../src/route-index/route-index.ts";
import type { Schemas, Shape } from "../../src/route-index/schemas.ts";
import type { Endpoint, ParamKind } from "../../src/routing/endpoint.ts";
import { inferEndpoint, kindOf } from "../../src/routing/infer.ts";
import type { PlannedFunction } from "./plan.ts";
import { casesOfBody } from "./type-usage.ts";

/** Everything that the runtime is told of one function. */
export function endpointOf(planned: PlannedFunction, schemas: Schemas): Endpoint {
  const { route, wire, params, body, result, resultOptional } = planned;
  const inferred = inferEndpoint(route, wire, kindsOf(planned));
  const isFollowup = params.some(({ name }) => name === "interaction_token");
  const interaction = inferred.interaction ?? (isFollowup && "followup");
  return {
    route,
    kinds: inferred.kinds,
    idempotent: inferred.idempotent,
    owesResult: !!result && !resultOptional,
    ...(body && casesOfBody(body, schemas).some(admitsReason) && { reasonInBody: true }),
    ...(interaction && { interaction }),
    ...(wire && { wire }),
  };
}

/** The schemas say which parameters are ids, however the index spells their placeholders. */
function kindsOf({ route, params }: PlannedFunction): Record<string, ParamKind> {
  return Object.fromEntries(
    placeholdersOf(route.path).flatMap((name, position): [string, ParamKind][] => {
      const kind = params[position]?.shape.kind;
      if (kind === "id") return [[name, "snowflake"]];
      return kind === "string" && kindOf(name) === "snowflake" ? [[name, "text"]] : [];
    }),
  );
}

function admitsReason(shape: Shape): boolean {
  if (shape.kind !== "object") return shape.kind === "unknown" || shape.kind === "map";
  return "reason" in shape.fields || Object.keys(shape.fields).length === 0;
}
