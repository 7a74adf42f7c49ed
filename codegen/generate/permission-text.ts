import { capitalize } from "../../src/route-index/words.ts";
import {
  CHECKS,
  CONDITIONS,
  PLACES,
  type PermissionRule,
  type RoutePermissions,
} from "../../src/routing/permission-rules.ts";
import { prose } from "./source-text.ts";

const OTHERWISE = { empty: "or the list is empty", skipped: "or that member is skipped" };

/** What a route needs, in sentences: first what every call does, then one for each condition. */
export function permissionSentences({ rules, unknown, note }: RoutePermissions): string[] {
  const byCondition = Map.groupBy(rules, conditionOf);
  const needsOf = (alike: PermissionRule[] = []): string => alike.map(needOf).join("; ");
  const always = needsOf(byCondition.get(""));
  byCondition.delete("");
  const none = byCondition.size > 0 ? "a permission only in these cases" : "no permission";
  return [
    unknown ? "The permissions that it needs are not known." : `Needs ${always || none}.`,
    ...[...byCondition].map(([condition, alike]) => `${capitalize(condition)}: ${needsOf(alike)}.`),
    ...(note ? [prose(note)] : []),
  ];
}

function needOf({ needs = [], or = [], check, in: place, otherwise }: PermissionRule): string {
  const sets = [needs, ...or].map((names) => names.join(" and "));
  return [
    check ? CHECKS[check] : sets.join(or.length > 1 ? ", or " : " or "),
    place && ` ${PLACES[place]}`,
    otherwise && `, ${OTHERWISE[otherwise]}`,
  ].join("");
}

function conditionOf(rule: PermissionRule): string {
  const anyOf = (fields: readonly string[]): string =>
    fields.map((field) => `\`${field}\``).join(" or ");
  return [
    ...(rule.when ?? []).map((name) => CONDITIONS[name]),
    rule.sets && `to set ${anyOf(rule.sets)}`,
    rule.with && `with ${anyOf(rule.with)}`,
    ...Object.entries(rule.equals ?? {}).map(([field, value]) => `with \`${field}: ${value}\``),
    rule.feature && `in a guild with \`${rule.feature}\``,
    rule.noFeature && `in a guild without \`${rule.noFeature}\``,
    rule.unless && `except ${rule.unless.map((name) => CONDITIONS[name]).join(" or ")}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/**
 * The little that a `DiscordError` says, as `Endpoint.needs` holds it. Every client carries this,
 * so the conditions stay in `routecord/permissions`.
 */
export function needsSummary({ rules }: RoutePermissions): string {
  const refusing = rules.filter(({ otherwise }) => !otherwise);
  const usual = new Set(refusing.filter(isUsual).flatMap(({ needs = [] }) => needs));
  const all = new Set(refusing.flatMap(({ needs = [], or = [] }) => [...needs, ...or.flat()]));
  const ranks = refusing.some(({ check }) => check?.startsWith("above"));
  const parts = [[...usual].join(" "), [...all.difference(usual)].join(" "), ranks ? "^" : ""];
  return parts.join(",").replace(/,+$/, "");
}

function isUsual(rule: PermissionRule): boolean {
  return !(rule.when ?? rule.sets ?? rule.with ?? rule.equals ?? rule.feature ?? rule.noFeature);
}
