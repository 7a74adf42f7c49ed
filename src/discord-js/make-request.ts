import { fetchTransport } from "../http/fetch-transport.ts";
import { readStream } from "../http/read-stream.ts";
import type { Transport } from "../http/transport.ts";
import type { FetchOptions, ResponseLike, RestManager } from "./rest-manager.ts";

/** What the last attempt came to, as the bot's dispatcher or `makeRequest` gave it. */
export interface Original {
  error?: unknown;
  response?: Response | undefined;
}

/** Sends through the `REST`'s `makeRequest`. `init` overrides our options, and `fail` sees each error. */
export function makeRequestTransport(
  rest: RestManager,
  init: Partial<FetchOptions>,
  original: Original,
  fail: (error: unknown) => never,
): Transport {
  let buffered: Promise<Buffer> | undefined;
  async function makeRequest(url: string, ours: RequestInit): Promise<object> {
    const { method, headers, body, signal } = ours;
    const options = { method, headers, body: body as unknown, ...init, signal };
    original.error = undefined;
    try {
      // A retry would find the stream empty.
      if (isStream(options.body)) options.body = await (buffered ??= readWhole(options.body));
      const answer = await rest.options.makeRequest(url, options);
      // A `makeRequest` that ignores its signal can answer while a later attempt is out.
      signal?.throwIfAborted();
      return await readAnswer(answer, original);
    } catch (error) {
      return fail(error);
    }
  }
  return fetchTransport(makeRequest as typeof fetch);
}

function isStream(body: unknown): body is AsyncIterable<Uint8Array> {
  return Symbol.asyncIterator in Object(body) || "next" in Object(body);
}

async function readWhole(stream: AsyncIterable<Uint8Array>): Promise<Buffer> {
  return Buffer.concat(await readStream(stream, () => {}));
}

/** As much of a `Response` as our transport reads. A real one is kept, unread, for the bot. */
async function readAnswer(answer: ResponseLike, original: Original): Promise<object> {
  original.response = answer instanceof Response ? answer : undefined;
  const { status, statusText, headers } = answer;
  const body = original.response ? original.response.clone().body : [await answer.arrayBuffer()];
  return { status, statusText, headers, body };
}
