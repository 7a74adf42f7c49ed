import { ArgumentError } from "../../errors/errors.ts";
import { mediaTypeOf } from "../../http/media-type.ts";
import type { FormPart } from "../../http/multipart.ts";
import { copyBytes } from "../../http/read-stream.ts";
import type { Stream } from "./stream-source.ts";

/** A file to upload. A Blob from `fs.openAsBlob` is read from disk as it is sent. */
export type FileInput = File | NamedFile;

/** What a message's `attachments` can say of a new file, beside its name. */
export interface FileDetails {
  /** Alt text. */
  description?: string | undefined;
  title?: string | undefined;
  is_spoiler?: boolean | undefined;
  /** A voice message needs this and `waveform`. */
  duration_secs?: number | undefined;
  /** Up to 256 samples of the volume, a byte each, in base64. */
  waveform?: string | undefined;
}

export interface NamedFile extends FileDetails {
  name: string;
  /** A stream is held in memory, up to 128 MiB, so that it can be sent again. */
  data:
    | string
    | ArrayBuffer
    | ArrayBufferView
    | Blob
    | ReadableStream
    | AsyncIterable<Uint8Array | string>;
  /** Default: the Blob's type, or what the name's extension implies. */
  contentType?: string | undefined;
}

/** A checked file. Its stream, if it has one, is still unread. */
export interface FilePart extends FormPart {
  readonly filename: string;
  readonly type: string;
  readonly details: FileDetails;
  readonly stream: Stream | undefined;
}

const NOT_A_FILE =
  "must be a File, or { name, data } with bytes, a string, a Blob or a stream as data " +
  "(discord.js calls it attachment)";

export function isFile(value: unknown): boolean {
  return value instanceof Blob || "data" in Object(value) || "attachment" in Object(value);
}

export function filePart(route: string, field: string, input: unknown): FilePart {
  const file = Object(input) as NamedFile;
  const data: unknown = input instanceof Blob ? input : file.data;
  const { name, description, title, is_spoiler, duration_secs, waveform } = file;
  const details = { description, title, is_spoiler, duration_secs, waveform };
  const whole = data instanceof Blob ? data : copyBytes(data);
  const stream = whole ? undefined : (data as Stream);
  if (!whole && !stream?.[Symbol.asyncIterator]) throw new ArgumentError(field, NOT_A_FILE, route);
  if (typeof name !== "string" || !name) throw new ArgumentError(field, "needs a name", route);
  const type = file.contentType || (data instanceof Blob && data.type) || mediaTypeOf(name);
  if (!/^[ -~]+$/.test(type)) throw new ArgumentError(field, "has an invalid contentType", route);
  return { field, filename: name, type, details, stream, content: whole ? [whole] : [] };
}
