import type { Field, Schemas, Shape } from "../../route-index/schemas.ts";
import { DEFAULTS } from "./defaults.ts";
import { isFields, present, type Fields } from "./fields.ts";
import { hashedIfImage } from "./images.ts";

/** Ids that belong in an answer, by kind: `channel` for `/channels/{channel_id}`. */
export type KnownIds = Record<string, string | undefined>;

/** Writes `given` over `filled`, in place, so that what a test says is sent even if it is wrong. */
export function overlay(filled: unknown, given: unknown): unknown {
  if (given === undefined) return filled;
  const alike = Array.isArray(given) ? Array.isArray(filled) : isFields(given) && isFields(filled);
  if (!alike) return given;
  const target = filled as Fields;
  for (const [key, value] of Object.entries(given as Fields)) {
    target[key] = overlay(target[key], value);
  }
  return filled;
}

/** Makes values that fit a shape, keeping whatever fits of what it is given. */
export class Samples {
  readonly #types: Schemas["types"];
  readonly #nextId: () => string;
  readonly #now: () => number;

  constructor(types: Schemas["types"], nextId: () => string, now: () => number) {
    this.#types = types;
    this.#nextId = nextId;
    this.#now = now;
  }

  resolve(shape: Shape): Shape {
    return shape.kind === "ref" ? this.resolve(this.#types[shape.name]!) : shape;
  }

  /** The name of the type that a ref leads to, through any others. */
  nameOf(shape: Shape): string {
    return shape.kind === "ref" ? this.nameOf(this.#types[shape.name]!) || shape.name : "";
  }

  /** What is required and not given is made up; what is optional and not given is left out. */
  fill(shape: Shape, given: unknown, ids: KnownIds, name = "text"): unknown {
    const fits = this.#fits(shape, given);
    if (fits && given === null) return null;
    if (!fits && shape.nullable) return null;
    const value = fits ? given : undefined;

    switch (shape.kind) {
      case "ref": {
        // An open enum admits a value that the enum itself does not list.
        if (fits && typeof value !== "object") return value;
        const defaults = DEFAULTS[shape.name];
        const whole = defaults ? { ...defaults, ...present((value ?? {}) as Fields) } : value;
        return this.fill(this.#types[shape.name]!, whole, ids, name);
      }
      case "union":
        return this.fill(this.#closest(shape.members, value), value, ids, name);
      case "object":
        return this.#fillObject(shape.fields, (value ?? {}) as Fields, ids);
      case "array":
        return ((value as unknown[] | undefined) ?? Array.from({ length: shape.min ?? 0 })).map(
          (item) => this.fill(shape.items, item, ids, name),
        );
      case "map":
        return Object.fromEntries(
          Object.entries(value ?? {})
            // A null that the map cannot hold, such as a translation's, takes its key out.
            .filter(([, item]) => item !== null || this.#fits(shape.values, item))
            .map(([key, item]) => [key, this.fill(shape.values, item, ids, key)]),
        );
      case "id":
        return value ?? ids[shape.of ?? ""] ?? this.#nextId();
      case "string":
        return typeof value === "string" ? hashedIfImage(name, value) : this.#text(shape, name);
      case "integer":
      case "number":
      case "flags":
        return value ?? Math.min(Math.max(0, shape.min ?? 0), shape.max ?? Infinity);
      case "bigint":
        return value ?? "0";
      case "boolean":
        return value ?? false;
      case "literal":
        return shape.value;
      case "enum":
        return value ?? shape.members[0]?.value;
      case "unknown":
        return value ?? {};
      default:
        return null;
    }
  }

  #fillObject(fields: Record<string, Field>, given: Fields, ids: KnownIds): Fields {
    const filled: Fields = {};
    for (const name in fields) {
      const field = fields[name]!;
      if (field.optional && !this.#fits(field, given[name])) continue;
      filled[name] = this.fill(field, given[name], ids, name);
    }
    return filled;
  }

  /** Only the top level: what lies inside is mended by `fill`. */
  #fits(shape: Shape, value: unknown): boolean {
    if (value === undefined) return false;
    if (value === null && shape.nullable) return true;
    const within = (size: number): boolean =>
      size >= (shape.min ?? -Infinity) && size <= (shape.max ?? Infinity);

    switch (shape.kind) {
      case "ref": {
        const target = this.#types[shape.name]!;
        const open = shape.open && target.kind === "enum";
        return this.#fits(open ? { ...target, open } : target, value);
      }
      case "union":
        return shape.members.some((member) => this.#fits(member, value));
      case "object":
      case "map":
        return isFields(value);
      case "array":
        return Array.isArray(value) && within(value.length);
      case "id":
      case "bigint":
        return typeof value === "string" && /^\d+$/.test(value);
      case "string":
        if (typeof value !== "string") return false;
        return shape.format === "uri" ? URL.canParse(value) : within(value.length);
      case "integer":
      case "flags":
        return Number.isInteger(value) && within(value as number);
      case "number":
        return typeof value === "number" && within(value);
      case "boolean":
        return typeof value === "boolean";
      case "literal":
        return value === shape.value;
      case "enum":
        return shape.members.some((member) =>
          shape.open ? typeof member.value === typeof value : member.value === value,
        );
      case "null":
        return value === null;
      default:
        return shape.kind === "unknown";
    }
  }

  /** The member that keeps most of `value`; its `type` outweighs everything else. */
  #closest(members: Shape[], value: unknown): Shape {
    const score = (member: Shape): number => {
      if (!this.#fits(member, value)) return -1;
      const shape = this.resolve(member);
      if (shape.kind === "union") return Math.max(...shape.members.map(score));
      if (shape.kind !== "object") return 0;
      let kept = 0;
      for (const [name, item] of Object.entries(value as Fields)) {
        const field = Object.hasOwn(shape.fields, name) && shape.fields[name];
        if (field && this.#fits(field, item))
          kept += name === "type" || name === "entity_type" ? 1000 : 1;
      }
      return kept;
    };
    const scores = members.map(score);
    return members[scores.indexOf(Math.max(...scores))]!;
  }

  #text({ format, min = 0, max }: Shape & { kind: "string" }, name: string): string {
    switch (format) {
      case "date-time":
        return new Date(this.#now()).toISOString();
      case "uri":
        return `https://example.invalid/${name}`;
      case "data-uri":
        return "data:text/plain;base64,";
      case "permissions":
        return "0";
      default:
        return name.padEnd(min, "x").slice(0, max);
    }
  }
}
