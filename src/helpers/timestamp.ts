import { ArgumentError } from "../errors/errors.ts";

/** A `Temporal.Instant` or `Temporal.ZonedDateTime`, typed so as to need no Temporal library. */
export interface TemporalInstant {
  readonly epochMilliseconds: number;
  readonly [Symbol.toStringTag]: string;
}

/** An instant: ISO 8601 text, a `Date`, a `Temporal.Instant` or a `Temporal.ZonedDateTime`. */
export type Timestamp = string | Date | TemporalInstant;

const ISO_DATE = /^\d{4}-\d\d-\d\d/;
/** As milliseconds these are times before 1973, and as seconds times after it. */
const SECONDS = { from: 1e8, to: 1e11 };
/** As milliseconds this is past the year 5000. */
const LEAST_MICROSECONDS = 1e14;

/** By its tag, since a runtime may have no Temporal, and a test's mock replaces `Date`. */
function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** Whether it is a `Date` or any Temporal value, even one that is no instant. */
export function isTime(value: unknown): boolean {
  return typeof value === "object" && /^(Date$|Temporal\.)/.test(classOf(value));
}

/** A `Timestamp` as Discord takes it. Text stays as it is. `name` and `route` are for the error. */
export function timestampText(name: string, value: unknown, route?: string): string {
  const kind = classOf(value);
  switch (kind) {
    case "Temporal.ZonedDateTime":
      return timestampText(name, (value as Temporal.ZonedDateTime).toInstant());
    case "Temporal.Instant":
      // Discord keeps microseconds.
      return (value as Temporal.Instant).toString({ smallestUnit: "microsecond" });
    case "Date":
      if (!Number.isNaN(Number(value))) return (value as Date).toISOString();
      throw new ArgumentError(name, "is an invalid date", route);
  }
  if (typeof value === "string" && ISO_DATE.test(value) && !Number.isNaN(Date.parse(value))) {
    return value;
  }
  const problem = kind.startsWith("Temporal.PlainDate")
    ? `is a ${kind}, which has no time zone: give it one with toZonedDateTime(zone)`
    : isTime(value)
      ? `is a ${kind}, which is not an instant`
      : "must be a Date or an ISO 8601 timestamp, or a Temporal.Instant or ZonedDateTime";
  throw new ArgumentError(name, problem, route);
}

/** Milliseconds since 1970, from a `Timestamp` or from such a number. */
export function timeMs(name: string, value: unknown): number {
  if (typeof value !== "number" && typeof value !== "bigint") {
    const text = timestampText(name, value).replace(/(?<=^.{10})[ t]/, "T");
    // Discord reads a time with no zone as UTC.
    return Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
  }
  const ms = Math.floor(Number(value));
  if (!Number.isFinite(ms)) throw new ArgumentError(name, "must be a valid date");
  if (ms >= SECONDS.from && ms < SECONDS.to) {
    throw new ArgumentError(name, "is in seconds, and must be in milliseconds");
  }
  if (ms >= LEAST_MICROSECONDS) {
    throw new ArgumentError(name, "is in microseconds or nanoseconds, and must be in milliseconds");
  }
  return ms;
}
