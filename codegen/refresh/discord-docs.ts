import { readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { InputError } from "../../src/route-index/input-error.ts";
import { readText } from "../../src/route-index/json-file.ts";
import { operationKey } from "../../src/route-index/schemas.ts";
import { snakeCase } from "../../src/route-index/words.ts";
import { DOCS_LINKS_VERSION, type DocsLinks } from "../spec/data/docs-links.ts";
import type { RouteTexts } from "./named-permissions.ts";

const SITE = "https://docs.discord.com/developers";

/** A heading, the first route under it before any other heading, and the route's text. */
const ROUTE =
  /^#{2,4} +(?<title>.+)\n(?:(?!#).*\n)*?<Route method="(?<method>\w+)">(?<path>.+)<\/Route>(?<text>.*(?:\n(?!#{1,4} ).*)*)/gm;

/** Each route's link and text, from the `developers` folder of discord-api-docs. */
export function readDiscordDocs(directory: string): { links: DocsLinks; texts: RouteTexts } {
  const files = readdirSync(directory, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".mdx") && file !== "change-log.mdx")
    .sort();
  const links: DocsLinks = {};
  const texts = new Map<string, string>();
  for (const file of files) {
    const page = file.replaceAll(sep, "/").replace(/\.mdx$/, "");
    const whole = readText(join(directory, file)).replaceAll("\r\n", "\n");
    for (const { groups } of whole.matchAll(ROUTE)) {
      const { title = "", method = "", path = "", text = "" } = groups ?? {};
      links[`${method} ${plainPath(path)}`] ??= `${SITE}/${page}#${anchorOf(title)}`;
      const key = operationKey({ method, path: plainPath(path) });
      texts.set(key, `${texts.get(key) ?? ""}\n${text}`);
    }
  }
  if (Object.keys(links).length === 0) {
    throw new InputError(
      `${directory} holds no routes. Pass the "developers" folder of Discord's docs.`,
    );
  }
  return { links, texts };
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
