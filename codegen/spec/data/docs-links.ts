import * as v from "valibot";
import { readEdited } from "../../../src/route-index/annotations.ts";
import { operationKey, type Signature } from "../../../src/route-index/schemas.ts";
import { DocsUrl } from "../../../src/route-index/shape-schema.ts";
import { signaturesOf } from "../../../src/route-index/shapes.ts";
import type { UnofficialSource } from "../model/unofficial-source.ts";
import type { Draft } from "../operations/operations.ts";

export const DOCS_LINKS_VERSION = 1;

/** `routes/docs-links.json`: each route heading of Discord's docs, as `refresh --docs` found it. */
const DocsLinksSchema = v.strictObject({
  version: v.literal(DOCS_LINKS_VERSION),
  routes: v.record(v.string(), DocsUrl),
});

/** A URL for each `METHOD /path`, with its parameters as the docs name them. */
export type DocsLinks = Record<string, string>;

export function readDocsLinks(file: string): DocsLinks {
  return readEdited(file, DocsLinksSchema).routes;
}

/** Links each function to the page that its annotation names, or Discord's, or Userdoccers'. */
export function linkDocs(drafts: Draft[], links: DocsLinks, unofficial: UnofficialSource): void {
  const headings = new Map<string, [label: string, url: string][]>();
  for (const [label, url] of Object.entries(links)) {
    const [method = "", path = ""] = label.split(" ");
    const key = operationKey({ method, path });
    headings.getOrInsert(key, []).push([label, url]);
  }
  for (const { route, operation } of drafts) {
    const candidates = headings.get(operationKey(route)) ?? [];
    const annotations = [route.annotation, ...(route.annotation.aliases ?? [])];
    for (const [position, signature] of signaturesOf(operation).entries()) {
      const [, url] =
        candidates.find(([label]) => namesParams(label, signature)) ?? candidates[0] ?? [];
      const docs = annotations[position]?.docs ?? url ?? unofficial.docsOf(route);
      if (docs) signature.docs = docs;
    }
  }
}

/** A webhook and an interaction's follow-up share their paths, and differ in these names. */
function namesParams(label: string, { params }: Signature): boolean {
  return params.every(({ name }) => label.includes(`{${name}}`));
}
