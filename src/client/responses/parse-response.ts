import type { RawResponse } from "../../http/transport.ts";
import type { CompiledEndpoint } from "../../routing/compile.ts";

/** A success as its function returns it. Throws on a body that is broken. */
export function parseResponse(response: RawResponse, compiled: CompiledEndpoint): unknown {
  const { result } = compiled.wire;
  const { status, bytes } = response;
  const type = response.headers.get("content-type") ?? "";
  const isJson = type.includes("json");
  // A 200 that announces JSON and holds nothing was cut short.
  if (bytes.length === 0 && (status !== 200 || !isJson)) {
    return result === "list" ? [] : result === "text" && status === 200 ? "" : undefined;
  }
  if ((result === "bytes" || result === "text") && !isJson) {
    // A copy, as the transport's bytes may be a view of a larger buffer.
    return result === "text" || type.startsWith("text/") ? response.text() : new Uint8Array(bytes);
  }
  try {
    const value: unknown = JSON.parse(response.text());
    return result === "list" ? (value ?? []) : value;
  } catch {
    // The parser's own message quotes the body, which can hold a new token.
    throw new Error(`the ${status} answer is not valid JSON`);
  }
}
