import { ArgumentError } from "../../errors/errors.ts";
import { compile } from "../../routing/compile.ts";
import type { Endpoint, Paging } from "../../routing/endpoint.ts";
import { type ResolvedPath, resolvePath } from "../../routing/path.ts";
import { numberOption } from "../calls/options.ts";
import { addParams } from "../calls/params.ts";
import { cursorWalk } from "./cursor-walk.ts";
import { offsetWalk } from "./offset-walk.ts";
import { type Fields, incomplete, type Page } from "./page-walk.ts";

const PAGING_OPTIONS = ["before", "after", "around", "offset", "limit"];

/**
 * Yields each item of a list once, or rejects: it never passes off part of a list as the whole.
 * A page is fetched only when its first item is wanted.
 */
export async function* walkPages<Item>(
  endpoint: Endpoint,
  params: readonly unknown[],
  options: Fields,
  fetchPage: (target: ResolvedPath, query: Fields) => Promise<unknown>,
): AsyncGenerator<Item[]> {
  const {
    key: route,
    wire: { paging },
  } = compile(endpoint);
  if (!paging) throw new ArgumentError("endpoint", "is not paged", route);
  const target = resolvePath(endpoint, params);
  try {
    checkOptions(route, options);
    let left = Math.floor(numberOption("limit", options.limit, 0, Infinity));
    const walk = (paging.by[0] === "offset" ? offsetWalk : cursorWalk)(route, paging, options);
    for (let query; left > 0 && (query = walk.next());) {
      // The lists of archived threads refuse a limit of 1.
      const limit = Number(query.limit ?? Math.min(Math.max(left, 2), paging.size));
      const page = pageOf(route, paging, await fetchPage(target, { ...options, ...query, limit }));
      const items = withLookups(paging, page, walk.read(page, limit, left)).slice(0, left);
      left -= items.length;
      yield items as Item[];
    }
  } catch (error) {
    throw addParams(error, target);
  }
}

/** What is no object stays as it is, for the walk to refuse. */
export function copyOptions(options: unknown): Fields {
  return (options == null || typeof options === "object" ? { ...options } : options) as Fields;
}

function checkOptions(route: string, options: Fields): void {
  // A count or an id in their place must not be taken for "everything".
  if (typeof options !== "object") throw new ArgumentError("options", "must be an object", route);
  const { around, searchParams } = options;
  if (around != null) throw new ArgumentError("around", "cannot be paged", route);
  const extras: Fields =
    searchParams instanceof URLSearchParams
      ? Object.fromEntries(searchParams)
      : Object(searchParams);
  // It would be sent beside the walk's own, and Discord would obey one of the two.
  const name = PAGING_OPTIONS.find((option) => extras[option] != null);
  if (name) throw new ArgumentError(name, "goes in the options, not in searchParams", route);
}

function pageOf(route: string, paging: Paging, given: unknown): Page {
  const answer = Object(given) as Fields;
  const list = (paging.items && !Array.isArray(given) ? answer[paging.items] : given) ?? [];
  if (!Array.isArray(list)) throw incomplete(route, "an answer held no list");
  // Search wraps each message in an array of its own.
  const items = list.some(Array.isArray) ? list.flat() : list;
  return { answer, items: items.filter((item) => item != null) };
}

/** An audit log entry names its users by id, and the page lists them beside the entries. */
function withLookups({ lookups = {} }: Paging, { answer }: Page, items: Fields[]): Fields[] {
  for (const [field, { list, by }] of Object.entries(lookups)) {
    const byId = new Map((answer[list] as Fields[] | undefined)?.map((one) => [one.id, one]));
    for (const item of items) if (byId.has(item[by])) item[field] = byId.get(item[by]);
  }
  return items;
}
