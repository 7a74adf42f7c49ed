import type { Shape, Signature } from "../../../src/route-index/schemas.ts";
import { shapesIn, shapesOf } from "../../../src/route-index/shapes.ts";
import { fieldsIn, layers, reachable, type Types } from "../model/shapes.ts";

/**
 * Discord adds values without notice, so the enums in answers admit any. A field that narrows an
 * enum to some of its values is a discriminant: it stays closed, or unions would not narrow on it.
 */
export function openResponseEnums(results: Shape[], types: Types): void {
  for (const root of withTypesReached(results, types)) {
    const closed = new Set<Shape>([root, ...fieldsIn(root, "").map(({ field }) => field)]);
    for (const shape of shapesIn(root)) {
      if (shape.kind === "ref" && types[shape.name]?.kind === "enum") shape.open = true;
      if (shape.kind === "enum" && !closed.has(shape)) shape.open = true;
    }
  }
}

/** What was read must be able to go back, so a body's field is open if an answer's like it is. */
export function openReturningEnums(signatures: Signature[], types: Types): void {
  const results = signatures.flatMap((signature) => shapesOf(signature).received);
  const open = new Set(enumFields(results, types).flatMap(({ key, use }) => (use.open ? key : [])));
  const bodies = signatures.flatMap(({ body }) => body ?? []);
  for (const { key, use } of enumFields(bodies, types)) if (open.has(key)) use.open = true;
}

/** Each enum in a field. Two have one `key` when both the field's name and the enum agree. */
function enumFields(roots: Shape[], types: Types): { key: string; use: { open?: true } }[] {
  return withTypesReached(roots, types)
    .flatMap((root) => fieldsIn(root, ""))
    .flatMap(({ name, field }) =>
      layers(field).flatMap((use): { key: string; use: { open?: true } }[] => {
        if (use.kind === "enum") {
          const values = use.members.map(({ value }) => String(value)).sort();
          return [{ key: `${name} ${values.join()}`, use }];
        }
        const isEnum = use.kind === "ref" && types[use.name]?.kind === "enum";
        return isEnum ? [{ key: `${name} ${use.name}`, use }] : [];
      }),
    );
}

function withTypesReached(roots: Shape[], types: Types): Shape[] {
  return [...roots, ...[...reachable(roots, types)].flatMap((name) => types[name] ?? [])];
}
