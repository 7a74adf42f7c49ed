import { CALL_OPTION_NAMES } from "../../src/errors/option-checks.ts";
import { placeholdersOf } from "../../src/route-index/route-index.ts";
import type { Schemas, Shape } from "../../src/route-index/schemas.ts";
import type { Endpoint, ParamKind } from "../../src/routing/endpoint.ts";
import { inferEndpoint, kindOf } from "../../src/routing/infer.ts";
import { needsSummary } from "./permission-text.ts";
import type { PlannedFunction } from "./plan.ts";
import { isRelayed } from "./relayed-bodies.ts";
import { casesOfBody } from "./type-usage.ts";

/** The second parameter of such a path is a credential, whatever it is called. */
const HOLDS_TOKEN = /^\/(webhooks|interactions)\/\{[^}]+\}\/\{/;

/** Everything that the runtime is told of one function. */
export function endpointOf(planned: PlannedFunction, schemas: Schemas): Endpoint {
  const { route, wire, params, result, resultOptional } = planned;
  const inferred = inferEndpoint(route, wire, kindsOf(planned));
  const isFollowup = params.some(({ name }) => name === "interaction_token");
  const interaction = inferred.interaction ?? (isFollowup && "followup");
  const optionNamesInBody = optionNamesIn(planned, schemas);
  return {
    route,
    ...(planned.permissions &&
      !planned.permissions.unknown && { needs: needsSummary(planned.permissions) }),
    kinds: inferred.kinds,
    idempotent: inferred.idempotent,
    owesResult: !!result && !resultOptional,
    ...(typeof resultOptional === "object" && { resultWith: resultOptional.unless }),
    ...(optionNamesInBody.length > 0 && { optionNamesInBody }),
    ...(interaction && { interaction }),
    ...(wire && { wire }),
  };
}

/** The schemas say which parameters are ids, however the index spells their placeholders. */
function kindsOf({ route, params }: PlannedFunction): Record<string, ParamKind> {
  return Object.fromEntries(
    placeholdersOf(route.path).flatMap((name, position): [string, ParamKind][] => {
      if (position === 1 && HOLDS_TOKEN.test(route.path)) return [[name, "token"]];
      const kind = params[position]?.shape.kind;
      if (kind === "id") return [[name, "snowflake"]];
      return kind === "string" && kindOf(name) === "snowflake" ? [[name, "text"]] : [];
    }),
  );
}

function optionNamesIn(planned: PlannedFunction, schemas: Schemas): string[] | "any" {
  const cases = (planned.body ? casesOfBody(planned.body, schemas) : []).flatMap((shape) =>
    shape.kind === "array" ? casesOfBody(shape.items, schemas) : [shape],
  );
  if (isRelayed(planned) || cases.some(takesAnyField)) return "any";
  return CALL_OPTION_NAMES.filter((name) =>
    cases.some((shape) => shape.kind === "object" && name in shape.fields),
  );
}

function takesAnyField(shape: Shape): boolean {
  if (shape.kind === "object") return Object.keys(shape.fields).length === 0;
  return shape.kind === "unknown" || shape.kind === "map";
}
