import { isAscii, isUtf8, transcode } from "node:buffer";
import type { Dispatcher } from "undici";
import { type Connection, releaseConnection, takeConnection } from "./connections.ts";
import { decompress } from "./decompress.ts";
import { piecesOf } from "./pieces.ts";
import { RawHeaders } from "./raw-headers.ts";
import { ANSWER_TOO_LARGE, MAX_ANSWER_BYTES, PIECE_BYTES, sizeOf } from "./transport.ts";
import type {
  Answer,
  Body,
  Flight,
  Head,
  HttpRequest,
  Reach,
  Receiver,
  Transport,
} from "./transport.ts";

const NO_BYTES = Buffer.alloc(0);
/** Above this, going through UTF-16 is faster than V8's own decoder. */
const TRANSCODE_BYTES = 2048;

/** Sends through the given undici dispatcher, or else over this package's own connections. */
export function undiciTransport(dispatcher?: object): Transport {
  const Handler = dispatcher ? PortableFlight : UndiciFlight;
  return (request, receiver) => new Handler(request, receiver, dispatcher as Dispatcher);
}

/** Has undici 7's native handler methods, which leave the headers unparsed. */
class UndiciFlight implements Flight {
  reach: Reach = "unsent";
  head: Head | undefined;
  progressAtMs = 0;
  #receiver: Receiver | undefined;
  #abort: ((error: Error) => void) | undefined;
  #connection: Connection | undefined;
  readonly #origin: string;
  #inPieces = false;
  #startedAtMs = 0;
  #roundTripMs: number | undefined;
  #chunks: Buffer[] | undefined;
  #received = 0;

  constructor(request: HttpRequest, receiver: Receiver, dispatcher: Dispatcher | undefined) {
    const { origin, method, path } = request;
    this.#receiver = receiver;
    this.#origin = origin;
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
    // The caller's own timeout covers both waits.
    const options = {
      origin,
      method,
      path,
      headers,
      body,
      headersTimeout: 0,
      bodyTimeout: 0,
    } as Dispatcher.DispatchOptions;
    try {
      if (dispatcher) dispatcher.dispatch(options, this);
      else (this.#connection = takeConnection(origin)).send(options, this);
    } catch (error) {
      this.onError(error);
    }
  }

  cancel(): void {
    this.#receiver = undefined;
    this.#abort?.(new Error("cancelled"));
    this.#dropConnection();
  }

  /** The request is about to be written. */
  onConnect(abort: (error: Error) => void): void {
    if (!this.#receiver) return abort(new Error("cancelled"));
    this.#abort = abort;
    if (this.reach === "unsent") this.reach = this.#inPieces ? "partial" : "sent";
    this.#startedAtMs = performance.now();
  }

  onHeaders(status: number, raw: Buffer[]): boolean {
    if (status >= 200) {
      this.head = { status, headers: new RawHeaders(raw) };
      if (!this.#inPieces) this.#roundTripMs = performance.now() - this.#startedAtMs;
    }
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.#received += chunk.length;
    if (this.#received > MAX_ANSWER_BYTES) this.#abort?.(new Error(ANSWER_TOO_LARGE));
    else if (this.#chunks) this.#chunks.push(chunk);
    else this.#chunks = [chunk];
    return true;
  }

  onComplete(): void {
    if (this.#connection) releaseConnection(this.#origin, this.#connection);
    const chunks = this.#chunks ?? [NO_BYTES];
    this.#connection = this.#abort = this.#chunks = undefined;
    const bytes = chunks.length > 1 ? Buffer.concat(chunks) : (chunks[0] as Buffer);
    const encoding = bytes.length > 0 && this.head?.headers.get("content-encoding");
    // Either way the receiver runs in a microtask: undici's parser, which called, is not reentrant.
    const plain =
      encoding && encoding !== "identity" ? decompress(bytes, encoding) : Promise.resolve(bytes);
    plain.then(
      (whole) =>
        this.#takeReceiver()?.onAnswer(
          new BufferAnswer(this.head as Head, whole, this.#roundTripMs),
        ),
      (error: unknown) => this.#takeReceiver()?.onFailure(error),
    );
  }

  onError(error: unknown): void {
    queueMicrotask(() => {
      this.#dropConnection();
      this.#takeReceiver()?.onFailure(error);
    });
  }

  /** A dispatcher may report twice: ProxyAgent follows its error for a 407 with the answer's end. */
  #takeReceiver(): Receiver | undefined {
    const receiver = this.#receiver;
    this.#receiver = undefined;
    return receiver;
  }

  #dropConnection(): void {
    void this.#connection?.destroy();
    this.#connection = undefined;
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
  }
}

/** Adds the newer handler methods, since a user's dispatcher may come from any undici. */
class PortableFlight extends UndiciFlight implements Dispatcher.DispatchHandler {
  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.onConnect((error) => controller.abort(error));
  }

  onResponseStart(
    _: unknown,
    status: number,
    headers: Record<string, string | string[] | undefined>,
  ): void {
    const texts = Object.entries(headers).flatMap(([name, values = []]) =>
      [values].flat().flatMap((value) => [name, value]),
    );
    this.onHeaders(
      status,
      texts.map((text) => Buffer.from(text, "latin1")),
    );
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    this.onData(chunk);
  }

  onResponseEnd(): void {
    this.onComplete();
  }

  onResponseError(_: unknown, error: unknown): void {
    this.onError(error);
  }
}

class BufferAnswer implements Answer {
  readonly status: number;
  readonly headers: Head["headers"];
  readonly bytes: Buffer;
  readonly roundTripMs: number | undefined;

  constructor(head: Head, bytes: Buffer, roundTripMs: number | undefined) {
    this.status = head.status;
    this.headers = head.headers;
    this.bytes = bytes;
    this.roundTripMs = roundTripMs;
  }

  text(): string {
    const { bytes } = this;
    if (bytes.length < TRANSCODE_BYTES) return bytes.toString();
    if (isAscii(bytes)) return bytes.toString("latin1");
    return isUtf8(bytes)
      ? transcode(bytes, "utf8", "utf16le").toString("utf16le")
      : bytes.toString();
  }
}
