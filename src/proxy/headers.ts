import type { IncomingMessage } from "node:http";
import { USER_AGENT } from "../client/requests/build-request.ts";
import { MAX_QUEUE_HEADER, MERGE_HEADER } from "../client/sending/proxy-answers.ts";
import type { Head } from "../http/transport.ts";

/** RFC 9110, 7.6.1. The length is here because each hop frames the body anew. */
const HOP_BY_HOP = [
  "connection",
  "content-length",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
];
const NOT_FORWARDED = new Set([...HOP_BY_HOP, "host", "expect", MAX_QUEUE_HEADER, MERGE_HEADER]);
/** The transport has undone the encoding, and `alt-svc` would point callers past the proxy. */
const NOT_RETURNED = new Set([...HOP_BY_HOP, "content-encoding", "alt-svc", MAX_QUEUE_HEADER]);

export function forwardedHeaders({ headers, method }: IncomingMessage): Record<string, string> {
  const named = namedByConnection(headers.connection);
  const forwarded: Record<string, string> = { "user-agent": USER_AGENT };
  for (const name in headers) {
    if (!NOT_FORWARDED.has(name) && !named?.includes(name)) forwarded[name] = String(headers[name]);
  }
  // The proxy reads errors itself, so it asks for what it can undo. HEAD must give the plain length.
  forwarded["accept-encoding"] = method === "HEAD" ? "identity" : "gzip";
  return forwarded;
}

/**
 * Names and values in turn. A client that saw the counters would hold its next request back for a
 * limit that the proxy already keeps, so only a 429 has them.
 */
export function returnedHeaders({ status, headers }: Head): string[] {
  const named = namedByConnection(headers.get("connection"));
  const returned: string[] = [];
  headers.forEach((value, name) => {
    if (NOT_RETURNED.has(name) || named?.includes(name)) return;
    if (status === 429 || !name.startsWith("x-ratelimit-")) returned.push(name, value);
  });
  return returned;
}

function namedByConnection(value: string | null | undefined): string[] | undefined {
  if (!value || value === "keep-alive") return undefined;
  return value.split(",").map((name) => name.trim().toLowerCase());
}
