import {
  operationKey,
  type Field,
  type Schemas,
  type Shape,
  type Signature,
} from "../format/schemas.ts";
import { signaturesOf } from "../format/shapes.ts";
import { callOf } from "./kept-calls.ts";
import type { Output } from "./output.ts";
import { reachable, type Types } from "./shapes.ts";
import { routeLabel } from "./source-route.ts";

export interface Change {
  /** Code that compiled before may now not compile, or may fail. */
  breaking: boolean;
  text: string;
}

/** Which way a type's values travel. Taking more breaks no sender; giving less breaks no reader. */
interface Use {
  sent: boolean;
  read: boolean;
}

const breaking = (text: string): Change => ({ breaking: true, text });
const safe = (text: string): Change => ({ breaking: false, text });

interface Comparison<Value> {
  added(value: Value, key: string): Change[];
  removed(value: Value, key: string): Change[];
  kept(before: Value, after: Value, key: string): Change[];
}

function compare<Value>(
  before: Iterable<readonly [string, Value]>,
  after: Iterable<readonly [string, Value]>,
  on: Comparison<Value>,
): Change[] {
  const [old, next] = [new Map(before), new Map(after)];
  return [
    ...[...old].flatMap(([key, value]) => {
      const kept = next.get(key);
      return kept === undefined ? on.removed(value, key) : on.kept(value, kept, key);
    }),
    ...[...next].flatMap(([key, value]) => (old.has(key) ? [] : on.added(value, key))),
  ];
}

/** What differs for a user of the SDK. */
export function changesBetween(before: Output, after: Output): Change[] {
  return [
    ...functionChanges(before, after),
    ...routeChanges(before, after),
    ...typeChanges(before.schemas, after.schemas),
    ...constantChanges(before.schemas, after.schemas),
  ];
}

export function formatChanges(changes: Change[]): string {
  const section = (title: string, isBreaking: boolean): string[] => {
    const chosen = changes.filter((change) => change.breaking === isBreaking);
    // The members of a union can each report the same change.
    const lines = [...new Set(chosen.map(({ text }) => `- ${text}`))];
    return lines.length > 0 ? [`${title} (${lines.length}):\n${lines.join("\n")}`] : [];
  };
  const sections = [...section("Breaking changes", true), ...section("Other changes", false)];
  return sections.join("\n\n") || "No changes for users of the SDK.";
}

function routeChanges(before: Output, after: Output): Change[] {
  const entries = ({ index }: Output) =>
    index.map((entry) => [operationKey(entry), entry] as const);
  return compare(entries(before), entries(after), {
    added: () => [],
    removed: () => [],
    kept: (old, next) =>
      (["auth", "major", "global", "model", "family", "source"] as const)
        .filter((key) => String(old[key]) !== String(next[key]))
        .map((key) => ({
          breaking: key === "auth" && old.auth.some((kind) => !next.auth.includes(kind)),
          text: `${routeLabel(next)}: ${key} was ${String(old[key] ?? "none")}, is now ${String(next[key] ?? "none")}`,
        })),
  });
}

function functionChanges(before: Output, after: Output): Change[] {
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
    added: ({ route }, name) => [safe(`${name}: added, for ${route}`)],
    removed: ({ route }, name) => [breaking(`${name}: removed, with ${route}`)],
    kept: (old, next, name) => [
      ...signatureChanges(old.signature, next.signature),
      ...(old.status?.kind === next.status?.kind
        ? []
        : [safe(`${name}: is now ${next.status?.kind ?? "current"}`)]),
    ],
  });
}

