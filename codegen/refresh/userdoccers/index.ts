import { fileURLToPath } from "node:url";
import { operationKey, type Constants, type Schemas } from "../../../src/route-index/schemas.ts";
import { markFlags, readConstants } from "./constants.ts";
import { describeRoute, type DescribeContext, type Description } from "./describe.ts";
import { Links } from "./links.ts";
import { UNKNOWN } from "./notation.ts";
import { readPages } from "./pages.ts";
import { readBotRoute, type UserdoccersRoute } from "./routes.ts";
import { readSettings, staleEntry, type Problem } from "./settings.ts";
import { Tables } from "./tables.ts";

export type { Description, UserdoccersRoute };

export interface Userdoccers {
  /** Every route that bots may call. */
  routes: UserdoccersRoute[];
  /** The types of one route. Call it once for each route that the spec lacks. */
  describe(route: { method: string; path: string }, context: DescribeContext): Description;
  /** Flag bits, permissions and error codes. */
  constants(): Record<string, Constants>;
  /** Turns the spec's integer fields that hold flags into `flags` shapes, in place. */
  markFlags(schemas: Pick<Schemas, "types" | "operations">): void;
  /** The stale entries of the settings. Call it last: an entry that nothing has used is stale. */
  problems(): Problem[];
}

const SETTINGS_FILE = fileURLToPath(new URL("../../../routes/userdoccers.json", import.meta.url));

export async function readUserdoccers(
  pagesDir: string,
  settingsFile: string = SETTINGS_FILE,
): Promise<Userdoccers> {
  const settings = readSettings(settingsFile);
  const pages = await readPages(pagesDir);
  const found = pages
    .flatMap((page) => page.sections)
    .flatMap((section) => {
      const route = readBotRoute(section);
      return route ? [{ route, section }] : [];
    });
  const sections = new Map(found.map(({ route, section }) => [operationKey(route), section]));

  const problems: Problem[] = [];
  const report = (problem: Problem): void => {
    const isSame = ({ place, message }: Problem): boolean =>
      place === problem.place && message === problem.message;
    if (!problems.some(isSame)) problems.push(problem);
  };
  const links = new Links(pages);
  const tables = new Tables(links, settings, report);

  return {
    routes: found.map(({ route }) => route),
    describe(route, context) {
      const key = operationKey(route);
      const section = sections.get(key);
      if (!section) return { result: { ...UNKNOWN }, types: {} };
      tables.used.add(`routes.${key}`);
      return describeRoute(section, context, tables, settings.routes[key] ?? {}, `routes.${key}`);
    },
    constants: () => readConstants(settings, links, report),
    markFlags: (schemas) => markFlags(schemas, settings, report),
    problems() {
      const unused = (["reuse", "rename", "structures", "routes"] as const)
        .flatMap((part) => Object.keys(settings[part]).map((key) => `${part}.${key}`))
        .filter((path) => !tables.used.has(path))
        .map((path) => staleEntry(path, "no route that only Userdoccers documents reaches it"));
      return [...problems, ...unused];
    },
  };
}
