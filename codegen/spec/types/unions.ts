import { isDeepStrictEqual } from "node:util";
import type { Annotations } from "../../../src/route-index/annotations.ts";
import type { Shape } from "../../../src/route-index/schemas.ts";
import { shapesIn } from "../../../src/route-index/shapes.ts";
import { stale, type Problem } from "../model/problem.ts";
import { replaceShape, type Types } from "../model/shapes.ts";

/** Replaces each union that the annotations name, in `types` and `inline`, by a ref to that name. */
export function nameUnions(
  unions: Annotations["unions"],
  types: Types,
  inline: Shape[],
  problems: Problem[],
): void {
  const written = [...Object.values(types), ...inline]
    .flatMap(shapesIn)
    .filter((shape) => shape.kind === "union");
  for (const [name, members] of Object.entries(unions)) {
    const place = `annotations.json unions "${name}"`;
    const uses = written.filter(
      (union) =>
        union.kind === "union" &&
        union !== types[name] &&
        union.members.length === members.length &&
        union.members.every((member) => member.kind === "ref" && members.includes(member.name)),
    );
    const union: Shape = {
      kind: "union",
      members: members.map((member) => ({ kind: "ref", name: member })),
    };
    const isTaken = Object.hasOwn(types, name);
    if (isTaken) problems.push(stale(place, "the spec now has a schema of this name"));
    else if (uses.length === 0)
      problems.push(stale(place, "the spec has no union of exactly these members"));
    else types[name] = union;
    // `generate --spec` starts from the packaged types, which have the union already.
    if (!isDeepStrictEqual(types[name], union)) continue;
    for (const use of uses) replaceShape(use, { kind: "ref", name });
  }
}
