import { ArgumentError } from "../../errors/errors.ts";
import type { Paging } from "../../routing/endpoint.ts";
import { comparePlaces, cursorsOf } from "./cursors.ts";
import { type Fields, incomplete, type Page, type PageWalk } from "./page-walk.ts";

/** The least that every list takes. */
const SMALLEST_PAGE = 2;

/**
 * Walks a list by `before` or `after`. Discord filters some pages after it has cut them, so a short
 * page is not the end: only an empty one is, or one that says so.
 */
export function cursorWalk(route: string, paging: Paging, options: Fields): PageWalk {
  const { after, before } = options;
  const forward = after != null || (before == null && paging.by[0] === "after");
  const direction = forward ? "after" : "before";
  if (!paging.by.includes(direction)) {
    throw new ArgumentError(direction, `is not taken by this list: use ${paging.by[0]}`, route);
  }
  const cursors = cursorsOf(route, paging, options);
  const placeOf = (item: Fields): string => cursors.placeOf(cursors.keyOf(item));
  const boundOf = (name: string): string | undefined =>
    options[name] == null ? undefined : cursors.placeOfBound(name, options[name]);
  const compare = forward ? comparePlaces : (a: string, b: string) => comparePlaces(b, a);
  // Discord takes one bound at a time, so the far one is applied here.
  const end = forward ? boundOf("before") : undefined;
  const queryAt = (cursor: unknown): Fields =>
    forward ? { after: cursor, before: null } : { before: cursor };

  let last = boundOf(direction);
  // With no cursor, a list that runs both ways might start at its newest end.
  let query: Fields | undefined = queryAt(
    options[direction] ?? (forward && paging.by.length > 1 ? "0" : undefined),
  );
  /** Why the walk cannot go on. It is thrown only if the caller wants more. */
  let failure: string | undefined;
  let count = 0;
  let total = after == null && before == null && paging.total ? Infinity : 0;

  /** Whether each item has a place past the one before, as on nearly every page. */
  function followsInOrder(items: Fields[]): boolean {
    let previous = last;
    for (const item of items) {
      const key = cursors.keyOf(item);
      const place = key && cursors.placeOf(key);
      if (!place || (previous !== undefined && compare(previous, place) >= 0)) return false;
      previous = place;
    }
    return true;
  }

  /** No item of this page is past the cursor. */
  function stopAt({ items }: Page, limit: number, hasMore: unknown): void {
    const isFull = items.length === limit;
    // Thread members come all at once, whatever is asked. A smaller limit tells that from a fault.
    if (isFull && !hasMore && limit > SMALLEST_PAGE) {
      query = { ...query, limit: SMALLEST_PAGE };
      return;
    }
    query = undefined;
    if (hasMore) failure = "Discord says that more follow, but sent nothing new";
    else if (isFull) failure = `the same page came again, whatever ${direction} was`;
  }

  return {
    next() {
      if (!query && count < total) failure ??= `Discord counts ${total} items, but sent ${count}`;
      if (failure) throw incomplete(route, failure);
      return query;
    },
    read(page, limit, left) {
      const { answer, items } = page;
      const hasMore = paging.more && answer[paging.more];
      if (paging.total) total = Math.min(total, Number(answer[paging.total] ?? 0));
      const isInOrder = followsInOrder(items);
      if (!isInOrder && !items.every((item) => cursors.keyOf(item))) {
        query = undefined;
        count += items.length;
        const isLast = hasMore === false || count === (paging.total && answer[paging.total]);
        if (!isLast || end) failure = "an item lacks the field that the list is paged by";
        return end ? [] : items;
      }
      const fresh = isInOrder
        ? items
        : items
            .filter((item) => last === undefined || compare(last, placeOf(item)) < 0)
            .sort((a, b) => compare(placeOf(a), placeOf(b)));
      if (fresh.length === 0) {
        stopAt(page, limit, hasMore);
        return [];
      }

      let kept =
        end === undefined ? fresh : fresh.filter((item) => compare(placeOf(item), end) < 0);
      const goesOn = hasMore !== false && kept.length === fresh.length;
      if (goesOn && cursors.mayTie && kept.length < left) {
        // The last instant may go on past the page's edge, so it waits for the next page.
        const edge = placeOf(kept.at(-1)!);
        if (placeOf(kept[0]!) !== edge) kept = kept.filter((item) => placeOf(item) !== edge);
        else if (items.length >= limit) failure = "more items share one time than fit on a page";
      }
      const lastItem = kept.at(-1);
      last = lastItem && placeOf(lastItem);
      query = goesOn ? queryAt(cursors.cursorPast(lastItem!, forward)) : undefined;
      count += kept.length;
      return kept;
    },
  };
}
