import { readStream } from "./read-stream.ts";
import {
  ANSWER_TOO_LARGE,
  MAX_ANSWER_BYTES,
  PIECE_BYTES,
  sizeOf,
  UnreadableBody,
} from "./transport.ts";
import type { Answer, Flight, Transport } from "./transport.ts";

/** `fetch` reports no upload progress, so an upload is given the time it would take at 32 kB/s. */
const SLOWEST_BYTES_PER_MS = 32;

/** The codes with which Node and Bun say that no connection was made. */
const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ConnectionRefused)$/;

/** Sends through the given `fetch`, or else the global one as it is at the time. */
export function fetchTransport(custom?: typeof fetch): Transport {
  return ({ origin, path, method, headers, body }, receiver) => {
    const controller = new AbortController();
    const { signal } = controller;
    const size = sizeOf(body ?? "");
    const flight: { -readonly [Key in keyof Flight]: Flight[Key] } = {
      reach: "sent",
      progressAtMs: size > PIECE_BYTES ? performance.now() + size / SLOWEST_BYTES_PER_MS : 0,
      cancel: () => controller.abort(),
    };

    async function exchange(): Promise<Answer> {
      // `fetch` asks for the encodings that it can undo.
      const { "accept-encoding": _, ...others } = headers;
      const response = await (custom ?? fetch)(origin + path, {
        method,
        headers: others,
        body: typeof body === "object" ? new Blob([...body]) : (body ?? null),
        redirect: "manual",
        signal,
      });
      flight.head = { status: response.status, headers: response.headers };
      const chunks = response.body ? await readStream(response.body, checkSize) : [];
      const bytes = new Uint8Array(sizeOf(chunks));
      chunks.reduce((at, chunk) => (bytes.set(chunk, at), at + chunk.length), 0);
      return { ...flight.head, bytes, text: () => new TextDecoder().decode(bytes) };
    }

    exchange().then(
      (answer) => signal.aborted || receiver.onAnswer(answer),
      (error?: { cause?: unknown }) => {
        const { code, name } = Object(error?.cause ?? error) as Record<string, unknown>;
        if (NEVER_CONNECTED.test(String(code))) flight.reach = "unsent";
        if (signal.aborted) return;
        receiver.onFailure(name === "NotReadableError" ? new UnreadableBody() : error);
      },
    );
    return flight;
  };
}

function checkSize(bytes: number): void {
  if (bytes > MAX_ANSWER_BYTES) throw new Error(ANSWER_TOO_LARGE);
}
