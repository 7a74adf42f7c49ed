import { operationKey, SCHEMAS_VERSION, type Schemas } from "../../src/route-index/schemas.ts";
import { signaturesOf } from "../../src/route-index/shapes.ts";
import { applyCorrections } from "./data/correct.ts";
import { describeFields } from "./data/descriptions.ts";
import { linkDocs } from "./data/docs-links.ts";
import { addInteractionPayloads } from "./data/interactions.ts";
import { assignLanes } from "./data/order.ts";
import { assignPermissions } from "./data/permissions.ts";
import type { RouteData } from "./data/route-data.ts";
import { renameClashingTypes } from "./model/names.ts";
import type { Output } from "./model/output.ts";
import type { Problem } from "./model/problem.ts";
import { everyShapeOf, reachable, type Types } from "./model/shapes.ts";
import type { UnofficialSource } from "./model/unofficial-source.ts";
import type { Spec } from "./openapi/openapi.ts";
import { checkGenerates } from "./operations/generability.ts";
import { indexEntries } from "./operations/index-entries.ts";
import { checkCallsKept } from "./operations/kept-calls.ts";
import { draftOperation } from "./operations/operations.ts";
import { gatherRoutes } from "./operations/routes.ts";
import { finishSignatures } from "./operations/signatures.ts";
import { assignIdKinds, splitByType } from "./types/id-kinds.ts";
import { openResponseEnums, openReturningEnums } from "./types/open-enums.ts";
import { nameUnions } from "./types/unions.ts";

export interface Inputs {
  spec: Spec;
  unofficial: UnofficialSource;
  data: RouteData;
  /** What the last refresh wrote. */
  previous: Output | undefined;
}

/** Sources in, index and schemas out, with no I/O. The output is usable whatever the problems. */
export function build({ spec, unofficial, data, previous }: Inputs, problems: Problem[]): Output {
  const { annotations } = data;
  const { types } = spec;
  const routes = gatherRoutes(spec.routes, unofficial.routes, annotations, previous, problems);

  nameUnions(
    annotations.unions,
    types,
    routes.flatMap(({ body, result }) => [body ?? [], result ?? []].flat()),
    problems,
  );
  const drafts = routes.map((route) =>
    draftOperation(
      route,
      types,
      unofficial,
      previous?.schemas.operations[operationKey(route)],
      problems,
    ),
  );
  const operations = Object.fromEntries(
    drafts.map(({ route, operation }) => [operationKey(route), operation]),
  );
  openResponseEnums(
    drafts.flatMap(({ operation }) => operation.result ?? []),
    types,
  );
  applyCorrections(data.corrections, types, drafts, problems);
  const index = indexEntries(routes, annotations.leftOut, problems);
  unofficial.markFlags({ types, operations });
  assignLanes(data.order, drafts, types, problems);
  for (const draft of drafts) finishSignatures(draft, types, problems);

  const signatures = Object.values(operations).flatMap(signaturesOf);
  splitByType(annotations.idsByType, types, problems);
  openReturningEnums(signatures, types);
  assignIdKinds(
    annotations.ids,
    types,
    signatures.flatMap(({ params }) => params),
    problems,
  );
  const payloads = addInteractionPayloads(data.payloads, { operations, types }, problems);
  describeFields(data.descriptions, types, problems);
  linkDocs(drafts, data.docsLinks, unofficial);
  checkGenerates(drafts, types, problems);

  const schemas: Schemas = {
    version: SCHEMAS_VERSION,
    operations,
    types: keptTypes(types, reachable([...signatures.flatMap(everyShapeOf), ...payloads], types)),
    constants: unofficial.constants(),
  };
  assignPermissions(data.permissions, schemas, problems);
  renameClashingTypes(schemas);
  for (const { place, message } of unofficial.problems()) {
    problems.push({ kind: "upkeep", place, cause: message, fix: "Edit routes/userdoccers.json." });
  }
  if (previous) checkCallsKept(previous.schemas, schemas, problems);
  return { index, schemas };
}

/** Every enum stays: a discriminant is a literal, yet users write it by its enum's name. */
function keptTypes(types: Types, used: Set<string>): Types {
  return Object.fromEntries(
    Object.entries(types)
      .filter(([name, { kind }]) => used.has(name) || kind === "enum")
      .sort(([a], [b]) => (a < b ? -1 : 1)),
  );
}
