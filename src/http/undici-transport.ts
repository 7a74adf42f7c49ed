import type { Client, Dispatcher } from "undici";
import { releaseConnection, takeConnection } from "./connections.ts";
import { decompress } from "./decompress.ts";
import {
  ANSWER_TOO_LARGE,
  MAX_ANSWER_BYTES,
  PIECE_BYTES,
  sizeOf,
  UnreadableBody,
} from "./transport.ts";
import type { Body, Flight, Head, HttpRequest, Reach, Receiver, Transport } from "./transport.ts";

/** A Blob up to this size is read in one go, which is several times cheaper than a stream. */
const WHOLE_BLOB_BYTES = 4 * 1024 * 1024;
const NO_BYTES = new Uint8Array();

/** Sends through the given undici dispatcher, or else over this package's own connections. */
export function undiciTransport(dispatcher?: object): Transport {
  return (request, receiver) => new UndiciFlight(request, receiver, dispatcher as Dispatcher);
}

class UndiciFlight implements Flight, Dispatcher.DispatchHandler {
  reach: Reach = "unsent";
  head: Head | undefined;
  progressAtMs = 0;
  #receiver: Receiver | undefined;
  #controller: Dispatcher.DispatchController | undefined;
  #connection: Client | undefined;
  readonly #origin: string;
  #inPieces = false;
  #startedAtMs = 0;
  #roundTripMs: number | undefined;
  readonly #chunks: Uint8Array[] = [];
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
    const options = { origin, method, path, headers, body, headersTimeout: 0, bodyTimeout: 0 };
    try {
      dispatcher ??= this.#connection = takeConnection(origin);
      dispatcher.dispatch(options as Dispatcher.DispatchOptions, this);
    } catch (error) {
      this.onResponseError(undefined, error);
    }
  }

  cancel(): void {
    this.#receiver = undefined;
    this.#controller?.abort(new Error("cancelled"));
    this.#dropConnection();
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (!this.#receiver) return controller.abort(new Error("cancelled"));
    this.#controller = controller;
    if (this.reach === "unsent") this.reach = this.#inPieces ? "partial" : "sent";
    this.#startedAtMs = performance.now();
  }

  onResponseStart(_: unknown, status: number, headers: Head["headers"]): void {
    if (status < 200) return;
    this.head = { status, headers };
    if (!this.#inPieces) this.#roundTripMs = performance.now() - this.#startedAtMs;
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Uint8Array): void {
    this.#received += chunk.length;
    if (this.#received > MAX_ANSWER_BYTES) controller.abort(new Error(ANSWER_TOO_LARGE));
    else this.#chunks.push(chunk);
  }

  onResponseEnd(): void {
    if (this.#connection) releaseConnection(this.#origin, this.#connection);
    this.#connection = this.#controller = undefined;
    const chunks = this.#chunks;
    const bytes = chunks.length > 1 ? Buffer.concat(chunks) : (chunks[0] ?? NO_BYTES);
    const { status, headers } = this.head as Head;
    const encoding = headers["content-encoding"];
    // Either way the receiver runs in a microtask: undici's parser, which called, is not reentrant.
    const plain =
      encoding === undefined || encoding === "identity" || bytes.length === 0
        ? Promise.resolve(bytes)
        : decompress(bytes, String(encoding));
    plain.then(
      (whole) =>
        this.#receiver?.onAnswer({ status, headers, bytes: whole, roundTripMs: this.#roundTripMs }),
      (error: unknown) => this.#receiver?.onFailure(error),
    );
  }

  onResponseError(_: unknown, error: unknown): void {
    queueMicrotask(() => {
      this.#dropConnection();
      this.#receiver?.onFailure(error);
    });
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

async function* piecesOf(parts: readonly (Uint8Array | Blob)[]): AsyncGenerator<Uint8Array> {
  for (const part of parts) {
    for await (const chunk of part instanceof Blob ? chunksOf(part) : [part]) {
      for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
        yield chunk.subarray(at, at + PIECE_BYTES);
      }
    }
  }
}

async function* chunksOf(blob: Blob): AsyncGenerator<Uint8Array> {
  try {
    if (blob.size > WHOLE_BLOB_BYTES) yield* blob.stream();
    else yield new Uint8Array(await blob.arrayBuffer());
  } catch (cause) {
    throw new UnreadableBody("a file could not be read; it may have changed on disk", { cause });
  }
}
