import { type Client, dataUri, DiscordError, snowflakeAt } from "routecord";

/** Every byte value, so that a transport that treats a file as text is caught. */
export const BYTES = Uint8Array.from({ length: 300_000 }, (_, at) => at % 256);

/** Two uploads, an error, a paged read and two helpers. */
export async function everyday({ channels, messages }: Client, channelId: string) {
  const stream = { name: "é.txt", data: new Blob(["streamed"]).stream() };
  await Promise.all([
    messages.create(channelId, { content: "first", files: [new File([BYTES], "a.bin")] }),
    messages.create(channelId, { content: "second", files: [stream] }),
  ]);
  const code = await channels
    .delete(channelId, { reason: "naïve" })
    .catch((error: unknown) => error instanceof DiscordError && error.code);
  const contents = [];
  for await (const { content } of messages.list.all(channelId)) contents.push(content);
  const helpers = [dataUri(BYTES.subarray(250, 256), "a/b"), snowflakeAt(new Date(1420070400001))];
  return { code, contents, helpers };
}
