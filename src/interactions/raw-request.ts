import { ArgumentError } from "../errors/errors.ts";
import { copyBytes, readStream } from "../http/read-stream.ts";
import { SignatureError } from "./signature-error.ts";

type RawHeaders = Headers | Readonly<Record<string, string | readonly string[] | undefined>>;

/**
 * A request as Node's servers or AWS Lambda give it. With no `body`, the request itself is read as
 * a stream.
 */
export interface RawRequest {
  readonly headers: RawHeaders;
  /** The bytes that arrived. The signature does not cover JSON that was parsed and written again. */
  readonly body?: string | Uint8Array | ArrayBuffer | AsyncIterable<Uint8Array> | null | undefined;
  /** Lambda's mark on a `body` that it has encoded. */
  readonly isBase64Encoded?: boolean | undefined;
}

/** A request that its host has parsed and whose bytes it has kept, as Cloud Functions does. */
export interface ParsedRequest {
  readonly headers: RawHeaders;
  readonly rawBody: string | Uint8Array | ArrayBuffer;
  readonly body?: unknown;
}

export type SignedRequest = Request | RawRequest | ParsedRequest;

/** Anyone can send a body, and it has to be held in memory before its signature can be checked. */
const MAX_BODY_BYTES = 1024 * 1024;

/** `name` is in lower case. Several values are joined, as `Headers` and Node both do. */
export function readHeader(request: SignedRequest, name: string): string | undefined {
  const headers = request?.headers;
  if (!headers) throw new ArgumentError("request", "must be a Request, or have headers and a body");
  // Not `instanceof`, since frameworks bring a Headers class of their own.
  if (typeof headers.get === "function") return headers.get(name) ?? undefined;
  return Object.entries(headers)
    .find(([key]) => key.toLowerCase() === name)?.[1]
    ?.toString();
}

/** The body's bytes, in pieces. Reading stops as soon as there are too many. */
export async function readBody(request: SignedRequest): Promise<Uint8Array[]> {
  checkSize(Number(readHeader(request, "content-length")));
  const source = sourceOf(request);
  if (isStream(source)) return readStream(source, checkSize).catch(throwIncomplete);

  const bytes = copyBytes(source ?? "");
  if (!bytes) {
    const problem = "must be the raw text or bytes: verify the request before its JSON is parsed";
    throw new ArgumentError("request.body", problem);
  }
  checkSize(bytes.length);
  return [bytes];
}

function sourceOf(request: SignedRequest): unknown {
  const { body, rawBody, isBase64Encoded, bodyUsed, readableDidRead } = Object(request);
  if (rawBody != null) return rawBody;
  if (isBase64Encoded && typeof body === "string") return decodeBase64(body);
  // A parser that skipped a request may have left a `body` on it all the same, as Express 4's do.
  if (readableDidRead === false) return request;
  const source = body ?? (isStream(request) ? request : undefined);
  if (isStream(source) && (bodyUsed || readableDidRead)) {
    throw new ArgumentError("request", "has been read already: pass its raw body and its headers");
  }
  return source;
}

function decodeBase64(text: string): Uint8Array {
  try {
    return Uint8Array.fromBase64(text);
  } catch {
    throw new SignatureError("malformed", "the body is marked as base64, but is not");
  }
}

function isStream(value: unknown): value is AsyncIterable<Uint8Array> {
  return Symbol.asyncIterator in Object(value);
}

function checkSize(bytes: number): void {
  if (bytes > MAX_BODY_BYTES) throw new SignatureError("too_large", "the body is over 1 MiB");
}

/** A stranger who hangs up must not look like a fault in the bot. */
function throwIncomplete(cause: unknown): never {
  if (cause instanceof SignatureError) throw cause;
  throw new SignatureError("incomplete", "the body could not be read to its end", { cause });
}
