import type { Endpoint } from "./endpoint.ts";
import { ArgumentError } from "./errors.ts";
import { type Plan, planOf } from "./plan.ts";

/** An endpoint with its path parameters checked and filled in. */
export interface Target {
  readonly plan: Plan;
  /** Encoded for the path. */
  readonly values: readonly string[];
  readonly path: string;
}

export const SNOWFLAKE = /^\d{1,20}$/;
const CUSTOM_EMOJI = /^<?(?:a?:)?([^:<>]+:\d+)>?$/;

/** Throws an ArgumentError on a value that could re-aim the call or has lost digits. */
export function targetOf(endpoint: Endpoint, params: readonly unknown[]): Target {
  const plan = planOf(endpoint);
  const values = plan.names.map((name, at) => encodeParam(plan, name, at, params[at]));
  return { plan, values, path: fillPath(plan, values, values.length) + plan.literals.at(-1) };
}

/** The path up to and including its first `count` parameters. */
export function fillPath(plan: Plan, values: readonly string[], count: number): string {
  let path = "";
  for (let at = 0; at < count; at++) path += (plan.literals[at] as string) + values[at];
  return path;
}

function encodeParam(plan: Plan, name: string, at: number, value: unknown): string {
  const kind = plan.kinds[at];
  if (typeof value === "bigint" || Number.isSafeInteger(value)) value = String(value);
  let problem = "must be a string";
  if (typeof value === "number") problem += ": a number cannot hold all of an id's digits";
  else if (typeof value !== "string") problem += `, not ${value === null ? "null" : typeof value}`;
  else if (kind === "snowflake") {
    if (SNOWFLAKE.test(value)) return value;
    problem = "must be an id: 1 to 20 digits";
  } else if (kind === "emoji" && /^:\w+:$/.test(value)) {
    problem = "must be the emoji itself or name:id, not a :shortcode:";
  } else {
    let text = kind === "text" ? value : value.trim();
    if (kind === "emoji") text = decodeText(text).replace(CUSTOM_EMOJI, "$1");
    // Servers may decode %2F before they route, so only a file's name may hold a slash.
    const segments = name.endsWith("filename") ? text.split("/") : [text];
    if (segments.every(isSafeSegment)) return encodeText(text);
    problem = 'must not be empty, "." or "..", or hold a slash';
  }
  throw new ArgumentError(name, problem, plan.key);
}

export function isSafeSegment(text: string): boolean {
  return !/^\.{0,2}$|[/\\]/.test(text);
}

/** Half of a surrogate pair, as slicing a string can leave, has no UTF-8 form. */
export function encodeText(text: string): string {
  return encodeURIComponent(text.replace(/\p{Cs}/gu, "\uFFFD"));
}

/** Text that is not valid percent-encoding is taken as it is. */
export function decodeText(text: string): string {
  try {
    return text.includes("%") ? decodeURIComponent(text) : text;
  } catch {
    return text;
  }
}
