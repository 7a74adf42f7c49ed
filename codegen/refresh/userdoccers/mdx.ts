import type { Root } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmTableFromMarkdown } from "mdast-util-gfm-table";
import { mdxJsxFromMarkdown } from "mdast-util-mdx-jsx";
import { gfmTable } from "micromark-extension-gfm-table";
import { mdxJsx } from "micromark-extension-mdx-jsx";

const OPTIONS = {
  // MDX has no indented code, autolinks or raw HTML.
  extensions: [
    mdxJsx(),
    gfmTable(),
    { disable: { null: ["autolink", "codeIndented", "htmlFlow", "htmlText"] } },
  ],
  mdastExtensions: [mdxJsxFromMarkdown(), gfmTableFromMarkdown()],
};

/** Parses a piece of a page. `place` names it in the error. */
export function parseMdx(source: string, place: string): Root {
  try {
    return fromMarkdown(source, OPTIONS);
  } catch (cause) {
    throw new Error(`Userdoccers ${place} is not valid MDX: ${String(cause)}`, { cause });
  }
}
