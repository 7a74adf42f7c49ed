import type { Schemas, Shape } from "../../src/route-index/schemas.ts";
import { shapesIn, shapesOf } from "../../src/route-index/shapes.ts";
import type { PlannedResource } from "./plan.ts";
import { isRelayed } from "./relayed-bodies.ts";

/** How the planned functions use one named type. */
export interface TypeUsage {
  /** The one resource that needs it, or undefined when several do. */
  resource: string | undefined;
  sent: boolean;
  received: boolean;
  /** It is a whole request body, or one of a body's cases, and call options have no place in it. */
  body: boolean;
}

/** Covers only types that some function reaches, so that a small index gives a small SDK. */
export function findTypeUsage(
  resources: readonly PlannedResource[],
  { types }: Schemas,
): Map<string, TypeUsage> {
  const usages = new Map<string, TypeUsage>();
  const functions = resources.flatMap((resource) => resource.functions);

  const roots = functions.map((planned) => ({ resource: planned.resource, ...shapesOf(planned) }));
  // Discord sends an interaction to the bot, so no function's signature names its type.
  if (types.Interaction && resources.some(({ name }) => name === "interactions")) {
    roots.push({
      resource: "interactions",
      sent: [],
      received: [{ kind: "ref", name: "Interaction" }],
    });
  }

  for (const { resource, ...shapes } of roots) {
    for (const direction of ["sent", "received"] as const) {
      follow(shapes[direction], shapesIn, (name) => {
        const usage = usages.getOrInsert(name, {
          resource,
          sent: false,
          received: false,
          body: false,
        });
        const newlyShared = usage.resource !== undefined && usage.resource !== resource;
        if (usage[direction] && !newlyShared) return false;
        if (newlyShared) usage.resource = undefined;
        usage[direction] = true;
        return true;
      });
    }
  }

  const bodies = functions.filter((each) => !isRelayed(each)).flatMap((each) => each.body ?? []);
  follow(bodies, casesIn, (name) => {
    const usage = usages.get(name);
    if (!usage || usage.body) return false;
    usage.body = true;
    return true;
  });
  return usages;

  /** Follows refs for as long as `mark` learns something, so each type is entered a few times at most. */
  function follow(
    starts: Shape[],
    partsOf: (shape: Shape) => Shape[],
    mark: (name: string) => boolean,
  ): void {
    const queue = [...starts];
    for (const shape of queue) {
      for (const part of partsOf(shape)) {
        const target = part.kind === "ref" && mark(part.name) && types[part.name];
        if (target) queue.push(target);
      }
    }
  }
}

function casesIn(shape: Shape): Shape[] {
  return shape.kind === "union" ? shape.members.flatMap(casesIn) : [shape];
}

/** The forms that a body can take, with its refs followed and its unions taken apart. */
export function casesOfBody(body: Shape, { types }: Schemas): Shape[] {
  const shapes = new Set([body]);
  for (const shape of shapes) {
    const target = shape.kind === "ref" && types[shape.name];
    if (target) shapes.add(target);
    if (shape.kind === "union") for (const member of shape.members) shapes.add(member);
  }
  return [...shapes].filter(({ kind }) => kind !== "ref" && kind !== "union");
}

/** Whether the body has, at any depth, a union whose objects a required field tells apart. */
export function hasUnionOfObjects(body: Shape, schemas: Schemas): boolean {
  const isTagged = (shape: Shape): boolean =>
    shape.kind === "object" &&
    Object.values(shape.fields).some(
      ({ kind, optional }) => !optional && (kind === "literal" || kind === "enum"),
    );
  const roots = new Set([body]);
  for (const root of roots) {
    for (const shape of shapesIn(root)) {
      if (shape.kind === "union" && casesOfBody(shape, schemas).some(isTagged)) return true;
      const target = shape.kind === "ref" && schemas.types[shape.name];
      if (target) roots.add(target);
    }
  }
  return false;
}
