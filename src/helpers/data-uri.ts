import { ArgumentError } from "../errors/errors.ts";
import { copyBytes } from "../http/read-stream.ts";

/** An image or a sound inside a JSON body, as `dataUri` makes it. */
export type DataUri = `data:${string}`;

/** How each format that Discord takes begins, read as Latin-1. */
const SIGNATURES: readonly (readonly [RegExp, string])[] = [
  [/^\x89PNG/, "image/png"],
  [/^\xFF\xD8\xFF/, "image/jpeg"],
  [/^GIF8/, "image/gif"],
  [/^RIFF.{4}WEBP/s, "image/webp"],
  [/^.{4}ftypavi[fs]/s, "image/avif"],
  [/^OggS/, "audio/ogg"],
  [/^(ID3|\xFF[\xE0-\xFF])/, "audio/mpeg"],
];

const LONGEST_SIGNATURE = 12;

/** Encodes an avatar, icon, emoji or sound. The type is read from the bytes unless it is given. */
export function dataUri(data: ArrayBuffer | ArrayBufferView, contentType?: string): DataUri;
export function dataUri(data: Blob, contentType?: string): Promise<DataUri>;
export function dataUri(data: unknown, contentType?: string): DataUri | Promise<DataUri> {
  if (data instanceof Blob) return data.arrayBuffer().then((bytes) => dataUri(bytes, contentType));
  const bytes = typeof data === "string" ? undefined : copyBytes(data);
  if (!bytes) throw new ArgumentError("data", "must be bytes or a Blob");
  const start = String.fromCharCode(...bytes.subarray(0, LONGEST_SIGNATURE));
  const type = contentType ?? SIGNATURES.find(([signature]) => signature.test(start))?.[1];
  if (!type) {
    throw new ArgumentError(
      "contentType",
      "is needed: the data is not PNG, JPEG, GIF, WebP, AVIF, Ogg or MP3",
    );
  }
  return `data:${type};base64,${bytes.toBase64()}`;
}
