import type { Paging } from "../routing/endpoint.ts";
import { ArgumentError } from "../errors/errors.ts";
import { numberOption } from "./options.ts";
import { SNOWFLAKE } from "../helpers/snowflake.ts";

type Query = Record<string, unknown>;
type FetchPage = (query: Query) => Promise<unknown>;

interface Page {
  readonly items: unknown[];
  /** Whether more follow, or how many exist, where the answer says. */
  readonly more: unknown;
}

/** Yields each item of a list once. A page is fetched only when its first item is wanted. */
export async function* walkPages<Item>(
  route: string,
  paging: Paging,
  options: Query,
  fetchPage: FetchPage,
): AsyncGenerator<Item> {
  let left = Math.floor(numberOption("limit", options.limit, 0, Infinity));
  if (options.around != null) throw new ArgumentError("around", "cannot be paged", route);
  const walk =
    paging.by[0] === "offset" ? byOffset(route, paging, options) : byCursor(paging, options);
  while (left > 0 && walk.query) {
    // The lists of archived threads refuse a limit of 1.
    const limit = Math.min(Math.max(left, 2), paging.size);
    const answer = (await fetchPage({ ...options, ...walk.query, limit })) as Query | undefined;
    const list = (paging.items ? answer?.[paging.items] : answer) as unknown[] | undefined;
    // Search wraps each message in an array of its own.
    const items = (list ?? []).flat().filter((item) => item != null);
    const fresh = walk.read({ items, more: paging.more && answer?.[paging.more] }, limit, left);
    for (const item of fresh) {
      if (left-- <= 0) return;
      yield item as Item;
    }
  }
}

/** One way through a list. `query` asks for the next page, and is undefined after the last. */
interface PageWalk {
  query: Query | undefined;
  /** The page's new items, in the order to yield them. */
  read(page: Page, limit: number, left: number): unknown[];
}

function byCursor(paging: Paging, options: Query): PageWalk {
  const { after, before } = options as Record<string, string | undefined>;
  const forward = after != null || (before == null && paging.by[0] === "after");
  const sign = forward ? 1 : -1;
  const cursorOf = reader(paging);
  // With no cursor, a list that runs both ways might start at its newest end.
  const start = forward ? (after ?? (paging.by.length > 1 ? "0" : undefined)) : before;
  // Discord takes one bound at a time, so the far one is applied here.
  const end = forward && before != null ? String(before) : undefined;
  const queryAt = (cursor: unknown): Query =>
    forward ? { after: cursor, before: null } : { before: cursor };
  // Thread members come unpaged, whatever the cursor, unless `with_member` is set.
  let last = SNOWFLAKE.test(String(start)) ? String(start) : undefined;
  const walk: PageWalk = {
    query: queryAt(start),
    read({ items, more }, limit, left) {
      const rows = items
        .map((item) => ({ item, cursor: cursorOf(item) }))
        .filter(({ cursor }) => last === undefined || sign * compare(cursor, last) > 0)
        .sort((a, b) => sign * compare(a.cursor, b.cursor));
      let kept = end === undefined ? rows : rows.filter(({ cursor }) => compare(cursor, end) < 0);
      const goesOn =
        (typeof more === "boolean" ? more : items.length >= limit) && kept.length === rows.length;
      const edge = kept.at(-1)?.cursor ?? "";
      if (goesOn && kept.length < left && !SNOWFLAKE.test(edge) && kept[0]?.cursor !== edge) {
        // Timestamps can tie across a page's edge, so the last instant waits for the next page.
        kept = kept.filter(({ cursor }) => cursor !== edge);
      }
      last = kept.at(-1)?.cursor;
      walk.query = goesOn && last !== undefined ? queryAt(last) : undefined;
      return kept.map(({ item }) => item);
    },
  };
  return walk;
}

function byOffset(route: string, paging: Paging, options: Query): PageWalk {
  const cursorOf = reader(paging);
  // Results shift under an offset when new ones arrive.
  const seen = new Set<string>();
  let offset = numberOption("offset", options.offset, 0, 0);
  let goesOn = true;
  return {
    get query() {
      if (goesOn && offset > (paging.maxOffset ?? Infinity)) {
        const problem = `cannot pass ${paging.maxOffset}, and more results remain: narrow the search`;
        throw new ArgumentError("offset", problem, route);
      }
      return goesOn ? { offset } : undefined;
    },
    read({ items, more }, limit) {
      // A short page is not the end: results that the bot cannot see still count.
      offset += limit;
      goesOn = typeof more === "number" ? offset < more : !!(more ?? items.length);
      return items.filter((item) => seen.size < seen.add(cursorOf(item)).size);
    },
  };
}

function reader({ cursor = "id" }: Paging): (item: unknown) => string {
  const path = cursor.split(".");
  return (item) => String(path.reduce((value, key) => (value as Query | undefined)?.[key], item));
}

/** Orders ids, which differ in length, and ISO timestamps, which sort as text. */
function compare(a: string, b: string): number {
  if (a.length !== b.length && SNOWFLAKE.test(a)) return a.length - b.length;
  return a < b ? -1 : a > b ? 1 : 0;
}
