import type { Dispatcher } from "undici";
import {
  closeIdle,
  type Connection,
  releaseConnection,
  takeConnection,
  whenPolled,
} from "./connections.ts";
import { decompress } from "./decompress.ts";
import { envProxy } from "./env-proxy.ts";
import { piecesOf } from "./pieces.ts";
import {
  ANSWER_TOO_LARGE,
  MAX_ANSWER_BYTES,
  PIECE_BYTES,
  sizeOf,
  UnsendableRequest,
} from "./transport.ts";
import type {
  Attempt,
  Body,
  Head,
  HeaderList,
  HttpRequest,
  RawResponse,
  Reach,
  Transport,
} from "./transport.ts";

type Controller = Dispatcher.DispatchController;
type HeaderRecord = Record<string, string | string[] | undefined>;

/** Sends through the given dispatcher, the proxy that Node was told to use, or else our own connections. */
export function undiciTransport(dispatcher?: object): Transport {
  return (request, onWritten) =>
    new UndiciAttempt(request, onWritten, (dispatcher ?? envProxy()) as Dispatcher);
}

class UndiciAttempt implements Attempt, Dispatcher.DispatchHandler {
  reach: Reach = "unsent";
  head: Head | undefined;
  progressAtMs = 0;
  stale: Attempt["stale"];
  readonly #answer = Promise.withResolvers<RawResponse>();
  readonly response = this.#answer.promise;
  readonly #onWritten: () => void;
  readonly #onAnswerBytes: HttpRequest["onAnswerBytes"];
  #ended = false;
  #controller: Controller | undefined;
  #connection: Connection | undefined;
  #inPieces = false;
  #startedAtMs = 0;
  #roundTripMs: number | undefined;
  readonly #chunks: Buffer[] = [];
  #received = 0;

  constructor(request: HttpRequest, onWritten: () => void, dispatcher: Dispatcher | undefined) {
    this.#onWritten = onWritten;
    this.#onAnswerBytes = request.onAnswerBytes;
    const options = this.#optionsFor(request);
    if (dispatcher) this.#dispatch(dispatcher, options);
    else this.#connect(request, options);
  }

  #connect(
    { origin, mayUseStale = false }: HttpRequest,
    options: Dispatcher.DispatchOptions,
  ): void {
    const taken = takeConnection(origin, mayUseStale);
    if (taken.isStale) this.stale = { closeIdle: () => closeIdle(origin) };
    whenPolled(taken, (connection) => {
      if (this.#ended) releaseConnection(connection, false);
      else this.#dispatch((this.#connection = connection).client, options);
    });
  }

  #dispatch(dispatcher: Dispatcher, options: Dispatcher.DispatchOptions): void {
    try {
      dispatcher.dispatch(options, this);
    } catch (error) {
      // An older undici asks for the handler methods that version 7 deprecated.
      const isOld = /^invalid on\w+ method$/.test((error as Error).message);
      const problem = "must come from undici 7 or later";
      this.onResponseError(undefined, isOld ? new UnsendableRequest("dispatcher", problem) : error);
    }
  }

  cancel(): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#controller?.abort(new Error("cancelled"));
    void this.#connection?.client.destroy();
  }

  unref(): boolean {
    // Once it has ended, the connection may be another request's.
    return this.#ended || !!this.#connection?.socket?.unref();
  }

  /** The request is about to be written. */
  onRequestStart(controller: Controller): void {
    if (this.#ended) return controller.abort(new Error("cancelled"));
    this.#controller = controller;
    this.#startedAtMs = performance.now();
    if (this.reach !== "unsent") return;
    this.reach = this.#inPieces ? "partial" : "sent";
    if (!this.#inPieces) this.#onWritten();
  }

  onResponseStart(_: Controller, status: number, headers: HeaderRecord, statusText = ""): void {
    if (status < 200) return;
    this.head = { status, statusText, headers: headerList(headers) };
    if (!this.#inPieces) this.#roundTripMs = performance.now() - this.#startedAtMs;
  }

  onResponseData(controller: Controller, chunk: Buffer): void {
    this.#received += chunk.length;
    this.#onAnswerBytes?.(this.#received);
    if (this.#received > MAX_ANSWER_BYTES) controller.abort(new Error(ANSWER_TOO_LARGE));
    else this.#chunks.push(chunk);
  }

  onResponseEnd(): void {
    // A dispatcher may report twice: ProxyAgent follows its error for a 407 with the answer's end.
    if (this.#ended) return;
    this.#ended = true;
    if (this.#connection) releaseConnection(this.#connection, true);
    const { status, statusText, headers } = this.head as Head;
    const roundTripMs = this.#roundTripMs;
    const responseOf = (bytes: Buffer): RawResponse => {
      return { status, statusText, headers, bytes, roundTripMs, text: () => bytes.toString() };
    };
    const chunks = this.#chunks.splice(0);
    const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
    const encoding = bytes.length > 0 && headers.get("content-encoding");
    if (!encoding || encoding === "identity") this.#answer.resolve(responseOf(bytes));
    else this.#answer.resolve(decompress(bytes, encoding).then(responseOf));
  }

  onResponseError(_: Controller | undefined, error: unknown): void {
    if (this.#ended) return;
    this.#ended = true;
    // undici's parser, which may have called, is not reentrant.
    queueMicrotask(() => void this.#connection?.client.destroy());
    this.#answer.reject(error);
  }

  #optionsFor(request: HttpRequest): Dispatcher.DispatchOptions {
    const { origin, method, path } = request;
    let { headers } = request;
    let body: unknown = request.body;
    if (request.body !== undefined && (typeof body !== "string" || body.length > PIECE_BYTES)) {
      const parts: Exclude<Body, string> =
        typeof request.body === "string" ? [Buffer.from(request.body)] : request.body;
      const size = sizeOf(parts);
      if (size <= PIECE_BYTES && parts.every((part) => part instanceof Uint8Array)) {
        body = parts.length === 1 ? parts[0] : Buffer.concat(parts);
      } else {
        this.#inPieces = true;
        headers = { ...headers, "content-length": String(size) };
        body = this.#watch(piecesOf(parts), size);
      }
    }
    const options = {
      origin,
      method,
      path,
      headers,
      body,
      // The caller's own timeout covers both waits.
      headersTimeout: 0,
      bodyTimeout: 0,
      // undici closes a connection after a DELETE with a body, but Discord expects some to have one.
      reset: method === "DELETE" ? false : undefined,
    };
    return options as Dispatcher.DispatchOptions;
  }

  /** undici asks for a piece when the socket has taken the last, so each one is progress. */
  async *#watch(pieces: AsyncIterable<Uint8Array>, size: number): AsyncGenerator<Uint8Array> {
    let left = size;
    for await (const piece of pieces) {
      left -= piece.length;
      if (left <= 0) this.reach = "sent";
      this.progressAtMs = performance.now();
      yield piece;
    }
    this.progressAtMs = performance.now();
    if (!this.#ended) this.#onWritten();
  }
}

function headerList(headers: HeaderRecord): HeaderList {
  return {
    get(name) {
      const value = headers[name];
      return (Array.isArray(value) ? value[0] : value) ?? null;
    },
    forEach(visit) {
      for (const [name, values = []] of Object.entries(headers)) {
        if (typeof values === "string") visit(values, name);
        else for (const value of values) visit(value, name);
      }
    },
  };
}
