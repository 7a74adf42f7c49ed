import { Readable } from "node:stream";
import type { RawResponse } from "../http/transport.ts";
import { LazyHeaders } from "./lazy-headers.ts";
import type { ResponseLike } from "./rest-manager.ts";

const decoder = new TextDecoder();

/**
 * An answer as discord.js's default `makeRequest` gives it. Its members are its own, since users
 * spread it. `nonce` is one that we added, and that Discord's echo should not show to the bot.
 */
export function responseLike(raw: RawResponse, nonce?: unknown): ResponseLike {
  const { status, statusText, bytes } = raw;
  let stream: Readable | undefined;
  let bodyUsed = false;
  const read = (): Uint8Array => ((bodyUsed = true), bytes);
  return {
    get body() {
      return (stream ??= Readable.from(bytes.length ? [Buffer.from(read())] : [], BYTES));
    },
    // A copy, as the transport's bytes may be a view of a larger buffer.
    arrayBuffer: async () => new Uint8Array(read()).buffer,
    async json() {
      const value = JSON.parse(decoder.decode(read()));
      if (nonce !== undefined && value?.nonce === nonce) delete value.nonce;
      return value;
    },
    text: async () => decoder.decode(read()),
    get bodyUsed() {
      return bodyUsed;
    },
    headers: new LazyHeaders(raw.headers),
    status,
    statusText,
    ok: status >= 200 && status < 300,
  };
}

const BYTES = { objectMode: false };

/** What `rest.get` and the others make of an answer. */
export function resultOf(response: ResponseLike): Promise<unknown> {
  const isJson = response.headers.get("content-type")?.startsWith("application/json");
  return isJson ? response.json() : response.arrayBuffer();
}

/** An answer from which discord.js reads `result` itself. `sent` is the real one, if there is one. */
export function responseWith(result: unknown, sent: ResponseLike | undefined): ResponseLike {
  const isBytes = result instanceof ArrayBuffer;
  const bytes = isBytes ? new Uint8Array(result) : Buffer.from(JSON.stringify(result) ?? "");
  const headers = new Headers(sent?.headers);
  if (!isBytes) headers.set("content-type", "application/json");
  else if (!sent) headers.set("content-type", "application/octet-stream");
  const { status = 200, statusText = "OK" } = sent ?? {};
  const response = responseLike({ status, statusText, headers, bytes, text: () => "" });
  return isBytes ? response : Object.assign(response, { json: async () => result });
}
