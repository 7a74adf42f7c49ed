import { MAX_ANSWER_BYTES } from "./transport.ts";

/** Below this, a trip to the thread pool costs more than the work. */
const INLINE_BYTES = 32 * 1024;

/** Undoes a `Content-Encoding`. zlib is loaded by the first answer that needs it. */
export async function decompress(bytes: Buffer, encoding: string): Promise<Buffer> {
  if (!/^(br|(x-)?gzip|deflate)$/i.test(encoding)) {
    throw new Error(`the answer has the unknown encoding ${encoding}`);
  }
  const zlib = process.getBuiltinModule("node:zlib");
  const isBrotli = encoding.toLowerCase() === "br";
  const options = { maxOutputLength: MAX_ANSWER_BYTES };
  if (bytes.length < INLINE_BYTES) {
    return (isBrotli ? zlib.brotliDecompressSync : zlib.unzipSync)(bytes, options);
  }
  const inflate: typeof zlib.unzip = isBrotli ? zlib.brotliDecompress : zlib.unzip;
  return new Promise((resolve, reject) => {
    inflate(bytes, { ...options, chunkSize: 256 * 1024 }, (error, plain) =>
      error ? reject(error) : resolve(plain),
    );
  });
}
