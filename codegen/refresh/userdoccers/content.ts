import type { Nodes, Table as MdastTable } from "mdast";
import { parseMdx } from "./mdx.ts";
import type { Section } from "./pages.ts";

/** A table's row, by lower-cased column title. Cells are in the form that `flatten` gives. */
export type Row = Record<string, string>;

/** What a section holds, outside its alerts. */
export interface Content {
  paragraphs: string[];
  /** The first table's rows, without those struck out as removed. */
  rows: Row[];
  jsonBlocks: string[];
}

/** A link in flattened text. Its first group is the address. */
export const LINK = /<(\S*?)>/g;

const contents = new WeakMap<Section, Content>();

export function contentOf(section: Section): Content {
  let content = contents.get(section);
  if (!content) {
    // Tables are padded to line up, and the parser pays for every space.
    const blocks = parseMdx(section.body.replaceAll(/ {2,}\|/g, " |"), section.place).children;
    const table = blocks.find((block) => block.type === "table");
    content = {
      paragraphs: blocks.filter((block) => block.type === "paragraph").map(flatten),
      rows: table ? readRows(table) : [],
      jsonBlocks: blocks.flatMap((block) =>
        block.type === "code" && block.lang === "json" ? [block.value] : [],
      ),
    };
    contents.set(section, content);
  }
  return content;
}

function readRows(table: MdastTable): Row[] {
  const [titles = [], ...rows] = table.children.map((row) =>
    row.children.map((cell) => flatten(cell).trim()),
  );
  return rows
    .filter((cells) => !cells[0]?.startsWith("~~"))
    .map((cells) =>
      Object.fromEntries(titles.map((title, column) => [title.toLowerCase(), cells[column] ?? ""])),
    );
}

/** Plain text, with each link replaced by `<its address>`. */
function flatten(node: Nodes): string {
  if (node.type === "link") return `<${node.url}>`;
  if ("value" in node) return node.value;
  return "children" in node ? node.children.map(flatten).join("") : "";
}

/** A name without the footnote marks and remarks that follow it. */
export function bare(cell: string): string {
  return cell.replaceAll(/\^\d+\^|\(\w+\)/g, "").trim();
}
