import type { Schemas, Shape } from "../../src/route-index/schemas.ts";
import { shapesIn } from "../../src/route-index/shapes.ts";

type Types = Schemas["types"];

export const UNKNOWN_COMPONENT = "UnknownComponent";
const UNKNOWN_TYPE = "UnknownComponentType";

/** How Discord's spec names the components of a request. */
const COMPONENT = /ComponentFor(Message|Modal)Request$/;
/** A type cannot say "any other number", so they are listed, well past the 28 that Discord is at. */
const HIGHEST_TYPE = 63;

/**
 * Lets a component of a type that the schemas lack stand wherever a request has components.
 * Other libraries add Discord's previews in patch releases, and their bodies must still compile.
 */
export function admitUnknownComponents(given: Types): Types {
  const known = new Set(
    Object.entries(given).flatMap(([name, shape]) => {
      const type = COMPONENT.test(name) && shape.kind === "object" && shape.fields.type;
      return type && type.kind === "literal" ? type.value : [];
    }),
  );
  if (known.size === 0) return given;

  const types = structuredClone(given);
  const unknown: Shape = { kind: "ref", name: UNKNOWN_COMPONENT };
  for (const shape of Object.values(types).flatMap(shapesIn)) {
    if (shape.kind === "union" && shape.members.every(isComponent)) shape.members.push(unknown);
    if (shape.kind === "array" && isComponent(shape.items)) {
      shape.items = { kind: "union", members: [shape.items, unknown] };
    }
  }
  const members = Array.from({ length: HIGHEST_TYPE }, (_, at) => ({ value: at + 1 }));
  return {
    ...types,
    [UNKNOWN_TYPE]: { kind: "enum", members: members.filter(({ value }) => !known.has(value)) },
    [UNKNOWN_COMPONENT]: { kind: "object", fields: { type: { kind: "ref", name: UNKNOWN_TYPE } } },
  };
}

function isComponent(shape: Shape): boolean {
  return shape.kind === "ref" && COMPONENT.test(shape.name);
}
