import { IncompleteListError } from "../../errors/errors.ts";

export type Fields = Record<string, unknown>;

export interface Page {
  readonly answer: Fields;
  readonly items: Fields[];
}

/** One way through a list. */
export interface PageWalk {
  /** The query for the next page, or undefined after the last. Throws if the rest cannot be had. */
  next(): Fields | undefined;
  /** The page's new items, in the order to yield them. `left` more are wanted. */
  read(page: Page, limit: number, left: number): Fields[];
}

export function incomplete(route: string, why: string): Error {
  return new IncompleteListError(route, `the rest of the list cannot be read, as ${why}`);
}

/** Reads the field at a dotted path, which tells an item from the others. Empty for none. */
export function keyReader(path = "id"): (item: Fields) => string {
  const names = path.split(".");
  return (item) => {
    let key: unknown = item;
    for (const name of names) key = (key as Fields | undefined)?.[name];
    return `${(key as string | undefined) ?? ""}`;
  };
}
