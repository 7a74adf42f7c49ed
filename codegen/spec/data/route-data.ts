import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { readAnnotations, type Annotations } from "../../../src/route-index/annotations.ts";
import { readCorrections, type Correction } from "../../../src/route-index/corrections.ts";
import { readDescriptions, type Descriptions } from "./descriptions.ts";
import { readDocsLinks, type DocsLinks } from "./docs-links.ts";
import { readInteractionPayloads, type InteractionPayloads } from "./interactions.ts";
import { readOrder, type OrderRules } from "./order.ts";
import { readPermissions, type PermissionEntries } from "./permissions.ts";

/** The files in `routes/` that say what no source does. */
export interface RouteData {
  annotations: Annotations;
  corrections: Correction[];
  descriptions: Descriptions;
  docsLinks: DocsLinks;
  order: OrderRules;
  payloads: InteractionPayloads;
  permissions: PermissionEntries;
}

/** The package's own `routes/`, in a checkout or installed. */
export const ROUTES = dirname(createRequire(import.meta.url).resolve("routecord/index.json"));

/** Each file comes from beside the annotations, or else from the package. */
export function readRouteData(annotationsFile = join(ROUTES, "annotations.json")): RouteData {
  const beside = (name: string): string => dataFile(name, annotationsFile);
  return {
    annotations: readAnnotations(annotationsFile),
    corrections: readCorrections(beside("corrections.json")),
    descriptions: readDescriptions(beside("descriptions.json")),
    docsLinks: readDocsLinks(beside("docs-links.json")),
    order: readOrder(beside("order.json")),
    payloads: readInteractionPayloads(beside("interactions.json")),
    permissions: readPermissions(beside("permissions.json")),
  };
}

export function dataFile(name: string, annotationsFile: string | undefined): string {
  const file = annotationsFile && join(dirname(annotationsFile), name);
  return file && existsSync(file) ? file : join(ROUTES, name);
}
