import type { Transform } from "node:stream";
import { constants, createDeflate, createZstdCompress } from "node:zlib";

/** One stream for a whole connection, flushed after each payload. */
export interface Compressor {
  /** Wait for each result before giving the next text. */
  compress(text: string): Promise<Buffer>;
  close(): void;
}

/** By the `compress` of the gateway's URL. On loopback, speed matters more than size. */
export const COMPRESSIONS = {
  "zlib-stream": (): Transform => createDeflate({ flush: constants.Z_SYNC_FLUSH, level: 1 }),
  "zstd-stream": (): Transform => createZstdCompress({ flush: constants.ZSTD_e_flush }),
};

export function createCompressor(name: keyof typeof COMPRESSIONS): Compressor {
  const stream = COMPRESSIONS[name]();
  const chunks: Buffer[] = [];
  stream.on("data", (chunk: Buffer) => chunks.push(chunk));
  return {
    compress: (text) =>
      new Promise((resolve) => stream.write(text, () => resolve(Buffer.concat(chunks.splice(0))))),
    close: () => void stream.destroy(),
  };
}
