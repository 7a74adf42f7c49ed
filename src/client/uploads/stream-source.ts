export type Stream = AsyncIterable<Uint8Array | string>;

/** A stream that one call has taken, to read now or later. */
export interface StreamSource {
  next(): Promise<{ done?: boolean | undefined; value?: unknown }>;
  /** Closes the stream without reading the rest. */
  close(): unknown;
  /** Only a Node stream can tell being empty from having been read. */
  readonly mayBeEmpty?: boolean;
}

interface NodeStream extends Stream {
  readonly readableEnded: boolean;
  on(event: string, listener: (error: unknown) => void): NodeStream;
  pause(): NodeStream;
  destroy(): unknown;
}

export const ALREADY_READ =
  "the stream is empty or was already read; bytes or a Blob can be sent again";

const taken = new WeakSet<Stream>();

/**
 * Reads nothing yet, but listens for errors: a Node stream's would end the process otherwise.
 * Throws for a second taker, which would upload part of the file as the whole.
 */
export function takeStream(stream: Stream, onError: (error: unknown) => void): StreamSource {
  if (taken.has(stream)) throw new Error(ALREADY_READ);
  taken.add(stream);
  if (stream instanceof ReadableStream) {
    const reader = stream.getReader();
    reader.closed.catch(onError);
    return { next: () => reader.read(), close: () => reader.cancel() };
  }
  const iterator = stream[Symbol.asyncIterator]();
  const next: StreamSource["next"] = () => iterator.next();
  if (!isNodeStream(stream)) return { next, close: () => iterator.return?.() };
  // A `data` listener, a pipe or a child's exit would let it flow, and we would miss those bytes.
  stream.on("error", onError).on("resume", () => stream.pause());
  stream.pause();
  return { next, close: () => stream.destroy(), mayBeEmpty: !stream.readableEnded };
}

function isNodeStream(stream: Stream): stream is NodeStream {
  return "pause" in stream && "on" in stream && "destroy" in stream;
}
