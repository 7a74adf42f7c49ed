import { ArgumentError } from "../errors/errors.ts";

/** Bytes are read as UTF-8. A model's last chunk often has no text, so that is allowed too. */
type Chunk = string | Uint8Array | null | undefined;

/** Text that comes in pieces, or all at once. */
export type TextSource = string | AsyncIterable<Chunk> | ReadableStream<Chunk> | Iterable<Chunk>;

export interface TextReader {
  /** Resolves to `undefined` after the last piece. */
  read(): Promise<string | undefined>;
  /** Tells the source to stop, and does not wait for it: it may have stalled. */
  cancel(): void;
}

export function openText(source: TextSource): TextReader {
  const chunks = iterate(source);
  const decoder = new TextDecoder();
  return {
    async read() {
      const { done, value } = await chunks.next();
      if (done) return undefined;
      if (ArrayBuffer.isView(value)) return decoder.decode(value as Uint8Array, { stream: true });
      if (value == null || typeof value === "string") return value ?? "";
      throw new ArgumentError(
        "chunks",
        "must yield text or bytes: take the text out of each chunk",
      );
    },
    cancel: () => void Promise.try(() => chunks.return?.()).catch(() => {}),
  };
}

interface Chunks {
  next(): Step | Promise<Step>;
  return?(): unknown;
}
type Step = { done?: boolean | undefined; value?: unknown };

function iterate(source: TextSource): Chunks {
  if (typeof source === "string" || ArrayBuffer.isView(source)) return [source].values();
  const given = Object(source);
  if (typeof given.getReader === "function") {
    // Its iterator would put a cancel off until the read that is waiting has ended.
    const reader = (given as ReadableStream).getReader();
    return { next: () => reader.read(), return: () => reader.cancel() };
  }
  const open = given[Symbol.asyncIterator] ?? given[Symbol.iterator];
  if (!open) {
    throw new ArgumentError("chunks", "must be an async iterable, a ReadableStream or a string");
  }
  const iterator: Chunks = open.call(source);
  // So would that of a stream of Node's.
  if (!given.readable || typeof given.destroy !== "function") return iterator;
  return { next: () => iterator.next(), return: () => given.destroy() };
}
