import { fileURLToPath } from "node:url";
import { operationKey } from "../../../src/route-index/schemas.ts";
import type { UnofficialSource } from "../../spec/model/unofficial-source.ts";
import { markFlags, readConstants } from "./constants.ts";
import { describeRoute } from "./describe.ts";
import { Links } from "./links.ts";
import { UNKNOWN } from "./notation.ts";
import { readPages, textUnder } from "./pages.ts";
import { readBotRoute, routeAnchor } from "./routes.ts";
import { readSettings, staleEntry, type StaleEntry } from "./settings.ts";
import { Tables } from "./tables.ts";

const SITE = "https://docs.discord.food";
const SETTINGS_FILE = fileURLToPath(new URL("../../../routes/userdoccers.json", import.meta.url));

export interface Userdoccers extends UnofficialSource {
  /** What the pages say of each route, by `operationKey`. */
  texts: ReadonlyMap<string, string>;
}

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

  // A route that two pages share goes to the one that is meant for bots.
  const urls = new Map(
    [...pages.flatMap((page) => page.sections), ...sections.values()].flatMap((section) => {
      const heading = routeAnchor(section);
      return heading ? [[heading.key, `${SITE}${section.page.url}#${heading.anchor}`]] : [];
    }),
  );

  const problems: StaleEntry[] = [];
  const report = (problem: StaleEntry): void => {
    const isSame = ({ place, message }: StaleEntry): boolean =>
      place === problem.place && message === problem.message;
    if (!problems.some(isSame)) problems.push(problem);
  };
  const links = new Links(pages);
  const tables = new Tables(links, settings, report);

  return {
    routes: found.map(({ route }) => route),
    texts: new Map([...sections].map(([key, section]) => [key, textUnder(section)])),
    describe(route, context) {
      const key = operationKey(route);
      const section = sections.get(key);
      if (!section) return { result: { ...UNKNOWN }, types: {} };
      tables.used.add(`routes.${key}`);
      return describeRoute(section, context, tables, settings.routes[key] ?? {}, `routes.${key}`);
    },
    docsOf: (route) => urls.get(operationKey(route)),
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
