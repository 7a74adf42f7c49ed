/** Each is `type`, whose extension is its subtype, or `type extension…`. */
const KNOWN =
  "image/png png apng,image/jpeg jpg jpeg,image/gif,image/webp,image/avif,audio/mpeg mp3," +
  "audio/ogg,audio/wav,audio/flac,video/mp4,video/webm,video/quicktime mov,text/plain txt log," +
  "text/csv,application/json,application/pdf,application/zip";

let byExtension: Map<string, string> | undefined;

/** The media type that a file's name implies. */
export function mediaTypeOf(filename: string): string {
  byExtension ??= new Map(
    KNOWN.split(",").flatMap((entry) => {
      const [type = "", ...extensions] = entry.split(" ");
      return [type.replace(/.*\//, ""), ...extensions].map((extension) => [extension, type]);
    }),
  );
  const extension = filename.slice(filename.lastIndexOf(".") + 1).toLowerCase();
  return byExtension.get(extension) ?? "application/octet-stream";
}
