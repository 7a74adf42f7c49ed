import { readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { InputError } from "../../src/route-index/input-error.ts";
import { readText } from "../../src/route-index/json-file.ts";
import { snakeCase } from "../../src/route-index/words.ts";
import { DOCS_LINKS_VERSION, type DocsLinks } from "../spec/docs-links.ts";

const SITE = "https://docs.discord.com/developers";

/** A heading, and the first route under it before any other heading. */
const ROUTE =
  /^#{2,4} +(?<title>.+)\n(?:(?!#).*\n)*?<Route method="(?<method>\w+)">(?<path>.+)<\/Route>/gm;

/** The link to each route's heading, from the `developers` folder of discord-api-docs. */
export function findDocsLinks(directory: string): DocsLinks {
  const files = readdirSync(directory, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".mdx") && file !== "change-log.mdx")
    .sort();
  const links: DocsLinks = {};
  for (const file of files) {
    const page = file.replaceAll(sep, "/").replace(/\.mdx$/, "");
    const text = readText(join(directory, file)).replaceAll("\r\n", "\n");
    for (const { groups } of text.matchAll(ROUTE)) {
      const { title = "", method = "", path = "" } = groups ?? {};
      links[`${method} ${plainPath(path)}`] ??= `${SITE}/${page}#${anchorOf(title)}`;
    }
  }
  if (Object.keys(links).length === 0) {
    throw new InputError(
      `${directory} holds no routes. Pass the "developers" folder of Discord's docs.`,
    );
  }
  return links;
}

export function docsLinksText(routes: DocsLinks): string {
  return `${JSON.stringify({ version: DOCS_LINKS_VERSION, routes }, null, 2)}\n`;
}

/** The docs write a parameter as `\{guild.id\}`, most often inside a link. */
function plainPath(markdown: string): string {
  return markdown
    .replaceAll(/\[(.*?)\]\(.*?\)/g, "$1")
    .replaceAll("\\", "")
    .replaceAll(/(?<=\{)[^}]+/g, snakeCase)
    .trim();
}

function anchorOf(title: string): string {
  return title
    .trim()
    .toLowerCase()
    .replaceAll(/[^\w /-]/g, "")
    .replaceAll(" ", "-");
}