function signatureChanges(before: Signature, after: Signature): Change[] {
  const { name } = after;
  if (callOf(before) !== callOf(after))
    return [breaking(`${callOf(before)}: is now ${callOf(after)}`)];
  const inputs = ({ params, body, bodyOptional, query }: Signature): Shape => ({
    kind: "object",
    fields: {
      ...Object.fromEntries(params.map((param) => [param.name, param.shape])),
      ...(body && { body: { ...body, ...(bodyOptional && { optional: true }) } }),
      ...(query && { query: { ...query, optional: true } }),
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
    ...shapeChanges(name, inputs(before), inputs(after), { sent: true, read: false }),
    ...shapeChanges(name, outputs(before), outputs(after), { sent: false, read: true }),
  ];
}

function typeChanges(before: Schemas, after: Schemas): Change[] {
  const signatures = Object.values(before.operations).flatMap(signaturesOf);
  const sent = reachable(
    signatures.flatMap(({ body, query }) => [body, query]),
    before.types,
  );
  const read = reachable(
    signatures.map(({ result }) => result),
    before.types,
  );
  const entries = (types: Types) => Object.entries(types);
  return compare(entries(before.types), entries(after.types), {
    added: (_, name) => [safe(`${name}: type added`)],
    removed: (_, name) => [breaking(`${name}: type removed`)],
    kept: (old, next, name) =>
      shapeChanges(name, old, next, { sent: sent.has(name), read: read.has(name) }),
  });
}

function constantChanges(before: Schemas, after: Schemas): Change[] {
  const values = ({ constants }: Schemas) =>
    Object.entries(constants).flatMap(([owner, table]) =>
      Object.entries(table.values).map(([name, value]) => [`${owner}.${name}`, value] as const),
    );
  return compare(values(before), values(after), {
    added: (_, name) => [safe(`${name}: added`)],
    removed: (_, name) => [breaking(`${name}: removed`)],
    kept: (old, next, name) =>
      old === next ? [] : [breaking(`${name}: was ${old}, is now ${next}`)],
  });
}

function shapeChanges(path: string, before: Field, after: Field, use: Use): Change[] {
  const loosened = (["optional", "nullable"] as const)
    .filter((key) => before[key] !== after[key])
    .map((key) => ({
      breaking: after[key] ? use.read : use.sent,
      text: `${path}: is ${after[key] ? "now" : "no longer"} ${key}`,
    }));
  const bounds = (["min", "max"] as const)
    .filter((key) => before.kind === after.kind && before[key] !== after[key])
    .map((key) =>
      safe(`${path}: ${key} was ${before[key] ?? "none"}, is now ${after[key] ?? "none"}`),
    );
  return [...loosened, ...bounds, ...contentChanges(path, before, after, use)];
}

function contentChanges(path: string, before: Shape, after: Shape, use: Use): Change[] {
  if (before.kind === "object" && after.kind === "object") {
    return compare(Object.entries(before.fields), Object.entries(after.fields), {
      added: ({ optional }, name) => [
        {
          breaking: use.sent && !optional,
          text: `${path}.${name}: ${optional ? "optional" : "required"} field added`,
        },
      ],
      removed: (_, name) => [breaking(`${path}.${name}: field removed`)],
      kept: (old, next, name) => shapeChanges(`${path}.${name}`, old, next, use),
    });
  }
  if (before.kind === "enum" && after.kind === "enum") {
    const members = ({ members: list }: typeof before) =>
      list.map(({ name, value }) => [JSON.stringify(value), name ?? String(value)] as const);
    return compare(members(before), members(after), {
      added: (name, value) => [safe(`${path}: value ${name} (${value}) added`)],
      removed: (name, value) => [breaking(`${path}: value ${name} (${value}) removed`)],
      kept: (old, next, value) =>
        old === next ? [] : [breaking(`${path}: value ${value} was called ${old}, is now ${next}`)],
    });
  }
  if (before.kind === "array" && after.kind === "array")
    return shapeChanges(`${path}[]`, before.items, after.items, use);
  if (before.kind === "map" && after.kind === "map")
    return shapeChanges(`${path}[]`, before.values, after.values, use);
  if (before.kind === "union" || after.kind === "union") {
    const members = (shape: Shape) =>
      (shape.kind === "union" ? shape.members : [shape]).map(
        (member) => [describe(member), member] as const,
      );
    return compare(members(before), members(after), {
      added: (_, name) => [{ breaking: use.read, text: `${path}: may now also be ${name}` }],
      removed: (_, name) => [breaking(`${path}: may no longer be ${name}`)],
      kept: (old, next) => contentChanges(path, old, next, use),
    });
  }
  const [was, is] = [describe(before), describe(after)];
  return was === is ? [] : [breaking(`${path}: was ${was}, is now ${is}`)];
}

function describe(shape: Shape): string {
  switch (shape.kind) {
    case "ref":
      return shape.name;
    case "id":
      return `${shape.of ?? "any"} id`;
    case "flags":
      return shape.of;
    case "integer":
      return "number";
    case "string":
      return shape.format === "data-uri" || shape.format === "permissions"
        ? shape.format
        : "string";
    case "literal":
      return JSON.stringify(shape.value);
    case "enum":
      return shape.members.map(({ value }) => JSON.stringify(value)).join(" | ");
    case "array":
      return `list of ${describe(shape.items)}`;
    case "union":
      return shape.members.map(describe).join(" | ");
    case "object":
      return shape.fields["type"] ? `object of type ${describe(shape.fields["type"])}` : "object";
    default:
      return shape.kind;
  }
}
