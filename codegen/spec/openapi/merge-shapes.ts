import type { EnumMember, Field, Shape } from "../../../src/route-index/schemas.ts";
import {
  replaceShape,
  layers,
  resolve,
  variants,
  type ObjectShape,
  type Types,
} from "../model/shapes.ts";

/**
 * Updates a packaged shape, and the `types` that it refers to, with what a user's file says of it.
 * No field, value or member is lost, so a fragment need only state what is new.
 */
export function mergeShape(known: Field, next: Field, types: Types): void {
  if (next.kind === "unknown") return;
  mergeContent(known, next, types);
  for (const key of ["optional", "nullable"] as const) {
    if (next[key]) known[key] = true;
    else delete known[key];
  }
}

function mergeContent(known: Field, next: Shape, types: Types): void {
  const target = resolve(known, types) ?? known;
  if (saysNoMore(known, next) || (target.kind === "enum" && isWithin(target.members, next))) return;
  if (target.kind === "object" && next.kind === "object") {
    for (const [name, field] of Object.entries(next.fields)) {
      const old = fieldOf(target, name);
      if (old) mergeShape(old, field, types);
      else addField(target, name, field);
    }
  } else if (known.kind === "enum" && next.kind === "enum") {
    const values = new Set(known.members.map(({ value }) => value));
    known.members = known.members.concat(next.members.filter(({ value }) => !values.has(value)));
  } else if (target.kind === "array" && next.kind === "array") {
    mergeShape(target.items, next.items, types);
    for (const key of ["min", "max"] as const) if (next[key] !== undefined) target[key] = next[key];
  } else if (target.kind === "map" && next.kind === "map") {
    mergeShape(target.values, next.values, types);
  } else if (target.kind === "union" && next.kind === "union") {
    mergeMembers(target.members, next.members, types);
  } else if (target.kind === "union" && next.kind === "object") {
    addToVariants(variants(target, types), next);
  } else if (target.kind !== "union" || !target.members.map(keyOf).includes(keyOf(next))) {
    const { description } = known;
    replaceShape(known, next);
    delete known.description;
    if (description) known.description = description;
  }
}

/** The packaged shape is the same, with what the spec cannot say: an id's kind, or names for bits. */
function saysNoMore(known: Shape, next: Shape): boolean {
  if (known.kind === "flags") return next.kind === "integer" || next.kind === "literal";
  if (next.kind === "id")
    return known.kind !== "array" && layers(known).some(({ kind }) => kind === "id");
  return known.kind === "ref" && next.kind === "ref" && known.name === next.name;
}

/** A file that names none of an enum's values, or one, takes none away. */
function isWithin(members: EnumMember[], next: Shape): boolean {
  if (next.kind === "literal") return members.some(({ value }) => value === next.value);
  return next.kind === "integer" && members.every(({ value }) => typeof value === "number");
}

function mergeMembers(members: Shape[], others: Shape[], types: Types): void {
  const unmatched = Map.groupBy(members, (member) => keyOf(member));
  for (const other of others) {
    const match = unmatched.get(keyOf(other))?.shift();
    if (match) mergeContent(match, other, types);
    else members.push(other);
  }
}

/** The file does not say which variant a new field is for, so each gets it. */
function addToVariants(objects: ObjectShape[], next: ObjectShape): void {
  for (const [name, field] of Object.entries(next.fields)) {
    if (objects.some((object) => fieldOf(object, name))) continue;
    for (const object of objects) addField(object, name, structuredClone(field));
  }
}

/** What makes a union's member the same one in both versions. */
function keyOf(member: Shape): string {
  if (member.kind === "ref") return member.name;
  if (member.kind === "literal") return JSON.stringify(member.value);
  // Corrections turn strings into ids.
  return member.kind === "id" ? "string" : member.kind;
}

function fieldOf({ fields }: ObjectShape, name: string): Field | undefined {
  return Object.hasOwn(fields, name) ? fields[name] : undefined;
}

/** Assignment would take a field called `__proto__` for the prototype. */
function addField({ fields }: ObjectShape, name: string, value: Field): void {
  Object.defineProperty(fields, name, {
    value,
    enumerable: true,
    writable: true,
    configurable: true,
  });
}
