import { ArgumentError } from "../../errors/errors.ts";
import type { Paging } from "../../routing/endpoint.ts";
import { numberOption } from "../calls/options.ts";
import { type Fields, keyReader, type PageWalk } from "./page-walk.ts";

/** Walks a search. Its results move under the offset: down as new ones come, and up as any go. */
export function offsetWalk(route: string, paging: Paging, options: Fields): PageWalk {
  const keyOf = keyReader(paging.cursor);
  const seen = new Set<unknown>();
  const start = numberOption("offset", options.offset, 0, 0);
  let offset = start;
  let goesOn = true;
  let lastTotal = NaN;
  /** The total and the count of results at the last step back. */
  let steppedBack = { total: Infinity, seen: 0 };

  /** By how many places the results may have moved up since the last page. */
  function shiftOf(total: number): number {
    const shift = lastTotal - total;
    lastTotal = total;
    // Totals are rough, so one that only wavers must not hold the walk in place.
    if (!(shift > 0) || (total >= steppedBack.total && seen.size === steppedBack.seen)) return 0;
    steppedBack = { total, seen: seen.size };
    return Math.min(shift, offset - start);
  }

  return {
    next() {
      if (goesOn && offset > (paging.maxOffset ?? Infinity)) {
        const problem = `cannot pass ${paging.maxOffset}, and more results remain: narrow the search`;
        throw new ArgumentError("offset", problem, route);
      }
      return goesOn ? { offset } : undefined;
    },
    read({ answer, items }, limit) {
      const shift = shiftOf(Number(paging.total && answer[paging.total]));
      if (shift) {
        offset -= shift;
        return [];
      }
      // A short page is not the end: results that the bot cannot see still count.
      offset += limit;
      const more = paging.more && answer[paging.more];
      goesOn = typeof more === "number" ? offset < more : !!(more ?? items.length);
      return items.filter((item) => seen.size < seen.add(keyOf(item) || item).size);
    },
  };
}
