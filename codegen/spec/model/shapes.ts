import type { Field, Shape, Signature } from "../../../src/route-index/schemas.ts";
import { shapesIn, shapesOf } from "../../../src/route-index/shapes.ts";

export type Types = Record<string, Shape>;
export type ObjectShape = Shape & { kind: "object" };

/** A field, and where it stands. Arrays, maps and unions add nothing to its dotted `path`. */
export interface FieldPlace {
  path: string;
  name: string;
  field: Field;
  owner: ObjectShape;
}

/** The shape and the items, values and members within it. Objects and refs are not entered. */
export function layers(shape: Shape): Shape[] {
  if (shape.kind === "array") return [shape, ...layers(shape.items)];
  if (shape.kind === "map") return [shape, ...layers(shape.values)];
  if (shape.kind === "union") return [shape, ...shape.members.flatMap(layers)];
  return [shape];
}

export function objectsIn(shape: Shape): ObjectShape[] {
  return layers(shape).filter((layer) => layer.kind === "object");
}

export function fieldsIn(shape: Shape, prefix: string): FieldPlace[] {
  return objectsIn(shape).flatMap((owner) =>
    Object.entries(owner.fields).flatMap(([name, field]) => {
      const path = `${prefix}.${name}`;
      return [{ path, name, field, owner }, ...fieldsIn(field, path)];
    }),
  );
}

export function allFields(types: Types): FieldPlace[] {
  return Object.entries(types).flatMap(([name, shape]) => fieldsIn(shape, name));
}

export function everyShapeOf(signature: Signature): Shape[] {
  return Object.values(shapesOf(signature)).flat();
}

/** The names of the types that these shapes refer to, at any remove. */
export function reachable(roots: (Shape | undefined)[], types: Types): Set<string> {
  const names = new Set<string>();
  const collect = (shape: Shape | undefined): void => {
    for (const each of shape ? shapesIn(shape) : []) {
      if (each.kind === "ref") names.add(each.name);
    }
  };
  roots.forEach(collect);
  // A set's iterator also visits what is added on the way.
  for (const name of names) collect(types[name]);
  return names;
}

/** What a chain of refs ends at. */
export function resolve(shape: Shape | undefined, types: Types): Shape | undefined {
  const seen = new Set<Shape>();
  while (shape?.kind === "ref" && !seen.has(shape)) {
    seen.add(shape);
    shape = types[shape.name];
  }
  return shape;
}

/** The objects that a value of this shape can be, through refs and unions. */
export function variants(shape: Shape | undefined, types: Types): ObjectShape[] {
  const found = new Set([resolve(shape, types)]);
  for (const each of found) {
    if (each?.kind === "union")
      for (const member of each.members) found.add(resolve(member, types));
  }
  return [...found].filter((each) => each?.kind === "object");
}

export function unionOf(members: Shape[]): Shape {
  const [first, second] = members;
  return second ? { kind: "union", members } : (first ?? { kind: "unknown" });
}

/** Changes what a shape is, in place. Whether it may be null or left out stays. */
export function replaceShape(shape: Field, next: Shape): void {
  const { optional, nullable } = shape;
  const replacement = structuredClone(next);
  for (const key of Object.keys(shape)) Reflect.deleteProperty(shape, key);
  Object.assign(shape, replacement, nullable && { nullable }, optional && { optional });
}
