import { PIECE_BYTES, unreadableFile } from "./transport.ts";

/** A Blob up to this size is read in one go, which is cheaper than a stream. */
const WHOLE_BLOB_BYTES = 4 * 1024 * 1024;

/** A body's bytes in pieces small enough to show progress, read no sooner than they are wanted. */
export async function* piecesOf(parts: readonly (Uint8Array | Blob)[]): AsyncGenerator<Uint8Array> {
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
  } catch {
    throw unreadableFile();
  }
}
