import * as v from "valibot";
import { readEdited } from "../../../src/route-index/annotations.ts";
import { quote } from "../../../src/route-index/input-error.ts";
import { placeholdersOf } from "../../../src/route-index/route-index.ts";
import type { Shape } from "../../../src/route-index/schemas.ts";
import { LaneRuleSchema } from "../../../src/route-index/shape-schema.ts";
import type { LaneRule } from "../../../src/routing/endpoint.ts";
import { stale, type Problem } from "../model/problem.ts";
import type { Types } from "../model/shapes.ts";
import type { Draft } from "../operations/operations.ts";
import { fieldAt } from "../operations/wire.ts";

/** `routes/order.json`: the lanes of each write whose path does not tell them. */
const OrderSchema = v.strictObject({
  version: v.literal(1),
  rules: v.array(
    v.strictObject({
      why: v.pipe(v.string(), v.nonEmpty("must say why")),
      functions: v.pipe(v.array(v.string()), v.nonEmpty("must not be empty")),
      /** A string is short for `{ lane }`. */
      lanes: v.array(v.union([v.string(), LaneRuleSchema])),
    }),
  ),
});

export type OrderRules = v.InferOutput<typeof OrderSchema>["rules"];

export function readOrder(file: string): OrderRules {
  return readEdited(file, OrderSchema).rules;
}

/** Gives each function that a rule names its `wire.order`. */
export function assignLanes(
  rules: OrderRules,
  drafts: Draft[],
  types: Types,
  problems: Problem[],
): void {
  const byName = new Map(drafts.map((draft) => [draft.operation.name, draft]));
  for (const [position, { functions, lanes }] of rules.entries()) {
    for (const name of functions) {
      const place = `order.json rules[${position}] "${name}"`;
      const draft = byName.get(name);
      byName.delete(name);
      if (!draft) {
        problems.push(stale(place, "no function has that name, or an earlier rule names it"));
        continue;
      }
      const order = lanes.map((rule) => byPosition(rule, placeholdersOf(draft.route.path)));
      const unknown = /\{(?!\d+\}|each\})[^}]*\}/.exec(order.map(({ lane }) => lane).join())?.[0];
      if (unknown) problems.push(stale(place, `its path has no ${unknown}`));
      const faults = order.flatMap((rule) => faultsOf(rule, draft.operation.body, types));
      problems.push(...faults.map((fault) => stale(place, fault)));
      if (!unknown) draft.operation.wire = { ...draft.operation.wire, order };
    }
  }
}

/** A slip in any of these would leave writes out of their lane, and nothing would show it. */
function faultsOf(
  { lane, each, when = [], unless = [] }: LaneRule,
  body: Shape | undefined,
  types: Types,
): string[] {
  const named = each === undefined || each === "fields" || each === "items" ? [] : [each];
  const faults = [...named, ...when, ...unless]
    .filter((field) => body?.kind !== "unknown" && !fieldAt(body, field, types))
    .map((field) => `its body has no field ${quote(field)}`);
  if (lane !== "own" && !lane.startsWith("/")) {
    faults.push(`the lane ${quote(lane)} is neither "own" nor a path`);
  }
  if (lane.includes("{each}") !== (each !== undefined)) {
    faults.push(`the lane ${quote(lane)} must have both {each} and "each", or neither`);
  }
  return faults;
}

/** Another index may spell a path's parameters its own way, so the schemas name them by position. */
function byPosition(given: string | LaneRule, placeholders: string[]): LaneRule {
  const rule = typeof given === "string" ? { lane: given } : given;
  const lane = rule.lane.replace(/\{([^}]*)\}/g, (whole, name: string) =>
    placeholders.includes(name) ? `{${placeholders.indexOf(name)}}` : whole,
  );
  return { ...rule, lane };
}
