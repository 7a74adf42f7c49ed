import type { Report, ReportedRoute } from "./report.ts";

const HEAD = ["", "Route", "Model", "Index", "Limit", "Bucket", "Family", "Index", "Note"];

/** A table, with `!` where the answers contradict the index and `+` where they add to it. */
export function formatReport({ routes }: Report): string {
  const bucketOfFamily = new Map<string, string>();
  const splitFamilies = new Set<string | undefined>();
  for (const { index, bucket } of routes) {
    if (index?.family === undefined || bucket === undefined) continue;
    if ((bucketOfFamily.get(index.family) ?? bucket) !== bucket) splitFamilies.add(index.family);
    bucketOfFamily.set(index.family, bucket);
  }
  const marks = routes.map((row) => (splitFamilies.has(row.index?.family) ? "!" : markOf(row)));
  const rows = routes.map(({ route, model, limit, bucket, family, index, note }, at) => [
    marks[at]!,
    route,
    ...[model, index?.model, limit, bucket, family, index?.family].map((cell) => `${cell ?? "-"}`),
    note ?? "",
  ]);
  const table = [HEAD, ...rows];
  const widths = HEAD.map((_, at) => Math.max(...table.map((row) => row[at]!.length)));
  const lines = table.map((row) => row.map((cell, at) => cell.padEnd(widths[at]!)).join("  "));

  const named = routes.filter(({ model }) => model !== "unknown").length;
  const count = (mark: string): number => marks.filter((given) => given === mark).length;
  const summary =
    `Models named: ${named} of ${routes.length}. ` +
    `Contradicting the index (!): ${count("!")}. Adding to it (+): ${count("+")}.`;
  return [...lines.map((line) => line.trimEnd()), "", summary].join("\n");
}

function markOf({ model, family, index }: ReportedRoute): string {
  const pairs = [
    [model, index?.model],
    [family, index?.family],
  ].filter(([seen, said]) => isKnown(seen) && seen !== said);
  if (pairs.length === 0) return "";
  return pairs.some(([, said]) => isKnown(said)) ? "!" : "+";
}

function isKnown(value: string | undefined): boolean {
  return value !== undefined && value !== "unknown";
}
