// Saves a channel's messages, oldest first, and their attachments. Run again, it adds what is new.
//   DISCORD_TOKEN=… node examples/export-channel.ts CHANNEL_ID DIRECTORY
import { mkdir, open, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ChannelId, createClient } from "routecord";
import type { MessageAttachmentResponse, MessageResponse } from "routecord";

const { DISCORD_TOKEN, DISCORD_BASE_URL } = process.env;
const [channel, parent] = process.argv.slice(2);
if (!DISCORD_TOKEN || !channel || !parent) {
  console.error("Usage: DISCORD_TOKEN=… export-channel.ts CHANNEL_ID DIRECTORY");
  process.exit(2);
}

const discord = createClient({ token: DISCORD_TOKEN, baseUrl: DISCORD_BASE_URL });
const channelId = ChannelId(channel);
const directory = join(parent, channelId);

async function download({ id, filename, url }: MessageAttachmentResponse): Promise<void> {
  const response = await fetch(url);
  if (!response.ok || !response.body) throw new Error(`${filename}: status ${response.status}`);
  // Its sender chose the name, which must neither leave the directory nor be too long for it.
  const name = filename.replaceAll(/[^\w.-]/g, "_").slice(-100);
  await writeFile(join(directory, `${id}-${name}`), response.body);
}

await mkdir(directory, { recursive: true });
const log = await open(join(directory, "messages.jsonl"), "a+");

let lastLine: string | undefined;
for await (const line of log.readLines({ autoClose: false })) lastLine = line;
const after = lastLine ? (JSON.parse(lastLine) as MessageResponse).id : "0";

let saved = 0;
for await (const message of discord.messages.list.all(channelId, { after })) {
  // Files first, so that a message in the log is complete.
  await Promise.all(message.attachments.map(download));
  await log.appendFile(`${JSON.stringify(message)}\n`);
  saved++;
}
await log.close();
console.log(`Saved ${saved} new messages in ${directory}`);
