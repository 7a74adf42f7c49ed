/** Collects a stream's chunks. `onChunk` gets the size so far, and stops the stream by throwing. */
export async function readStream(
  stream: AsyncIterable<Uint8Array | string>,
  onChunk: (totalBytes: number) => void,
): Promise<Uint8Array[]> {
  const chunks: Uint8Array[] = [];
  let total = 0;
  for await (const chunk of stream) {
    const bytes = chunkBytes(chunk);
    onChunk((total += bytes.length));
    chunks.push(bytes);
  }
  return chunks;
}

export function chunkBytes(chunk: unknown): Uint8Array {
  const bytes = copyBytes(chunk);
  if (!bytes) throw new TypeError("the stream must yield bytes or strings");
  return bytes;
}

/** A copy, since the owner may reuse its buffer before the last attempt is sent. */
export function copyBytes(data: unknown): Uint8Array | undefined {
  if (typeof data === "string") return new TextEncoder().encode(data);
  if (data instanceof ArrayBuffer) return new Uint8Array(data.slice(0));
  if (!ArrayBuffer.isView(data)) return undefined;
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
}
