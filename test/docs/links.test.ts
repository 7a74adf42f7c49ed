import { existsSync } from "node:fs";
import { join } from "node:path";
import Slugger from "github-slugger";
import { toString } from "mdast-util-to-string";
import { expect, test } from "vitest";
import { ROOT } from "../types/compile.ts";
import { linksOf, pages } from "./pages.ts";

function anchorsOf(page: string) {
  const slugger = new Slugger();
  const headings = pages.get(page)?.filter((node) => node.type === "heading") ?? [];
  return headings.map((heading) => slugger.slug(toString(heading)));
}

test.each([...pages.keys()])("the links of %s lead to a file and a heading", (page) => {
  const broken = linksOf(page).filter(
    ({ file, anchor }) =>
      !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test("the README links to every page of the manual", () => {
  const linked = new Set(linksOf("README.md").map(({ file }) => file));
  const manual = [...pages.keys()].filter((page) => page.startsWith("docs/"));
  expect(manual.filter((page) => !linked.has(page))).toEqual([]);
});
