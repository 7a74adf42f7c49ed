import { ArgumentError } from "../errors/errors.ts";
import { SNOWFLAKE } from "../helpers/snowflake.ts";
import { decodeText, encodeText, isSafeSegment } from "../helpers/url-text.ts";
import { type CompiledEndpoint, compile } from "./compile.ts";
import type { Endpoint } from "./endpoint.ts";

/** An endpoint with its path parameters checked and filled in. */
export interface ResolvedPath {
  readonly compiled: CompiledEndpoint;
  /** Encoded for the path. */
  readonly values: readonly string[];
  readonly path: string;
}

const CUSTOM_EMOJI = /^<?(?:a?:)?([^:<>]+:\d+)>?$/;

/** Throws an ArgumentError on a value that could re-aim the call or has lost digits. */
export function resolvePath(endpoint: Endpoint, params: readonly unknown[]): ResolvedPath {
  const compiled = compile(endpoint);
  const values = compiled.names.map((name, at) => encodeParam(compiled, name, at, params[at]));
  return {
    compiled,
    values,
    path: fillPath(compiled, values, values.length, compiled.literals.at(-1)),
  };
}

/** The path up to and including its first `count` parameters. */
export function fillPath(
  compiled: CompiledEndpoint,
  values: readonly string[],
  count: number,
  end = "",
): string {
  const parts = [];
  for (let at = 0; at < count; at++) parts.push(compiled.literals[at], values[at]);
  // Joining makes one string, where `+` would keep every piece for as long as the call waits.
  parts.push(end);
  return parts.join("");
}

function encodeParam(compiled: CompiledEndpoint, name: string, at: number, value: unknown): string {
  const kind = compiled.kinds[at];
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
    let text = kind === "token" || kind === "emoji" ? value.trim() : value;
    if (kind === "emoji") text = decodeText(text).replace(CUSTOM_EMOJI, "$1");
    // Servers may decode %2F before they route, so only a file's name may hold a slash.
    const segments = kind === "filename" ? text.split("/") : [text];
    if (segments.every(isSafeSegment)) return encodeText(text);
    problem = 'must not be empty, "." or "..", or hold a slash';
  }
  throw new ArgumentError(name, problem, compiled.key);
}
