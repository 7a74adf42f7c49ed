import { Readable } from "node:stream";
import type { RawResponse } from "../http/transport.ts";
import { LazyHeaders } from "./lazy-headers.ts";
import type { ResponseLike } from "./rest-manager.ts";

const decoder = new TextDecoder();

/**
 * An answer as discord.js's default `makeRequest` gives it. Its members are its own, since users
 * spread it. `nonce` is one that we added, and that Discord's echo should not show to the bot.
 */
export class BotResponse implements ResponseLike {
  /** Shared, since a getter made for each answer lives in V8's old space, and takes the answer along. */
  static readonly #bodyProperty = {
    enumerable: true,
    get(this: BotResponse): Readable {
      return (this.#stream ??= streamOf(this.#read()));
    },
  };

  declare readonly body: Readable;
  bodyUsed = false;
  readonly headers: Headers;
  readonly status: number;
  readonly statusText: string;
  readonly ok: boolean;
  readonly #bytes: Uint8Array;
  readonly #nonce: unknown;
  #stream: Readable | undefined;

  constructor({ status, statusText, headers, bytes }: Omit<RawResponse, "text">, nonce?: unknown) {
    this.headers = new LazyHeaders(headers);
    this.status = status;
    this.statusText = statusText;
    this.ok = status >= 200 && status < 300;
    this.#bytes = bytes;
    this.#nonce = nonce;
    Object.defineProperty(this, "body", BotResponse.#bodyProperty);
  }

  /** A copy, as the transport's bytes may be a view of a larger buffer. */
  readonly arrayBuffer = async (): Promise<ArrayBuffer> => new Uint8Array(this.#read()).buffer;

  readonly text = async (): Promise<string> => decoder.decode(this.#read());

  readonly json = async (): Promise<unknown> => {
    const value = JSON.parse(decoder.decode(this.#read()));
    if (this.#nonce !== undefined && value?.nonce === this.#nonce) delete value.nonce;
    return value;
  };

  #read(): Uint8Array {
    this.bodyUsed = true;
    return this.#bytes;
  }
}

function streamOf(bytes: Uint8Array): Readable {
  return Readable.from(bytes.length ? [Buffer.from(bytes)] : [], { objectMode: false });
}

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
  const response = new BotResponse({ status, statusText, headers, bytes });
  return isBytes ? response : Object.assign(response, { json: async () => result });
}
