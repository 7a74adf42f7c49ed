import type { Alias, Operation, Shape, Signature } from "./schemas.ts";

/** An operation's own function, then its aliases. */
export function signaturesOf(operation: Operation): Alias[] {
  return [operation, ...(operation.aliases ?? [])];
}

export function shapesOf(signature: Signature): { sent: Shape[]; received: Shape[] } {
  const { params, body, query, result, item } = signature;
  return {
    sent: [...params.map((param) => param.shape), body, query].filter((shape) => !!shape),
    received: [result, item].filter((shape) => !!shape),
  };
}

/** The query parameters that the result's type depends on. */
export function resultFlagsOf({ resultOptional, resultHas }: Signature): string[] {
  const flags = [typeof resultOptional === "object" ? resultOptional.unless : [], resultHas?.when];
  return flags.flatMap((flag) => flag ?? []);
}

/** A shape and all that are nested in it. Refs are not followed. */
export function shapesIn(root: Shape): Shape[] {
  const found = [root];
  for (const shape of found) for (const child of childrenOf(shape)) found.push(child);
  return found;
}

function childrenOf(shape: Shape): Shape[] {
  switch (shape.kind) {
    case "array":
      return [shape.items];
    case "map":
      return [shape.values];
    case "object":
      return Object.values(shape.fields);
    case "union":
      return shape.members;
    default:
      return [];
  }
}
