import type { Shape } from "../../../src/route-index/schemas.ts";

export const UNKNOWN: Shape = { kind: "unknown" };

/** Gives a shape to what the notation only names. */
export interface Names {
  link(address: string, partial: boolean): Shape;
  word(word: string): Shape;
}

const PRIMITIVES: [RegExp, Shape][] = [
  [/^(string|str|ISO8601 date)$/, { kind: "string" }],
  [/^IS[O0]8601 (timestamp|datetime)$/, { kind: "string", format: "date-time" }],
  [/^integer$/, { kind: "integer" }],
  [/^(float|number)$/, { kind: "number" }],
  [/^boolean$/, { kind: "boolean" }],
  [/^null$/, { kind: "null" }],
  [/^snowflakes?$/, { kind: "id" }],
  [/^file contents$/, { kind: "file" }],
  [/^<\/reference#cdn-data>$/, { kind: "string", format: "data-uri" }],
  [/^object$/, { kind: "map", values: UNKNOWN }],
  [/^array$/, { kind: "array", items: UNKNOWN }],
];

/** Reads a Type cell, such as `?array[partial <#user-object> object]`. */
export function readType(notation: string, names: Names): Shape {
  const text = notation.trim();
  if (text.startsWith("?")) return { ...readType(text.slice(1), names), nullable: true };

  const read = (part: string): Shape => readType(part, names);
  const choices = splitOutsideBrackets(text, "|");
  if (choices.length > 1) return unionOf(choices.map(read));

  const [, container, inner = ""] = /^(array|map)\[(.*)\]$/.exec(text) ?? [];
  const parts = splitOutsideBrackets(inner, ",");
  // An array of several parts is a tuple, which our format has no shape for.
  if (container === "array") return { kind: "array", items: unionOf(parts.map(read)) };
  if (container === "map") return { kind: "map", values: read(parts[1] ?? "") };

  const primitive = PRIMITIVES.find(([pattern]) => pattern.test(text));
  if (primitive) return structuredClone(primitive[1]);
  const [, partial, address] = /^(?:an? )?(partial )?<(\S+)>[^[]*$/.exec(text) ?? [];
  return address ? names.link(address, partial !== undefined) : names.word(text);
}

export function unionOf(shapes: Shape[]): Shape {
  const members = [...new Map(shapes.map((shape) => [JSON.stringify(shape), shape])).values()];
  if (members.some((member) => member.kind === "unknown")) return { ...UNKNOWN };
  return members.length === 1 && members[0] ? members[0] : { kind: "union", members };
}

function splitOutsideBrackets(text: string, separator: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    if (character === "[") depth++;
    if (character === "]") depth--;
    if (character === separator && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts;
}

/** Adds the limits that a description ends with, such as `(1-100 characters, max 10)`. */
export function withBounds(shape: Shape, description: string): Shape {
  const limits = description.matchAll(/(?<=\(|, )(?:(\d+)-|max )(\d+)( characters)?(?=[,)])/g);
  let bounded = shape;
  for (const [, min, max, characters] of limits) {
    const bounds = { ...(min && { min: Number(min) }), max: Number(max) };
    if (bounded.kind === "array" && characters) {
      if (bounded.items.kind !== "string") continue;
      bounded = { ...bounded, items: { ...bounded.items, ...bounds } };
    } else if (["string", "integer", "number", "array"].includes(bounded.kind)) {
      bounded = { ...bounded, ...bounds };
    }
  }
  return bounded;
}
