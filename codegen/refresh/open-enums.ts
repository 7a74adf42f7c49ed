import type { Shape } from "../format/schemas.ts";
import { shapesIn } from "../format/shapes.ts";
import { fieldsIn, reachable, type Types } from "./shapes.ts";

/**
 * Discord adds values without notice, so the enums in answers admit any. A field that narrows an
 * enum to some of its values is a discriminant: it stays closed, or unions would not narrow on it.
 */
export function openResponseEnums(results: Shape[], types: Types): void {
  const named = [...reachable(results, types)].flatMap((name) => types[name] ?? []);
  for (const root of [...results, ...named]) {
    const closed = new Set<Shape>([root, ...fieldsIn(root, "").map(({ field }) => field)]);
    for (const shape of shapesIn(root)) {
      if (shape.kind === "ref" && types[shape.name]?.kind === "enum") shape.open = true;
      if (shape.kind === "enum" && !closed.has(shape)) shape.open = true;
    }
  }
}
