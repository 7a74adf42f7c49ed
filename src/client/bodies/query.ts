import { ArgumentError } from "../../errors/errors.ts";
import { CALL_OPTION_NAMES } from "../../errors/option-checks.ts";
import { isTime, timestampText } from "../../helpers/timestamp.ts";
import { encodeText } from "../../helpers/url-text.ts";
import type { CompiledEndpoint } from "../../routing/compile.ts";
import type { CallOptions } from "../calls/options.ts";

/** The query parameters among a call's options, each with a leading `&`. */
export function encodeQuery(compiled: CompiledEndpoint, options: CallOptions): string {
  let query = "";
  for (const name in options) {
    if (CALL_OPTION_NAMES.includes(name)) continue;
    query += encodeField(compiled, name, options[name as keyof CallOptions]);
  }
  const extras = options.searchParams;
  if (extras) {
    const entries = extras instanceof URLSearchParams ? extras : Object.entries(extras);
    for (const [name, value] of entries) query += encodeField(compiled, name, value);
  }
  return query;
}

/** `&name=value`, once for each item of an array, and nothing for null or undefined. */
export function encodeField(compiled: CompiledEndpoint, name: string, value: unknown): string {
  if (value == null) return "";
  const start = `&${encodeText(name)}=`;
  if (!Array.isArray(value)) return start + encodeValue(compiled, name, value);
  const items = value
    .filter((item) => item != null)
    .map((item) => encodeValue(compiled, name, item));
  return items.length ? start + items.join(compiled.wire.commas?.includes(name) ? "," : start) : "";
}

function encodeValue(compiled: CompiledEndpoint, name: string, value: unknown): string {
  if (typeof value === "string") return encodeText(value);
  if (typeof value === "boolean" || typeof value === "bigint") return String(value);
  if (typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return String(value);
  if (isTime(value)) return encodeText(timestampText(name, value, compiled.key));
  throw new ArgumentError(name, "must be a string, boolean, date or exact number", compiled.key);
}
