import { mediaTypeOf } from "../http/media-type.ts";
import { encodeMultipart, type FormPart } from "../http/multipart.ts";
import { copyBytes, readStream } from "../http/read-stream.ts";
import type { Body } from "../http/transport.ts";
import { ArgumentError } from "../errors/errors.ts";

/** A file to upload. A Blob from `fs.openAsBlob` is read from disk as it is sent. */
export type FileInput = File | NamedFile;

export interface NamedFile {
  name: string;
  /** A stream is held in memory, up to 128 MiB, so that it can be sent again. */
  data:
    | string
    | ArrayBuffer
    | ArrayBufferView
    | Blob
    | ReadableStream
    | AsyncIterable<Uint8Array | string>;
  /** Alt text. */
  description?: string | undefined;
  /** Default: the Blob's type, or what the name's extension implies. */
  contentType?: string | undefined;
}

type Stream = AsyncIterable<Uint8Array | string>;

/** A checked file. Its stream, if it has one, is still unread. */
export interface FilePart extends FormPart {
  readonly filename: string;
  readonly type: string;
  readonly description: string | undefined;
  readonly stream: Stream | undefined;
}

/** A body whose streams are being read. */
export interface Buffering {
  body: Promise<Body>;
  progressAtMs: number;
  /** Set once nobody wants the rest. */
  stopped: boolean;
}

const MAX_STREAM_BYTES = 128 * 1024 * 1024;
const NOT_A_FILE =
  "must be a File, or { name, data } with bytes, a string, a Blob or a stream as data " +
  "(discord.js calls it attachment)";

export function isFile(value: unknown): boolean {
  return value instanceof Blob || "data" in Object(value) || "attachment" in Object(value);
}

export function filePart(route: string, field: string, input: unknown): FilePart {
  const file = Object(input) as NamedFile;
  const data: unknown = input instanceof Blob ? input : file.data;
  const { name, description } = file;
  const whole = data instanceof Blob ? data : copyBytes(data);
  const stream = whole ? undefined : (data as Stream);
  if (!whole && !stream?.[Symbol.asyncIterator]) throw new ArgumentError(field, NOT_A_FILE, route);
  if (typeof name !== "string" || !name) throw new ArgumentError(field, "needs a name", route);
  const type = file.contentType || (data instanceof Blob && data.type) || mediaTypeOf(name);
  if (!/^[ -~]+$/.test(type)) throw new ArgumentError(field, "has an invalid contentType", route);
  return { field, filename: name, type, description, stream, content: whole ? [whole] : [] };
}

const takenStreams = new WeakSet<Stream>();

/** A second reader would get part of the file, or none of it, and upload that as the whole. */
async function readOnce(stream: Stream, onChunk: (bytes: number) => void): Promise<Body> {
  // Only a Node stream can tell being empty from having been read.
  const isUnread = (stream as { readableEnded?: boolean }).readableEnded === false;
  if (!takenStreams.has(stream)) {
    takenStreams.add(stream);
    const chunks = await readStream(stream, onChunk);
    if (isUnread || chunks.length > 0) return chunks;
  }
  throw new Error("the stream is empty or was already read; bytes or a Blob can be sent again");
}

/** Starts to read the files' streams, since a retry could not read them again. */
export function bufferStreams(
  route: string,
  fields: readonly FormPart[],
  files: readonly FilePart[],
  boundary: string,
): Buffering {
  const buffering = { progressAtMs: 0, stopped: false } as Buffering;
  const onChunk = (totalBytes: number): void => {
    if (buffering.stopped) throw new Error("the call is over");
    if (totalBytes > MAX_STREAM_BYTES) throw new Error("a stream may hold 128 MiB; pass a Blob");
    buffering.progressAtMs = performance.now();
  };
  const read = async (file: FilePart): Promise<FormPart> => {
    try {
      return file.stream ? { ...file, content: await readOnce(file.stream, onChunk) } : file;
    } catch (cause) {
      throw new ArgumentError(file.field, `cannot be read (${String(cause)})`, route, { cause });
    }
  };
  buffering.body = Promise.all(files.map(read)).then((whole) =>
    encodeMultipart([...fields, ...whole], boundary),
  );
  return buffering;
}
