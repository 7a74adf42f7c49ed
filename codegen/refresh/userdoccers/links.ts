import GithubSlugger from "github-slugger";
import { contentOf } from "./content.ts";
import type { Page, Section } from "./pages.ts";

export class Links {
  readonly #pages: Map<string, Page>;
  readonly #anchors = new Map<Page, Map<string, Section>>();

  constructor(pages: Page[]) {
    this.#pages = new Map(pages.map((page) => [page.url, page]));
  }

  /** The section that an address names. `from` is the page that a bare `#anchor` is on. */
  follow(address: string, from?: Page): Section | undefined {
    const [url, anchor = ""] = address.split("#");
    const page = url ? this.#pages.get(url) : from;
    return page && this.#anchorsOf(page).get(anchor);
  }

  #anchorsOf(page: Page): Map<string, Section> {
    let anchors = this.#anchors.get(page);
    if (!anchors) {
      const slugger = new GithubSlugger();
      const headings = page.sections.filter((section) => !section.isRoute);
      anchors = new Map(headings.map((section) => [slugger.slug(section.head), section]));
      this.#anchors.set(page, anchors);
    }
    return anchors;
  }
}

export function subsections(section: Section): Section[] {
  const { sections } = section.page;
  const following = sections.slice(sections.indexOf(section) + 1);
  const end = following.findIndex((next) => next.depth <= section.depth);
  return end === -1 ? following : following.slice(0, end);
}

/** "Guild", for both "Guild Object" and "Guild Structure". */
export function subjectOf(section: Section): string {
  return section.head.replace(/ (Object|Structure)$/, "");
}

/** A link usually names "Guild Object", and the table is under its "Guild Structure". */
export function tableUnder(section: Section): Section | undefined {
  return [section, ...subsections(section)].find((each) => contentOf(each).rows.length > 0);
}
