import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { ROOT } from "../types/compile.ts";

const descendants = (node: Nodes): Nodes[] => [
  node,
  ...("children" in node ? node.children.flatMap(descendants) : []),
];

/** The Markdown nodes of every page, by its path from the root. */
export const pages = new Map(
  [...readdirSync(ROOT), ...readdirSync(join(ROOT, "docs")).map((file) => `docs/${file}`)]
    .filter((file) => file.endsWith(".md"))
    .map((file) => [file, descendants(fromMarkdown(readFileSync(join(ROOT, file))))]),
);

/** A page's links and images within the project. */
export function linksOf(page: string) {
  return pages.get(page)!.flatMap((node) => {
    if (!("url" in node) || URL.canParse(node.url)) return [];
    const [path, anchor] = decodeURI(node.url).split("#");
    return { file: path ? posix.join(posix.dirname(page), path) : page, anchor };
  });
}
