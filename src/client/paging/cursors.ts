import { ArgumentError } from "../../errors/errors.ts";
import { SNOWFLAKE, snowflakeAt } from "../../helpers/snowflake.ts";
import { timeMs, timestampText } from "../../helpers/timestamp.ts";
import type { Paging } from "../../routing/endpoint.ts";
import { type Fields, keyReader } from "./page-walk.ts";

/** How one list's items are placed, and how a place is named in a query. */
export interface Cursors {
  /** The field that places an item. Empty where it has none. */
  keyOf(item: Fields): string;
  /** The place of an item with this key, as the digits of a whole number. */
  placeOf(key: string): string;
  /** The place of the caller's `before` or `after`. Throws for a value of another kind. */
  placeOfBound(name: string, value: unknown): string;
  /** The cursor that asks for what follows this item, and all others in its place. */
  cursorPast(item: Fields, forward: boolean): string;
  /** Several items can have one place. */
  readonly mayTie: boolean;
}

/** In seconds or milliseconds. As an id it would come before every real one. */
const UNIX_TIME = /^[1-4]\d{9}(\d{3})?$/;

/** Negative if place `a` is the lower. */
export function comparePlaces(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : Number(a !== b));
}

export function cursorsOf(route: string, paging: Paging, options: Fields): Cursors {
  const { cursor = "id", byTime } = paging;
  if (byTime?.values.includes(options[byTime.option] as string)) {
    return timesAsIds(route, keyReader(byTime.cursor));
  }
  return (cursor.endsWith("id") ? ids : timestamps)(route, keyReader(cursor));
}

function ids(route: string, idOf: (item: Fields) => string): Cursors {
  return {
    keyOf: idOf,
    placeOf: (id) => id,
    placeOfBound: (name, value) => placeOfId(route, name, value),
    cursorPast: idOf,
    mayTie: false,
  };
}

function timestamps(route: string, timeOf: (item: Fields) => string): Cursors {
  return {
    keyOf: timeOf,
    placeOf: placeOfTime,
    placeOfBound: (name, value) => placeOfTime(timestampText(name, value, route)),
    cursorPast: timeOf,
    mayTie: true,
  };
}

/** The list is in the order of a time, and its cursor is an id of that time. */
function timesAsIds(route: string, timeOf: (item: Fields) => string): Cursors {
  const timeMsOf = (item: Fields): number => Date.parse(timeOf(item));
  return {
    keyOf: timeOf,
    placeOf: (time) => snowflakeAt(Date.parse(time)),
    placeOfBound: (name, value) => placeOfId(route, name, value),
    cursorPast: (item, forward) =>
      forward ? `${BigInt(snowflakeAt(timeMsOf(item) + 1)) - 1n}` : snowflakeAt(timeMsOf(item)),
    mayTie: true,
  };
}

function placeOfId(route: string, name: string, value: unknown): string {
  const isExact = typeof value === "bigint" || Number.isSafeInteger(value);
  const id = isExact ? `${value as bigint}` : value;
  if (typeof id === "string" && SNOWFLAKE.test(id) && !UNIX_TIME.test(id)) return `${BigInt(id)}`;
  throw new ArgumentError(name, "must be an id; snowflakeAt(date) makes one of a time", route);
}

/** Discord's timestamps have microseconds, which a Date drops. */
function placeOfTime(text: string): string {
  const micros = /\.\d{3}(\d{1,3})/.exec(text)?.[1] ?? "";
  return `${timeMs("timestamp", text)}${micros.padEnd(3, "0")}`;
}
