import type { Client, Dispatcher } from "undici";
import { releaseConnection, withConnection } from "./connections.ts";
import { decompress } from "./decompress.ts";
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

/** Sends through the given undici dispatcher, or else over this package's own connections. */
export function undiciTransport(dispatcher?: object): Transport {
  return (request, onWritten) => new UndiciAttempt(request, onWritten, dispatcher as Dispatcher);
}

class UndiciAttempt implements Attempt, Dispatcher.DispatchHandler {
  reach: Reach = "unsent";
  head: Head | undefined;
  progressAtMs = 0;
  readonly response: Promise<RawResponse>;
  #resolve!: (response: RawResponse | Promise<RawResponse>) => void;
  #reject!: (error: unknown) => void;
  readonly #onWritten: () => void;
  readonly #onAnswerBytes: HttpRequest["onAnswerBytes"];
  readonly #origin: string;
  #ended = false;
  #controller: Controller | undefined;
  #connection: Client | undefined;
  #inPieces = false;
  #startedAtMs = 0;
  #roundTripMs: number | undefined;
  readonly #chunks: Buffer[] = [];
  #received = 0;

  constructor(request: HttpRequest, onWritten: () => void, dispatcher: Dispatcher | undefined) {
    this.response = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.#onWritten = onWritten;
    this.#onAnswerBytes = request.onAnswerBytes;
    this.#origin = request.origin;
    const options = this.#optionsFor(request);
    if (dispatcher) this.#dispatch(dispatcher, options);
    else {
      withConnection(request.origin, (connection) => {
        if (this.#ended) releaseConnection(request.origin, connection);
        else this.#dispatch((this.#connection = connection), options);
      });
    }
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
    void this.#connection?.destroy();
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
    if (this.#connection) releaseConnection(this.#origin, this.#connection);
    const { status, statusText, headers } = this.head as Head;
    const roundTripMs = this.#roundTripMs;
    const responseOf = (bytes: Buffer): RawResponse => {
      return { status, statusText, headers, bytes, roundTripMs, text: () => bytes.toString() };
    };
    const chunks = this.#chunks.splice(0);
    const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
    const encoding = bytes.length > 0 && headers.get("content-encoding");
    if (!encoding || encoding === "identity") this.#resolve(responseOf(bytes));
    else this.#resolve(decompress(bytes, encoding).then(responseOf));
  }

  onResponseError(_: Controller | undefined, error: unknown): void {
    if (this.#ended) return;
    this.#ended = true;
    // undici's parser, which may have called, is not reentrant.
    queueMicrotask(() => void this.#connection?.destroy());
    this.#reject(error);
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
