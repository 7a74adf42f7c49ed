import type { Route } from "../../src/routing/endpoint.ts";
import { inferEndpoint } from "../../src/routing/infer.ts";
import { permissionSentences } from "./permission-text.ts";
import type { PlannedFunction } from "./plan.ts";
import { docComment, prose } from "./source-text.ts";

/** Why the probe leaves a route out matters to the index's keeper, not to a caller. */
const PROBE_NOTE = /^Not probed:/;

export function isUnofficial({ entry }: PlannedFunction): boolean {
  return entry.source !== "discord";
}

/** What a hover says of a function. */
export function functionDoc(planned: PlannedFunction): string {
  const { route, entry, status } = planned;
  const summary = prose(planned.summary ?? entry.name);
  return docComment(
    summary && !/[.!?]$/.test(summary) ? `${summary}.` : summary,
    `\`${route.method} ${route.path}\`, ${limitsOf(route)}.`,
    ...(planned.permissions ? permissionSentences(planned.permissions) : []),
    route.aliasOf && `The same route as \`${route.aliasOf}\`.`,
    !route.auth.includes("bot") &&
      !route.auth.includes("none") &&
      "Needs a bearer token in the `auth` option.",
    isUnofficial(planned) &&
      "Unofficial: Discord does not document this route, and may change it without notice.",
    ...(entry.notes ?? []).filter((note) => !PROBE_NOTE.test(note)).map(prose),
    planned.docs && `Documentation: ${prose(planned.docs)}`,
    status && `@deprecated ${status.kind === "gone" ? "Gone. " : ""}${prose(status.note)}`,
  );
}

function limitsOf(route: Route): string {
  const { major, family, global } = route;
  const isCallback = inferEndpoint(route).interaction === "callback";
  const shared = isCallback ? "counted per interaction" : "with one counter for all calls";
  return [
    major ? `counted per \`${major}\`` : shared,
    family && `in the family ${prose(JSON.stringify(family))}`,
    !global && "outside the global limit",
  ]
    .filter(Boolean)
    .join(", ");
}
