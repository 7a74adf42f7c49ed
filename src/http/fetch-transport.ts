import { isPermanent } from "./permanent-failures.ts";
import { readStream } from "./read-stream.ts";
import {
  ANSWER_TOO_LARGE,
  MAX_ANSWER_BYTES,
  PIECE_BYTES,
  sizeOf,
  unreadableFile,
} from "./transport.ts";
import type { Attempt, Head, RawResponse, Reach, Transport } from "./transport.ts";

/** `fetch` reports no upload progress, so an upload is given the time it would take at 32 kB/s. */
const SLOWEST_BYTES_PER_MS = 32;

/** The codes with which Node and Bun say that no connection was made. */
const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ConnectionRefused)$/;

/** Sends through the given `fetch`, or else the global one as it is at the time. */
export function fetchTransport(custom?: typeof fetch): Transport {
  return ({ origin, path, method, headers, body, onAnswerBytes }, onWritten): Attempt => {
    const controller = new AbortController();
    const size = sizeOf(body ?? "");
    const isUpload = size > PIECE_BYTES;
    const attempt = {
      reach: "sent" as Reach,
      head: undefined as Head | undefined,
      progressAtMs: isUpload ? performance.now() + size / SLOWEST_BYTES_PER_MS : 0,
      cancel: () => controller.abort(),
    };

    function onChunk(totalBytes: number): void {
      onAnswerBytes?.(totalBytes);
      if (totalBytes > MAX_ANSWER_BYTES) throw new Error(ANSWER_TOO_LARGE);
    }

    async function fetchWhole(): Promise<RawResponse> {
      // `fetch` asks for the encodings that it can undo.
      const { "accept-encoding": _, ...others } = headers;
      const response = await (custom ?? fetch)(origin + path, {
        method,
        headers: others,
        body:
          typeof body === "object"
            ? new Blob(body as (Uint8Array<ArrayBuffer> | Blob)[])
            : (body ?? null),
        redirect: "manual",
        signal: controller.signal,
      });
      const { status, statusText } = response;
      attempt.head = { status, statusText, headers: response.headers };
      const chunks = response.body ? await readStream(response.body, onChunk) : [];
      const bytes = new Uint8Array(sizeOf(chunks));
      chunks.reduce((at, chunk) => (bytes.set(chunk, at), at + chunk.length), 0);
      return { ...attempt.head, bytes, text: () => new TextDecoder().decode(bytes) };
    }

    const response = fetchWhole().catch((error?: { cause?: unknown }) => {
      const { code, name } = Object(error?.cause ?? error) as Record<string, unknown>;
      // Of the permanent failures, only destroying a dispatcher can end a request that has left.
      const wasTurnedAway = isPermanent(error) && code !== "UND_ERR_DESTROYED";
      if (wasTurnedAway || NEVER_CONNECTED.test(String(code))) attempt.reach = "unsent";
      if (name !== "NotReadableError") throw error;
      attempt.reach = "partial";
      throw unreadableFile();
    });
    // `fetch` does not say when it has written. A small request goes at once; an upload may not.
    if (!isUpload) onWritten();
    return Object.assign(attempt, { response });
  };
}
