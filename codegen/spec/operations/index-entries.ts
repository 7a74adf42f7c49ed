import { planProbe, stepFor } from "../../../src/probe/plan.ts";
import type { Annotations } from "../../../src/route-index/annotations.ts";
import type { IndexEntry } from "../../../src/route-index/route-index.ts";
import { matcher } from "../model/pattern.ts";
import { stale, type Problem } from "../model/problem.ts";
import { variants } from "../model/shapes.ts";
import { routeLabel } from "../model/source-route.ts";
import type { AnnotatedRoute } from "./routes.ts";

type Rule = Annotations["leftOut"][number];

const UNPLANNED: Rule = { coverage: "not_exercised", note: "The probe has no plan for it yet." };

/** The rows of `index.json`, in bucketmap's field order. */
export function indexEntries(
  routes: AnnotatedRoute[],
  rules: Rule[],
  problems: Problem[],
): IndexEntry[] {
  const leftOut = explain(routes, rules, problems);
  return routes.map((route) => {
    const { method, path, name, auth, major, annotation } = route;
    const { source = route.source, family, status } = annotation;
    const rule = leftOut.get(route);
    const notes = [
      ...(annotation.notes ?? []),
      ...(status ? [`${status.kind === "gone" ? "Gone" : "Deprecated"}. ${status.note}`] : []),
      ...(rule ? [`Not probed: ${rule.note}`] : []),
    ];
    return {
      method,
      path,
      name,
      source,
      auth,
      ...(major && { major }),
      global: annotation.global ?? true,
      model: annotation.model ?? "unknown",
      ...(family && { family }),
      coverage: rule?.coverage ?? "exercised",
      ...(notes.length > 0 && { notes }),
    };
  });
}

/** For each route that the probe leaves out, the reason. */
function explain(
  routes: AnnotatedRoute[],
  rules: Rule[],
  problems: Problem[],
): Map<AnnotatedRoute, Rule> {
  const leftOut = new Map<AnnotatedRoute, Rule>();
  for (const [at, rule] of rules.entries()) {
    for (const pattern of rule.routes ?? ["*"]) {
      const matches = matcher(pattern);
      const fitting = routes.filter(
        (route) =>
          matches(routeLabel(route)) && !(rule.withoutBotToken && route.auth.includes("bot")),
      );
      if (fitting.length === 0) {
        problems.push(stale(`annotations.json leftOut[${at}] "${pattern}"`, "no route fits it"));
      }
      for (const route of fitting) leftOut.getOrInsert(route, rule);
    }
  }

  const rest = routes.filter((route) => !leftOut.has(route));
  const planned = new Set(planProbe(rest.filter(hasItsQuery)).map(({ path }) => `GET ${path}`));
  for (const route of rest) if (!planned.has(routeLabel(route))) leftOut.set(route, UNPLANNED);
  return leftOut;
}

function hasItsQuery({ path, query }: AnnotatedRoute): boolean {
  const planned = stepFor(path)?.query ?? {};
  return variants(query, {})
    .flatMap(({ fields }) => Object.entries(fields))
    .every(([name, field]) => field.optional || name in planned);
}
