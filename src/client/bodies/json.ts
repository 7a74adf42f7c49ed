import { ArgumentError } from "../../errors/errors.ts";
import { isTime, timestampText } from "../../helpers/timestamp.ts";

/**
 * How JSON spells `NaN` or an invalid date, a `Set`, a huge number, and a Temporal value that does
 * not read like a `Date`. Text can look the same.
 */
const MAY_BE_ALTERED =
  /(?:^|[:,[])(?:null|\{\}|-?\d{16}|-?[\d.]{1,20}e\+|"(?:\d\d(?:\d\d-(?!.{18}Z")|[:-])|-?P[\dT]))/;
/** Past this a number has lost digits. Discord allows the bound itself in a command's options. */
const LARGEST_EXACT = 2 ** 53;

/** Builders say what they hold through `toJSON`. */
export function plainOf(given: unknown): unknown {
  return (given as { toJSON?(): unknown } | undefined)?.toJSON?.() ?? given;
}

/** Refuses a value that would reach Discord as another. `name` is the value's place in the body. */
export function toJson(route: string, value: unknown, name = ""): string {
  let json: string | undefined;
  try {
    json = JSON.stringify(value);
  } catch {
    // It may only hold a bigint.
  }
  // A replacer makes a body several times slower, so only one that may need it gets it.
  if (json === undefined || MAY_BE_ALTERED.test(json)) json = toCheckedJson(route, value, name);
  return repairSurrogates(json);
}

/** Half of a surrogate pair, as slicing a string can leave, makes Discord answer 500. */
export function repairSurrogates(json: string): string {
  if (!json.includes("\\ud")) return json;
  // `JSON.stringify` escapes only lone halves. Escaped backslashes are matched to step over them.
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) => (escape[1] === "u" ? "\uFFFD" : escape));
}

function toCheckedJson(route: string, value: unknown, name: string): string {
  const paths = new Map<unknown, string>();
  function check(this: Record<string, unknown>, key: string, item: unknown): unknown {
    const parent = paths.get(this) ?? name;
    const path = Array.isArray(this) ? `${parent}[${key}]` : parent ? `${parent}.${key}` : key;
    if (isTime(this[key])) return timestampText(key ? path : name, this[key], route);
    const problem = problemWith(item);
    if (problem) throw new ArgumentError(key ? path : name, problem, route);
    if (typeof item === "object") paths.set(item, key ? path : name);
    return typeof item === "bigint" ? `${item}` : item;
  }
  try {
    return JSON.stringify(value, check);
  } catch (cause) {
    if (cause instanceof ArgumentError) throw cause;
    throw new ArgumentError("body", `cannot be sent as JSON (${String(cause)})`, route);
  }
}

/** JSON has null for `NaN`, and to Discord null means "clear this field". */
function problemWith(item: unknown): string | undefined {
  // A Set, Map, Promise or Blob has a tag, and keeps what it holds where JSON does not look.
  const tag = (item as { [Symbol.toStringTag]?: string } | null | undefined)?.[Symbol.toStringTag];
  if (tag && typeof item === "object" && Object.keys(item!).length === 0) {
    return `is a ${tag}, which would be sent as {}`;
  }
  if (typeof item !== "number" || Math.abs(item) <= LARGEST_EXACT) return undefined;
  return Number.isFinite(item)
    ? "is too large for a number to hold exactly: pass it as a string"
    : "is not a finite number";
}
