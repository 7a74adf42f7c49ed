import type { LaneRule } from "../routing/endpoint.ts";
import { laneName } from "../routing/lanes.ts";
import { isInteraction } from "../routing/limited-route.ts";
import { maskTokens } from "../routing/major.ts";
import type { ResolvedPath } from "../routing/path.ts";

/** One lane that a write is in, or is in for some bodies. */
export interface Order extends Pick<LaneRule, "when" | "unless"> {
  readonly resource: string;
  /** Set where writes to other parts of the resource do not wait. */
  readonly part?: string | undefined;
}

/** The lanes of a request whose body is not known. */
export function orderOf(target: ResolvedPath): Order[] {
  const { route, wire, kinds } = target.compiled;
  if (route.method === "GET") return [];
  if (isInteraction(target)) return [{ resource: "this interaction" }];
  if (wire.lane === false) return [];
  const values = maskTokens(kinds, target.values);
  const rules = wire.order ?? [{ lane: "own" }];
  // A lane that the request is always in needs no second line for some bodies.
  const always = new Set(rules.flatMap(({ lane, when, unless }) => ((when ?? unless) ? [] : lane)));
  const shown = rules.filter(({ lane, when, unless }) => !((when ?? unless) && always.has(lane)));
  return shown.map((rule) => {
    const each = rule.each === "fields" ? "each field that the body sets" : "{id-in-body}";
    const [resource = "", ...part] = laneName(rule, target, values, each).split(" ");
    // An id inside an optional object, such as the message that a reply names.
    const { when = rule.each?.includes(".") ? [rule.each] : undefined, unless } = rule;
    return {
      resource,
      part: part.join(" ") || undefined,
      ...(when && { when }),
      ...(unless && { unless }),
    };
  });
}

/** The lines of the command's "Order" row. */
export function describeOrder(order: readonly Order[]): string[] {
  if (order.length === 0) return ["any"];
  const lines = order.map(({ resource, part, when, unless }) =>
    [
      part ? `${resource} (${part})` : resource,
      when && `if the body sets ${when.join(" or ")}`,
      unless && `unless the body sets ${unless.join(" or ")}`,
    ]
      .filter(Boolean)
      .join(", "),
  );
  const start = "in turn with other writes to";
  return lines.length === 1 ? [`${start} ${lines[0]}`] : [start, ...lines];
}
