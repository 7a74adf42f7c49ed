import { InputError } from "../../src/route-index/input-error.ts";
import { isReservedResource, isReservedVerb } from "../../src/route-index/reserved-names.ts";
import { placeholdersOf, type IndexEntry } from "../../src/route-index/route-index.ts";
import {
  operationKey,
  type Alias,
  type Operation,
  type Schemas,
} from "../../src/route-index/schemas.ts";
import type { Parameter, Signature } from "../../src/route-index/schemas.ts";
import { signaturesOf } from "../../src/route-index/shapes.ts";
import type { Route } from "../../src/routing/endpoint.ts";
import { deriveNames, deriveSignature, usualParameters } from "./derive.ts";

/** One function of the SDK: an index entry joined with its signature. */
export interface PlannedFunction extends Signature {
  readonly resource: string;
  readonly verb: string;
  readonly route: Route;
  readonly entry: IndexEntry;
  readonly status: Operation["status"];
  readonly permissions: Operation["permissions"];
}

export interface PlannedResource {
  readonly name: string;
  readonly functions: readonly PlannedFunction[];
}

export interface Counts {
  readonly functions: number;
  /** The functions whose whole body or result is `unknown`. */
  readonly untyped: number;
}

const MAJOR_KINDS = ["channel", "guild", "webhook"];

/** Decides the SDK's functions, in an order that does not depend on the index's. */
export function planResources(
  index: readonly IndexEntry[],
  schemas: Schemas,
  indexFile: string,
): PlannedResource[] {
  const operationOf = operationFinder(index, schemas);
  const owners = new Map<string, string>();
  const functions = index.flatMap((entry, position) => {
    const place = `entry ${position + 1} (${entry.method} ${entry.path})`;
    const operation = operationOf(entry);
    return signaturesOf(operation).map((signature) => {
      const planned = planFunction(entry, operation, signature);
      const owner = owners.get(planned.name);
      const fault = owner ? `its name ${planned.name} collides with ${owner}` : faultOf(planned);
      if (fault) throw new InputError(`${indexFile}: ${place}: ${fault}`);
      owners.set(planned.name, place);
      return planned;
    });
  });

  const sorted = functions.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const resources = Map.groupBy(sorted, ({ resource }) => resource);
  return [...resources].map(([name, members]) => ({ name, functions: members }));
}

export function countFunctions(resources: readonly PlannedResource[]): Counts {
  const functions = resources.flatMap((resource) => resource.functions);
  const untyped = functions.filter(
    ({ body, result }) => body?.kind === "unknown" || result?.kind === "unknown",
  );
  return { functions: functions.length, untyped: untyped.length };
}

/** Finds an entry's operation in the schemas, or derives one under a name that is free. */
function operationFinder(
  index: readonly IndexEntry[],
  schemas: Schemas,
): (entry: IndexEntry) => Operation {
  const known = (entry: IndexEntry): Operation | undefined =>
    schemas.operations[operationKey(entry)];
  const usual = usualParameters(schemas);
  const claims = new Map<string, number>();
  for (const name of [
    ...Object.values(schemas.operations)
      .flatMap(signaturesOf)
      .map((signature) => signature.name),
    ...index.filter((entry) => !known(entry)).map((entry) => deriveNames(entry).short),
  ]) {
    claims.set(name, (claims.get(name) ?? 0) + 1);
  }
  return (entry) => {
    const operation = known(entry);
    if (operation) return operation;
    const { short, long } = deriveNames(entry);
    return deriveSignature(entry, claims.get(short) === 1 ? short : long, usual);
  };
}

function planFunction(entry: IndexEntry, operation: Operation, signature: Alias): PlannedFunction {
  const [resource = "", verb = ""] = signature.name.split(".");
  const isAlias = signature !== operation;
  const params = isAlias ? signature.params : withMajorKinds(entry, signature.params);
  return {
    ...(operation.docs && { docs: operation.docs }),
    ...signature,
    params,
    resource,
    verb,
    entry,
    status: operation.status,
    permissions: operation.permissions,
    // Fields that seldom vary stand together, which compresses best.
    route: {
      method: entry.method,
      path: entry.path,
      major: entry.major,
      family: entry.family,
      global: signature.global ?? entry.global,
      auth: operation.auth ?? entry.auth,
      model: entry.model,
      ...(isAlias && { aliasOf: operation.name }),
    },
  };
}

/** A major parameter takes its own kind of id and no other, whatever the schemas say. */
function withMajorKinds(entry: IndexEntry, params: Parameter[]): Parameter[] {
  const placeholders = placeholdersOf(entry.path);
  const majors = entry.major?.split("+") ?? [];
  return params.map((param, position) => {
    const placeholder = placeholders[position] ?? "";
    const of = MAJOR_KINDS.find(
      (kind) => placeholder === `${kind}_id` || entry.path.startsWith(`/${kind}s/{${placeholder}}`),
    );
    return of && majors.includes(placeholder) ? { ...param, shape: { kind: "id", of } } : param;
  });
}

function faultOf({ name, resource, verb, params, route }: PlannedFunction): string | undefined {
  if (isReservedResource(resource) || isReservedVerb(verb)) {
    return `its name ${name} collides with a member that the client already has`;
  }
  const exposed = placeholdersOf(route.path).find(
    (placeholder, position) =>
      params[position]?.name.endsWith("token") && !placeholder.endsWith("token"),
  );
  return exposed && `{${exposed}} is a secret, so its name must end in "token"`;
}
