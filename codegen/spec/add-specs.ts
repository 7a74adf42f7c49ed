import { InputError } from "../../src/route-index/input-error.ts";
import { parseJson, readText } from "../../src/route-index/json-file.ts";
import type { IndexEntry } from "../../src/route-index/route-index.ts";
import { operationKey } from "../../src/route-index/schemas.ts";
import { build } from "./build.ts";
import type { Change } from "./changes/change.ts";
import { changesBetween } from "./changes/changes.ts";
import { readRouteData, ROUTES } from "./data/route-data.ts";
import { readOutput, type Output } from "./model/output.ts";
import type { Problem } from "./model/problem.ts";
import { findTypeClashes, mergeSpec } from "./openapi/merge-spec.ts";
import { readSpec } from "./openapi/openapi.ts";
import { derivedTypes, packagedSpec, packagedUnofficial } from "./openapi/packaged-source.ts";
import { inferAnnotations } from "./operations/infer-annotations.ts";

export interface Added extends Output {
  /** How the result differs from the packaged routes. */
  changes: Change[];
  /** What was not understood, each with its place. */
  warnings: string[];
}

/**
 * The packaged routes with these OpenAPI files added in turn, as `generate --spec` uses them.
 * With `ownIndex`, the index has those entries and the files' routes, and no others.
 */
export function addSpecs(files: string[], ownIndex?: IndexEntry[]): Added {
  const packaged = readOutput(ROUTES);
  if (!packaged) throw new Error(`${ROUTES} lacks index.json or schemas.json`);
  const spec = packagedSpec(packaged);
  const problems: Problem[] = [];
  const stated = new Set<string>();
  for (const file of files) {
    const added = readSpec(parseJson(readText(file), file), problems, file, spec.types);
    problems.push(...findTypeClashes(spec, added, file));
    throwFirst(problems);
    mergeSpec(spec, added, packaged.schemas.operations);
    for (const route of added.routes) stated.add(operationKey(route));
  }
  for (const name of derivedTypes(packaged)) delete spec.types[name];

  const data = readRouteData();
  data.annotations = inferAnnotations(data.annotations, spec, packaged.schemas);
  const unofficial = packagedUnofficial(packaged);
  const output = build({ spec, unofficial, data, previous: packaged }, problems);
  throwFirst(problems);

  const own = new Set(ownIndex?.map(operationKey));
  const isAdded = (entry: IndexEntry): boolean =>
    stated.has(operationKey(entry)) && !own.has(operationKey(entry));
  return {
    index: ownIndex ? [...ownIndex, ...output.index.filter(isAdded)] : output.index,
    schemas: output.schemas,
    changes: changesBetween(packaged, output),
    warnings: problems.filter(({ kind }) => kind === "untyped").map(messageOf),
  };
}

function throwFirst(problems: Problem[]): void {
  const fatal = problems.find(({ kind }) => kind === "invalid" || kind === "clash");
  if (fatal) throw new InputError(messageOf(fatal));
}

function messageOf({ kind, place, cause }: Problem): string {
  const fix =
    kind === "clash" ? '. Name this one with "x-routecord-function": "resource.verb"' : "";
  // A place holds the file's own keys, which may have line breaks or escape codes.
  return `${place}: ${cause}${fix}.`.replaceAll(/\p{C}/gu, " ");
}
