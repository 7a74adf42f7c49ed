import { MESSAGE, MESSAGE_FLAG } from "./api/constants.ts";
import { fieldsOf, objectsOf, textOf, type Fields } from "./api/fields.ts";
import type { Store } from "./store/store.ts";

/** Message types that Discord's app words by itself. */
const NOTICES: Record<number, string> = {
  [MESSAGE.pinNotice]: "[pinned a message]",
  [MESSAGE.threadNotice]: "[started a thread]",
  [MESSAGE.threadStarter]: "[the thread's first message]",
  [MESSAGE.pollResult]: "[poll ended]",
};

const COMPONENTS: Record<number, string> = {
  2: "button",
  3: "select",
  5: "user select",
  6: "role select",
  7: "mentionable select",
  8: "channel select",
  9: "section",
  11: "thumbnail",
  12: "gallery",
  13: "file",
  14: "separator",
  17: "container",
};
const ROW = 1;
const TEXT_DISPLAY = 10;

/** Messages as plain text. Ids and times are left out, so it is the same on every run. */
export function transcriptOf(store: Store, channelId: string, messages: Fields[]): string {
  const guildId = textOf(store.find("channel", [channelId])?.value.guild_id);
  const numbers = new Map<string, number>();
  const nameOf = (mark: string, id: string): string => {
    if (mark === "#") return `#${textOf(store.find("channel", [id])?.value.name) || "unknown"}`;
    if (mark === "@&")
      return `@${textOf(store.find("role", [guildId, id])?.value.name) || "unknown"}`;
    return `@${textOf(store.find("user", [id])?.value.username) || `user${id}`}`;
  };
  const text = messages.flatMap(messageLines).join("\n");
  // A made-up user's name holds their id.
  const numberOf = (id: string): number => numbers.getOrInsert(id, numbers.size + 1);
  return text
    .replace(/<(@&|@!?|#)(\d+)>/g, (_, mark: string, id: string) => nameOf(mark, id))
    .replace(/<a?(:\w+:)\d+>/g, "$1")
    .replace(/<t:-?\d+(:\w)?>/g, "<time>")
    .replace(/user(\d{17,20})/g, (_, id: string) => `user${numberOf(id)}`)
    .replace(/(?<!\d)\d{17,20}(?!\d)/g, "<id>");
}

function messageLines(message: Fields): string[] {
  const flags = Number(message.flags);
  const { referenced_message: referenced } = message;
  const repliedTo =
    referenced === null
      ? "a deleted message"
      : textOf(fieldsOf(fieldsOf(referenced).author).username);
  const notes = words(
    ", ",
    message.type === MESSAGE.reply && repliedTo && `to ${repliedTo}`,
    flags & MESSAGE_FLAG.ephemeral && "ephemeral",
    message.pinned && "pinned",
  );
  const notice = flags & MESSAGE_FLAG.loading ? "[thinking]" : NOTICES[Number(message.type)];
  const [first, ...more] = linesOf(words(" ", notice, message.content));
  const author = words(" ", fieldsOf(message.author).username, notes && `(${notes})`);
  return [words(" ", `${author}:`, first), ...indented([...more, ...partLines(message)])];
}

function partLines(message: Fields): string[] {
  const { question, answers } = fieldsOf(message.poll);
  const choices = objectsOf(answers).map(
    ({ poll_media }) => `- ${textOf(fieldsOf(poll_media).text)}`,
  );
  const reactions = objectsOf(message.reactions).map(
    ({ emoji, count }) => `${emojiOf(emoji)} ${Number(count)}`,
  );
  return [
    ...objectsOf(message.message_snapshots).flatMap(({ message: forwarded }) => [
      "[forwarded]",
      ...indented([...linesOf(fieldsOf(forwarded).content), ...partLines(fieldsOf(forwarded))]),
    ]),
    ...objectsOf(message.embeds).flatMap(embedLines),
    ...objectsOf(message.attachments).map(({ filename }) => tag("file", filename)),
    ...objectsOf(message.sticker_items).map(({ name }) => tag("sticker", name)),
    ...(question ? [tag("poll", fieldsOf(question).text), ...indented(choices)] : []),
    ...objectsOf(message.components).flatMap(componentLines),
    ...(reactions.length > 0 ? [tag("reactions", reactions.join(", "))] : []),
  ];
}

function embedLines({
  title,
  author,
  description,
  fields,
  image,
  thumbnail,
  footer,
}: Fields): string[] {
  const body = [
    fieldsOf(author).name,
    description,
    ...objectsOf(fields).map(({ name, value }) => `${textOf(name)}: ${textOf(value)}`),
    thumbnail && tag("thumbnail", fileNameOf(thumbnail)),
    image && tag("image", fileNameOf(image)),
    fieldsOf(footer).text,
  ];
  return [tag("embed", title), ...indented(body.flatMap(linesOf))];
}

function componentLines(component: Fields): string[] {
  const { type, components, accessory, label, placeholder, emoji, options, items } = component;
  if (type === TEXT_DISPLAY) return linesOf(component.content);
  const children = objectsOf([components, accessory].flat()).flatMap(componentLines);
  if (type === ROW) return [children.join(" ")];
  const files = objectsOf([component, items].flat()).map(({ media, file }) =>
    fileNameOf(media ?? file),
  );
  const choices = words(" | ", ...objectsOf(options).map((option) => option.label));
  const text = words(" ", emojiOf(emoji), label, placeholder, choices && `(${choices})`, ...files);
  const kind = words(
    " ",
    component.disabled && "disabled",
    COMPONENTS[Number(type)] ?? "component",
  );
  return [tag(kind, text), ...indented(children)];
}

function emojiOf(emoji: unknown): string {
  const { id, name } = fieldsOf(emoji);
  return id ? `:${textOf(name)}:` : textOf(name);
}

/** The rest of an upload's URL holds the fake's port and ids. */
function fileNameOf(media: unknown): string {
  return textOf(fieldsOf(media).url).split("?")[0]!.split("/").at(-1)!;
}

function tag(kind: string, text: unknown): string {
  return `[${words(": ", kind, text)}]`;
}

/** Joins the parts that are text and not empty. */
function words(separator: string, ...parts: unknown[]): string {
  return parts.map(textOf).filter(Boolean).join(separator);
}

function linesOf(text: unknown): string[] {
  return textOf(text) ? textOf(text).split(/\r?\n/) : [];
}

function indented(lines: string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}
