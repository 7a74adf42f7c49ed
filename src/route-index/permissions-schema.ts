import * as v from "valibot";
import { CHECKS, CONDITIONS, PLACES } from "../routing/permission-rules.ts";

const keyOf = <Table extends object>(table: Table) =>
  v.picklist(Object.keys(table) as (keyof Table & string)[]);
const listOf = <Item extends v.GenericSchema>(item: Item) =>
  v.pipe(v.array(item), v.minLength(1, "must not be empty"));

export const PermissionNames = listOf(
  v.pipe(v.string(), v.regex(/^[A-Z][A-Za-z\d]*$/, "must be a key of Permission")),
);
const Field = v.pipe(v.string(), v.regex(/^[\w.]+$/, "must be a field's name"));
const Feature = v.pipe(v.string(), v.regex(/^[A-Z\d_]+$/, "must be a guild feature"));

export const PermissionRuleSchema = v.pipe(
  v.strictObject({
    needs: v.exactOptional(PermissionNames),
    or: v.exactOptional(listOf(PermissionNames)),
    check: v.exactOptional(keyOf(CHECKS)),
    in: v.exactOptional(keyOf(PLACES)),
    when: v.exactOptional(listOf(keyOf(CONDITIONS))),
    unless: v.exactOptional(listOf(keyOf(CONDITIONS))),
    sets: v.exactOptional(listOf(Field)),
    with: v.exactOptional(listOf(Field)),
    equals: v.exactOptional(v.record(Field, v.boolean())),
    feature: v.exactOptional(Feature),
    noFeature: v.exactOptional(Feature),
    code: v.exactOptional(v.pipe(v.number(), v.integer())),
    otherwise: v.exactOptional(v.picklist(["empty", "skipped"])),
  }),
  v.check(({ needs, check }) => !needs !== !check, 'must have either "needs" or "check"'),
);

export const RoutePermissionsSchema = v.object({
  rules: v.array(PermissionRuleSchema),
  unknown: v.exactOptional(v.literal(true)),
  note: v.exactOptional(v.string()),
});
