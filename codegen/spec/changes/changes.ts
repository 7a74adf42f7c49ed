import {
  operationKey,
  type Schemas,
  type Shape,
  type Signature,
} from "../../../src/route-index/schemas.ts";
import { signaturesOf } from "../../../src/route-index/shapes.ts";
import type { Output } from "../model/output.ts";
import { reachable, variants, type Types } from "../model/shapes.ts";
import { routeLabel } from "../model/source-route.ts";
import { callOf } from "../operations/kept-calls.ts";
import { breaking, compare, safe, type Change } from "./change.ts";
import { shapeChanges, type Use } from "./shape-changes.ts";

type Versions = Omit<Use, "sent" | "read">;

/** What differs for a user of the SDK. */
export function changesBetween(before: Output, after: Output): Change[] {
  const versions: Versions = {
    before: before.schemas.types,
    after: after.schemas.types,
    verdicts: new Map(),
  };
  return [
    ...functionChanges(before, after, versions),
    ...routeChanges(before, after),
    ...typeChanges(before.schemas, versions),
    ...constantChanges(before.schemas, after.schemas),
  ];
}

function routeChanges(before: Output, after: Output): Change[] {
  const entries = ({ index, schemas }: Output) =>
    index.map((entry) => {
      const auth = schemas.operations[operationKey(entry)]?.auth ?? entry.auth;
      return [operationKey(entry), { ...entry, auth: auth.toSorted() }] as const;
    });
  return compare(entries(before), entries(after), {
    added: () => [],
    removed: () => [],
    kept: (old, next) =>
      (["auth", "major", "global", "model", "family", "source"] as const)
        .filter((key) => String(old[key]) !== String(next[key]))
        .map((key) => ({
          breaking: key === "auth" && old.auth.some((kind) => !next.auth.includes(kind)),
          at: routeLabel(next),
          what: `${key} was ${String(old[key] ?? "none")}, is now ${String(next[key] ?? "none")}`,
        })),
  });
}

function functionChanges(before: Output, after: Output, versions: Versions): Change[] {
  const functions = ({ index, schemas }: Output) =>
    index.flatMap((entry) => {
      const operation = schemas.operations[operationKey(entry)];
      return (operation ? signaturesOf(operation) : []).map(
        (signature) =>
          [
            signature.name,
            { signature, route: routeLabel(entry), status: operation?.status },
          ] as const,
      );
    });
  return compare(functions(before), functions(after), {
    added: ({ route }, name) => [safe(name, `added, for ${route}`)],
    removed: ({ route }, name) => [breaking(name, `removed, with ${route}`)],
    kept: (old, next, name) => [
      ...signatureChanges(old.signature, next.signature, versions),
      ...(old.status?.kind === next.status?.kind
        ? []
        : [
            {
              breaking: next.status?.kind === "gone",
              at: name,
              what: `is now ${next.status?.kind ?? "current"}`,
            },
          ]),
    ],
  });
}

function signatureChanges(before: Signature, after: Signature, versions: Versions): Change[] {
  const { name } = after;
  if (callOf(before) !== callOf(after))
    return [breaking(callOf(before), `is now ${callOf(after)}`)];
  const inputs = ({ params, body, bodyOptional, query }: Signature, types: Types): Shape => ({
    kind: "object",
    fields: {
      ...Object.fromEntries(params.map((param) => [param.name, param.shape])),
      ...(body && { body: { ...body, ...(bodyOptional && { optional: true }) } }),
      ...(query && {
        query: { ...query, ...(!hasRequiredField(query, types) && { optional: true }) },
      }),
    },
  });
  const outputs = ({ result, resultOptional, item }: Signature): Shape => ({
    kind: "object",
    fields: {
      ...(result && { result: { ...result, ...(resultOptional && { optional: true }) } }),
      ...(item && { "all()": item }),
    },
  });
  return [
    ...shapeChanges(name, inputs(before, versions.before), inputs(after, versions.after), {
      ...versions,
      sent: true,
      read: false,
    }),
    ...shapeChanges(name, outputs(before), outputs(after), {
      ...versions,
      sent: false,
      read: true,
    }),
  ];
}

function hasRequiredField(shape: Shape, types: Types): boolean {
  return variants(shape, types).some(({ fields }) =>
    Object.values(fields).some((field) => !field.optional),
  );
}

function typeChanges(before: Schemas, versions: Versions): Change[] {
  const signatures = Object.values(before.operations).flatMap(signaturesOf);
  const sent = reachable(
    signatures.flatMap(({ body, query }) => [body, query]),
    before.types,
  );
  const read = reachable(
    signatures.map(({ result }) => result),
    before.types,
  );
  return compare(Object.entries(versions.before), Object.entries(versions.after), {
    added: (_, name) => [safe(name, "type added")],
    removed: (_, name) => [breaking(name, "type removed")],
    kept: (old, next, name) =>
      shapeChanges(name, old, next, { ...versions, sent: sent.has(name), read: read.has(name) }),
  });
}

function constantChanges(before: Schemas, after: Schemas): Change[] {
  const values = ({ constants }: Schemas) =>
    Object.entries(constants).flatMap(([owner, table]) =>
      Object.entries(table.values).map(([name, value]) => [`${owner}.${name}`, value] as const),
    );
  return compare(values(before), values(after), {
    added: (_, name) => [safe(name, "added")],
    removed: (_, name) => [breaking(name, "removed")],
    kept: (old, next, name) => (old === next ? [] : [breaking(name, `was ${old}, is now ${next}`)]),
  });
}
