import type { Schemas } from "../../src/route-index/schemas.ts";
import { namesIn, type PermissionEntries } from "../spec/data/permissions.ts";
import type { Problem } from "../spec/model/problem.ts";

/** What a source's docs say of each route, by `operationKey`. */
export type RouteTexts = ReadonlyMap<string, string>;

/** A problem for each permission that a route's docs name and `permissions.json` does not. */
export function findUnlistedPermissions(
  source: string,
  texts: RouteTexts,
  entries: PermissionEntries,
  { operations, constants }: Schemas,
): Problem[] {
  // SEND_TTS_MESSAGES is SendTTSMessages.
  const keys = new Map(
    Object.keys(constants["Permission"]?.values ?? {}).map((key) => [key.toUpperCase(), key]),
  );
  return [...texts].flatMap(([route, text]) => {
    const name = operations[route]?.name;
    if (!name) return [];
    const listed = entries
      .filter(({ functions }) => functions.includes(name))
      .flatMap(({ rules, mentions = [], note = "" }) => [
        ...rules.flatMap(namesIn),
        ...mentions,
        ...note.split(/\W+/),
      ]);
    const named = (text.match(/\b[A-Z][A-Z_]+\b/g) ?? []).flatMap(
      (word) => keys.get(word.replaceAll("_", "")) ?? [],
    );
    return [...new Set(named).difference(new Set(listed))].map((key): Problem => ({
      kind: "upkeep",
      place: `permissions.json "${name}"`,
      cause: `${source} name ${key} for ${route}, and the file does not`,
      fix: 'Add a rule for it, or list it under "mentions" if the call does not need it.',
    }));
  });
}
