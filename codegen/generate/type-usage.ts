import type { Schemas, Shape } from "../../src/route-index/schemas.ts";
import { shapesIn, shapesOf } from "../../src/route-index/shapes.ts";
import type { PlannedResource } from "./plan.ts";

/** How the planned functions use one named type. */
export interface TypeUsage {
  /** The one resource that needs it, or undefined when several do. */
  resource: string | undefined;
  sent: boolean;
  received: boolean;
  /** It is a whole request body, or one of a body's cases. */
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
  // Discord sends interactions unasked, so no function's result reaches them.
  if (roots.some(({ resource }) => resource === "interactions") && types["Interaction"]) {
    roots.push({
      resource: "interactions",
      sent: [],
      received: [{ kind: "ref", name: "Interaction" }],
    });
  }

  for (const planned of roots) {
    for (const direction of ["sent", "received"] as const) {
      follow(planned[direction], shapesIn, (name) => {
        const usage = usages.get(name) ?? {
          resource: planned.resource,
          sent: false,
          received: false,
          body: false,
        };
        const newlyShared = usage.resource !== undefined && usage.resource !== planned.resource;
        if (usage[direction] && !newlyShared) return false;
        if (newlyShared) usage.resource = undefined;
        usage[direction] = true;
        usages.set(name, usage);
        return true;
      });
    }
  }

  const bodies = functions.flatMap((planned) => planned.body ?? []);
  follow(bodies, casesIn, (name) => {
    const usage = usages.get(name);
    if (!usage || usage.body) return false;
    usage.body = true;
    return true;
  });
  return usages;

  /** Follows refs for as long as `mark` learns something, so each type is entered a few times at most. */
  function follow(
    roots: Shape[],
    partsOf: (shape: Shape) => Shape[],
    mark: (name: string) => boolean,
  ): void {
    const queue = [...roots];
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
