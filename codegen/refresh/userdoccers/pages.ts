import { readdir, readFile } from "node:fs/promises";
import { basename, join, sep } from "node:path";

/** A heading or a route header, with everything up to the next one. Not parsed until it is needed. */
export interface Section {
  page: Page;
  /** File and line. */
  place: string;
  /** 1 to 6 for a heading, and `ROUTE_DEPTH` for a route header. */
  depth: number;
  /** The heading's text, or the whole `RouteHeader` element. */
  head: string;
  isRoute: boolean;
  body: string;
}

export interface Page {
  /** As links spell it, such as `/resources/guild`. */
  url: string;
  sections: Section[];
}

const ROUTE_DEPTH = 3;

// Parsing every page whole takes many seconds, so pages are first cut at these marks. A code fence
// is matched only to step over what it holds.
const MARK =
  /^ *(?<fence>`{3,}|~{3,})[^`\n]*\n[^]*?^ *\k<fence>|^(?<hashes>#{1,6}) +(?<title>.*)|^(?<route><RouteHeader\b[^]*?<\/RouteHeader>)/gm;

export async function readPages(directory: string): Promise<Page[]> {
  const files = (await readdir(directory, { recursive: true }))
    .filter((file) => file.endsWith(".mdx") && !basename(file).startsWith("_"))
    .map((file) => file.replaceAll(sep, "/"))
    .sort();
  if (files.length === 0) throw new Error(`${directory} holds no Userdoccers pages (*.mdx)`);
  return Promise.all(
    files.map(async (file) => cutPage(file, await readFile(join(directory, file)))),
  );
}

function cutPage(file: string, bytes: Uint8Array): Page {
  const text = new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
  const page: Page = { url: `/${file.replace(/\.mdx$/, "")}`, sections: [] };
  const marks = [...text.matchAll(MARK)].filter((mark) => !mark.groups?.fence);
  let line = 1;
  for (const [index, mark] of marks.entries()) {
    line += text.slice(marks[index - 1]?.index ?? 0, mark.index).split("\n").length - 1;
    const { hashes, title = "", route } = mark.groups ?? {};
    page.sections.push({
      page,
      place: `${file}:${line}`,
      depth: hashes?.length ?? ROUTE_DEPTH,
      head: route ?? title.trim(),
      isRoute: route !== undefined,
      body: text.slice(mark.index + mark[0].length, marks[index + 1]?.index),
    });
  }
  return page;
}

/** A section's text with that of its subsections, such as a route's tables. */
export function textUnder(section: Section): string {
  const later = section.page.sections.slice(section.page.sections.indexOf(section) + 1);
  const end = later.findIndex(({ depth }) => depth <= section.depth);
  return [section, ...(end < 0 ? later : later.slice(0, end))].map(({ body }) => body).join("\n");
}
