import type { Shape } from "../../../src/route-index/schemas.ts";
import type { DescribeContext, RouteTypes } from "../../spec/model/unofficial-source.ts";
import { contentOf } from "./content.ts";
import { subsections } from "./links.ts";
import { UNKNOWN } from "./notation.ts";
import type { Section } from "./pages.ts";
import type { Settings } from "./settings.ts";
import type { Scope, Tables } from "./tables.ts";

export function describeRoute(
  route: Section,
  { typeName, specTypes }: DescribeContext,
  tables: Tables,
  correction: Partial<Settings["routes"][string]>,
  path: string,
): RouteTypes {
  const scope: Scope = { specTypes, added: {} };
  const { page } = route;
  const ownTable = (
    heading: RegExp,
    suffix: "Request" | "Query" | "Response",
    rows?: Record<string, string>,
  ): (Shape & { kind: "ref" }) | undefined => {
    const table = subsections(route).find(
      (section) => heading.test(section.head) && contentOf(section).rows.length > 0,
    );
    if (!table && !rows) return undefined;
    return tables.define(`${route.place} ${suffix}`, typeName + suffix, scope, () =>
      tables.object(table, page, scope, suffix === "Response", { rows, path }),
    );
  };

  const body = ownTable(/^(JSON|Form|JSON\/Form) Param/, "Request", correction.body);
  const query = ownTable(/^Query (String )?Param/, "Query");
  const result =
    typeof correction.result === "string"
      ? tables.type(correction.result, page, scope, path)
      : (ownTable(/^Response (Body|Structure)$/, "Response", correction.result) ??
        resultInProse(route, (notation) => tables.type(notation, page, scope)));

  const bodyShape = body && scope.added[body.name];
  const fields = Object.entries(bodyShape?.kind === "object" ? bodyShape.fields : {});
  const part = fields.find(([, field]) => field.kind === "file")?.[0];
  return {
    ...(body && { body }),
    ...(body && fields.every(([, field]) => field.optional) && { bodyOptional: true }),
    ...(query && { query }),
    ...(result && { result }),
    ...(part && { wire: { upload: { part, plain: true } } }),
    types: scope.added,
  };
}

/** Reads a sentence such as "Returns a list of <link> objects". */
function resultInProse(route: Section, read: (notation: string) => Shape): Shape | undefined {
  const prose = contentOf(route).paragraphs.join(" ");
  const phrase = /\bReturns (.*?)(?:\.(?: |$)|$)/s.exec(prose)?.[1] ?? "";
  if (/^an? (204|empty 204)\b/.test(phrase)) return undefined;
  const [, list, item, plural] =
    /^(an? (?:list|array) of )?(?:(?:an?|the|new|created|updated|modified|existing) )*((?:partial )?<\S+>|snowflakes)( objects)?/.exec(
      phrase,
    ) ?? [];
  if (!item) return { ...UNKNOWN };
  return read(list || plural ? `array[${item}]` : item);
}
