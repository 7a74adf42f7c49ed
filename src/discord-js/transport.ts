import { STATUS_CODES } from "node:http";
import { type RawResponse, type Transport, UnsendableRequest } from "../http/transport.ts";
import { undiciTransport } from "../http/undici-transport.ts";
import { type AnyDispatcher, withCurrentHandlers } from "./dispatcher.ts";
import { globalDispatcher, isPlainAgent, unwrap } from "./global-dispatcher.ts";
import { makeRequestTransport, type Original } from "./make-request.ts";
import type { FetchOptions, Library, RestManager } from "./rest-manager.ts";

/** There the library's default is `fetch`, which honours that runtime's own proxy settings. */
const DEFAULTS_TO_FETCH = "bun" in process.versions || "deno" in process.versions;
const NETWORK_CODE =
  /^(E(?!RR_)[A-Z_]+|UND_ERR_(SOCKET|\w+_TIMEOUT|RES_CONTENT_LENGTH_MISMATCH)|Connection\w+)$/;

/**
 * Sends a call by the means that discord.js would use. `init` is missing for a typed call. Where it
 * can, it drives undici itself, which costs less and shows whether a failed write had left.
 */
export function transportFor(
  rest: RestManager,
  library: Library,
  init?: FetchOptions,
  original: Original = {},
): Transport {
  function fail(error: unknown): never {
    const isOurs = error instanceof UnsendableRequest;
    original.error = isOurs ? new TypeError(`${error.argument} ${error.message}`) : error;
    // A typed call keeps its own rules for errors.
    if (!init || isNetworkError(error)) throw error;
    throw new UnsendableRequest("request", "was refused by the dispatcher or makeRequest");
  }

  const named = init ? init.dispatcher : (rest.agent ?? undefined);
  const dispatcher = (named as AnyDispatcher | undefined) ?? globalDispatcher();
  if (
    dispatcher &&
    usesUndici(rest, library) &&
    !isMock(unwrap(dispatcher)) &&
    isEncodable(init?.body)
  ) {
    // undici's default agent closes a connection after 4 idle seconds, and ours keep it for minutes.
    const isChosen = named || !isPlainAgent(unwrap(dispatcher));
    const transport = undiciTransport(isChosen ? withCurrentHandlers(dispatcher) : undefined);
    return (request, onWritten) => {
      const attempt = transport(request, onWritten);
      return Object.assign(attempt, { response: attempt.response.then(withStandardText, fail) });
    };
  }

  return makeRequestTransport(rest, init ?? { dispatcher: named }, original, fail);
}

/** discord.js ignores the status text that the server sent. */
function withStandardText(response: RawResponse): RawResponse {
  return Object.assign(response, { statusText: STATUS_CODES[response.status] });
}

/** A `Client` copies the default into its options. A bot may also have replaced the default itself. */
function usesUndici({ options: { makeRequest } }: RestManager, { defaults }: Library): boolean {
  const isDefault =
    makeRequest === defaults.makeRequest &&
    makeRequest.name === "makeRequest" &&
    makeRequest.length === 0;
  return isDefault && !DEFAULTS_TO_FETCH;
}

/** undici's mocks show a test the body as it was passed, so an upload must still be a `FormData`. */
function isMock(dispatcher: object): boolean {
  return "disableNetConnect" in dispatcher || "intercept" in dispatcher;
}

/** Other bodies come from `passThroughBody`, and `makeRequest` says what they mean. */
function isEncodable(body: unknown): boolean {
  return body == null || typeof body === "string" || body instanceof FormData;
}

/** Anything else, such as a bad header or a mock with no match, would fail again the same way. */
function isNetworkError(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if (error.name === "AbortError" || error.message.includes("ECONNRESET")) return true;
  return [error, error.cause].some((each) => NETWORK_CODE.test(String(Object(each).code)));
}
