import * as v from "valibot";
import { readEdited } from "../../../src/route-index/annotations.ts";
import { quote } from "../../../src/route-index/input-error.ts";
import {
  PermissionNames,
  PermissionRuleSchema,
} from "../../../src/route-index/permissions-schema.ts";
import type { Operation, Schemas } from "../../../src/route-index/schemas.ts";
import type { PermissionRule } from "../../../src/routing/permission-rules.ts";
import { stale, type Problem } from "../model/problem.ts";
import { resolve } from "../model/shapes.ts";
import { fieldAt } from "../operations/wire.ts";

/** `routes/permissions.json`. A function gets the rules of every entry that names it, in order. */
const PermissionsSchema = v.strictObject({
  version: v.literal(1),
  about: v.optional(v.string()),
  entries: v.array(
    v.strictObject({
      functions: v.pipe(v.array(v.string()), v.nonEmpty("must not be empty")),
      rules: v.optional(v.array(PermissionRuleSchema), []),
      unknown: v.optional(v.literal(true)),
      note: v.optional(v.string()),
      /** What the route's docs name, though the call does not need it. */
      mentions: v.optional(PermissionNames),
    }),
  ),
});

export type PermissionEntries = v.InferOutput<typeof PermissionsSchema>["entries"];

export function readPermissions(file: string): PermissionEntries {
  return readEdited(file, PermissionsSchema).entries;
}

/** Gives each function that an entry names its `permissions`. */
export function assignPermissions(
  entries: PermissionEntries,
  schemas: Schemas,
  problems: Problem[],
): void {
  const byName = new Map(Object.values(schemas.operations).map((each) => [each.name, each]));
  for (const [position, { functions, rules, unknown, note }] of entries.entries()) {
    for (const name of functions) {
      const place = `permissions.json entries[${position}] "${name}"`;
      const operation = byName.get(name);
      if (!operation) {
        problems.push(stale(place, "no function has that name"));
        continue;
      }
      const faults = rules.flatMap((rule) => faultsOf(rule, operation, schemas));
      problems.push(...faults.map((fault) => stale(place, fault)));
      const earlier = operation.permissions;
      operation.permissions = {
        ...earlier,
        rules: [...(earlier?.rules ?? []), ...rules],
        ...(unknown && { unknown }),
        ...(note && { note: earlier?.note ? `${earlier.note} ${note}` : note }),
      };
    }
  }
}

/** A slip in one of these would leave a rule that never applies. */
function faultsOf(rule: PermissionRule, { body }: Operation, schemas: Schemas): string[] {
  const { types, constants } = schemas;
  const whole = resolve(body, types);
  const fields = whole?.kind === "array" ? whole.items : whole;
  const place = rule.in?.endsWith("_id") ? rule.in : undefined;
  const named = [rule.sets, rule.with, Object.keys(rule.equals ?? {}), place].flat();
  return [
    ...namesIn(rule)
      .filter((name) => !Object.hasOwn(constants["Permission"]?.values ?? {}, name))
      .map((name) => `${quote(name)} is not a key of Permission`),
    ...named
      .filter((field) => field && !fieldAt(fields, field, types))
      .map((field) => `its body has no field ${quote(field)}`),
  ];
}

export function namesIn({ needs = [], or = [] }: PermissionRule): string[] {
  return [...needs, ...or.flat()];
}
