/** What Discord shows or plays, and a few common documents. Each is `type extension…`. */
const KNOWN =
  "image/png png apng,image/jpeg jpg jpeg jfif,image/gif gif,image/webp webp,image/avif avif," +
  "image/heic heic,image/heif heif,image/bmp bmp,image/tiff tif tiff,image/svg+xml svg," +
  "audio/mpeg mp3,audio/ogg ogg oga opus,audio/mp4 m4a,audio/aac aac,audio/wav wav," +
  "audio/flac flac,audio/webm weba,video/mp4 mp4 m4v,video/webm webm,video/quicktime mov," +
  "video/mpeg mpg mpeg,video/ogg ogv,video/x-matroska mkv,text/plain txt log,text/csv csv," +
  "text/markdown md,application/json json,application/pdf pdf,application/zip zip";

let byExtension: Map<string, string> | undefined;

/** The media type that a file's name implies. */
export function mediaTypeOf(filename: string): string {
  byExtension ??= new Map(
    KNOWN.split(",").flatMap((entry) => {
      const [type = "", ...extensions] = entry.split(" ");
      return extensions.map((extension) => [extension, type]);
    }),
  );
  const extension = /\.(\w+)$/.exec(filename)?.[1] ?? "";
  return byExtension.get(extension.toLowerCase()) ?? "application/octet-stream";
}
