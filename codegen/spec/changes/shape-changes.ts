import type { Field, Shape } from "../../../src/route-index/schemas.ts";
import { memberKey } from "../../../src/route-index/words.ts";
import { resolve, type Types } from "../model/shapes.ts";
import { breaking, compare, safe, type Change } from "./change.ts";

/** Which way a type's values travel. Taking more breaks no sender; giving less breaks no reader. */
export interface Use {
  sent: boolean;
  read: boolean;
  before: Types;
  after: Types;
  /** Whether one type can stand in for another, kept so that each pair is walked once. */
  verdicts: Map<string, boolean>;
}

export function shapeChanges(at: string, before: Field, after: Field, use: Use): Change[] {
  const loosened = (["optional", "nullable"] as const)
    .filter((key) => before[key] !== after[key])
    .map((key) => ({
      breaking: after[key] ? use.read : use.sent,
      at,
      what: `is ${after[key] ? "now" : "no longer"} ${key}`,
    }));
  const tighter = {
    min: (after.min ?? -Infinity) > (before.min ?? -Infinity),
    max: (after.max ?? Infinity) < (before.max ?? Infinity),
  };
  const bounds = (["min", "max"] as const)
    .filter((key) => before.kind === after.kind && before[key] !== after[key])
    .map((key) => ({
      // A bound that is stated for the first time was most likely enforced all along.
      breaking: use.sent && tighter[key] && before[key] !== undefined,
      at,
      what: `${key} was ${before[key] ?? "none"}, is now ${after[key] ?? "none"}`,
    }));
  return [...loosened, ...bounds, ...contentChanges(at, before, after, use)];
}

function contentChanges(at: string, before: Shape, after: Shape, use: Use): Change[] {
  if (before.kind === "object" && after.kind === "object") {
    return compare(Object.entries(before.fields), Object.entries(after.fields), {
      added: ({ optional }, name) => [
        {
          breaking: use.sent && !optional,
          at: `${at}.${name}`,
          what: `${optional ? "optional" : "required"} field added`,
        },
      ],
      removed: (_, name) => [breaking(`${at}.${name}`, "field removed")],
      kept: (old, next, name) => shapeChanges(`${at}.${name}`, old, next, use),
    });
  }
  if (before.kind === "enum" && after.kind === "enum") {
    const members = ({ members: list }: typeof before) =>
      list.map(({ name, value }) => [JSON.stringify(value), memberKey(name ?? "")] as const);
    const valueAt = (name: string, value: string) => `${at}.${name ? `${name}=` : ""}${value}`;
    return compare(members(before), members(after), {
      added: (name, value) => [safe(valueAt(name, value), "value added")],
      removed: (name, value) => [breaking(valueAt(name, value), "value removed")],
      kept: (old, next, value) =>
        old === next || !old ? [] : [breaking(valueAt(old, value), `is now ${next || "unnamed"}`)],
    });
  }
  if (before.kind === "array" && after.kind === "array")
    return shapeChanges(`${at}[]`, before.items, after.items, use);
  if (before.kind === "map" && after.kind === "map")
    return shapeChanges(`${at}[]`, before.values, after.values, use);
  if (before.kind === "union" || after.kind === "union") {
    return compare(casesOf(before, use.before), casesOf(after, use.after), {
      added: (_, name) => [{ breaking: use.read, at, what: `may now also be ${name}` }],
      removed: (_, name) => [breaking(at, `may no longer be ${name}`)],
      kept: (old, next) => contentChanges(at, old, next, use),
    });
  }
  const [was, is] = [describe(before), describe(after)];
  if (was === is) return [];
  return [{ breaking: !standsIn(before, after, use), at, what: `was ${was}, is now ${is}` }];
}

function casesOf(shape: Shape, types: Types): (readonly [string, Shape])[] {
  const union = resolve(shape, types);
  const members = union?.kind === "union" ? union.members : [shape];
  return members.map((member) => [describe(member), member]);
}

/** Types are structural, so another name breaks a call only if what it names does. */
function standsIn(before: Shape, after: Shape, use: Use): boolean {
  const [old = before, next = after] = [resolve(before, use.before), resolve(after, use.after)];
  if (old === before && next === after) {
    return (!use.sent || admitsAll(next, old)) && (!use.read || admitsAll(old, next));
  }
  const key = JSON.stringify([before, after, use.sent, use.read]);
  if (!use.verdicts.has(key)) {
    // A type that holds itself is judged by the rest of it.
    use.verdicts.set(key, true);
    const fits = contentChanges("", old, next, use).every((change) => !change.breaking);
    use.verdicts.set(key, fits);
  }
  return use.verdicts.get(key) === true;
}

function admitsAll(wide: Shape, narrow: Shape): boolean {
  if (wide.kind === "unknown") return true;
  const primitive = wide.kind === "flags" ? "number" : describe(wide);
  if (narrow.kind === "enum")
    return narrow.members.every(({ value }) => typeof value === primitive);
  if (narrow.kind === "literal") return typeof narrow.value === primitive;
  if (narrow.kind === "id" || narrow.kind === "string") return primitive === "string";
  return primitive === "number" && (narrow.kind === "flags" || narrow.kind === "integer");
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
