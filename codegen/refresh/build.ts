import type { Annotations } from "../../src/route-index/annotations.ts";
import type { Correction } from "../../src/route-index/corrections.ts";
import { operationKey, SCHEMAS_VERSION, type Schemas } from "../../src/route-index/schemas.ts";
import { signaturesOf } from "../../src/route-index/shapes.ts";
import { checkGenerates, everyShapeOf } from "./generability.ts";
import { checkCallsKept } from "./kept-calls.ts";
import { renameClashingTypes } from "./names.ts";
import { applyCorrections } from "./correct.ts";
import { assignIdKinds, splitByType } from "./id-kinds.ts";
import { indexEntries } from "./index-entries.ts";
import { addInteractionPayloads, type InteractionPayloads } from "./interactions.ts";
import { openResponseEnums, openReturningEnums } from "./open-enums.ts";
import { draftOperation } from "./operations.ts";
import type { Output } from "./output.ts";
import type { Problem } from "./problem.ts";
import { gatherRoutes } from "./routes.ts";
import { reachable, type Types } from "./shapes.ts";
import { finishSignatures } from "./signatures.ts";
import { readSpec } from "./spec.ts";
import { nameUnions } from "./unions.ts";
import type { Userdoccers } from "./userdoccers/index.ts";

export interface Inputs {
  /** The parsed OpenAPI file. */
  spec: unknown;
  userdoccers: Userdoccers;
  annotations: Annotations;
  corrections: Correction[];
  payloads: InteractionPayloads;
  /** What the last refresh wrote. */
  previous: Output | undefined;
}

/** Sources in, index and schemas out, with no I/O. The output is usable whatever the problems. */
export function build(inputs: Inputs): { output: Output; problems: Problem[] } {
  const { userdoccers, annotations, previous } = inputs;
  const problems: Problem[] = [];
  const { routes: official, types } = readSpec(inputs.spec, problems);
  const routes = gatherRoutes(official, userdoccers.routes, annotations, previous, problems);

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
      userdoccers,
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
  applyCorrections(inputs.corrections, types, drafts, problems);
  const index = indexEntries(routes, annotations.leftOut, problems);
  userdoccers.markFlags({ types, operations });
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
  const payloads = addInteractionPayloads(inputs.payloads, { operations, types }, problems);
  checkGenerates(drafts, types, problems);

  const schemas: Schemas = {
    version: SCHEMAS_VERSION,
    operations,
    types: keptTypes(types, reachable([...signatures.flatMap(everyShapeOf), ...payloads], types)),
    constants: userdoccers.constants(),
  };
  renameClashingTypes(schemas);
  for (const { place, message } of userdoccers.problems()) {
    problems.push({ place, cause: message, fix: "Edit routes/userdoccers.json." });
  }
  if (previous) checkCallsKept(previous.schemas, schemas, problems);
  return { output: { index, schemas }, problems };
}

/** Every enum stays: a discriminant is a literal, yet users write it by its enum's name. */
function keptTypes(types: Types, used: Set<string>): Types {
  return Object.fromEntries(
    Object.entries(types)
      .filter(([name, { kind }]) => used.has(name) || kind === "enum")
      .sort(([a], [b]) => (a < b ? -1 : 1)),
  );
}
