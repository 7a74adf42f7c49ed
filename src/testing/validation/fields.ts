// What Discord does with single fields, beyond what their schemas say. A pattern names `Type.field`.
import { textOf, type Fields } from "../api/fields.ts";
import type { Store } from "../store/store.ts";

type Fault = [code: string, message: string, ...innerPath: string[]];

export interface FieldRule {
  /** Applied to text before it is measured. */
  tidy?: (text: string) => string;
  /** Says what is wrong with a value that fits its schema. */
  check?: (value: unknown, siblings: Fields, store: Store) => Fault | false;
}

const trim = (text: string): string => text.trim();
const WEB = ["http", "https"];

const RULES: [RegExp, FieldRule][] = [
  // resources/message, resources/guild and resources/user
  [/^RichEmbed(Author|Field|Footer)?\.(title|description|name|value|text)$/, { tidy: trim }],
  [/^GuildPatchRequest\w*\.name$/, { tidy: trim }],
  [
    /\.nick$|^(BotAccount|IncomingWebhook)\w+\.username$|^Webhook\w+\.name$/,
    { tidy: (text) => trim(text).replaceAll(/\s+/g, " ") },
  ],

  // https://github.com/discordjs/discord.js/pull/10984
  [
    /^(Create(Text|Forum)Thread|CreateGuildChannel|Update(DM|GroupDM|GuildChannel|Thread)Request)\w*\.name$|\.thread_name$/,
    { tidy: trim },
  ],

  // https://github.com/discord/discord-api-docs/pull/5549
  [/^(Create|Update)RoleRequest\w*\.name$/, { tidy: trim }],

  // resources/message and components/reference
  [/^RichEmbed(Author|Provider)?\.url$|^IncomingWebhook\w+\.avatar_url$/, schemes(...WEB)],
  [/^RichEmbed\w+\.(icon_)?url$|^UnfurledMediaRequest\.url$/, schemes(...WEB, "attachment")],
  [/^UnfurledMediaRequestWithAttachment\w+\.url$/, schemes("attachment")],
  [/^Button\w+\.url$/, schemes(...WEB, "discord")],

  // resources/emoji
  [/\.emoji$/, emoji((value) => value as Fields, "name")],
  [/\.emoji_(id|name)$/, emoji((_, { emoji_id: id, emoji_name: name }) => ({ id, name }))],
  [/\.unicode_emoji$/, emoji((name) => ({ name }))],
  [/^(Application)?Emoji(Create|Update)Request\.name$/, { check: checkEmojiName }],
  [/EmojiCreateRequest\.image$/, { check: checkEmojiSize }],
];

const rulesByType = new Map<string, Map<string, FieldRule | undefined>>();

export function ruleOf(type: string, field: string): FieldRule | undefined {
  return rulesByType
    .getOrInsertComputed(type, () => new Map())
    .getOrInsertComputed(field, () => RULES.find(([at]) => at.test(`${type}.${field}`))?.[1]);
}

function schemes(...known: string[]): FieldRule {
  return {
    check(url) {
      const scheme = new URL(textOf(url)).protocol.slice(0, -1);
      const message = `Scheme "${scheme}" is not supported. Scheme must be one of ('${known.join("', '")}').`;
      return !known.includes(scheme) && ["URL_TYPE_INVALID_SCHEME", message];
    },
  };
}

function emoji(
  read: (value: unknown, siblings: Fields) => Fields,
  ...innerPath: string[]
): FieldRule {
  return {
    check: (value, siblings, store) =>
      !isEmoji(store, read(value, siblings)) && ["INVALID_EMOJI", "Invalid emoji", ...innerPath],
  };
}

const PICTURE = String.raw`[\p{Emoji}--\p{ASCII}]\uFE0F?\p{Emoji_Modifier}?`;
/** Looser than `\p{RGI_Emoji}`, since Discord does not insist on variation selectors. */
const STANDARD_EMOJI = new RegExp(
  String.raw`^(?:\p{RGI_Emoji}|[#*0-9]\u20E3|${PICTURE}(?:\u200D${PICTURE})*)$`,
  "v",
);

/** A custom emoji is known by its id, and a standard one by its characters. */
export function isEmoji(store: Store, { id, name }: Fields): boolean {
  if (id == null) return STANDARD_EMOJI.test(textOf(name));
  return store.count("emoji", `id ${textOf(id)}`) > 0 || !store.lacks("emoji", ["", textOf(id)]);
}

function checkEmojiName(name: unknown): Fault | false {
  const message = "String value did not match validation regex.";
  return !/^\w+$/.test(textOf(name)) && ["STRING_TYPE_REGEX", message];
}

function checkEmojiSize(image: unknown): Fault | false {
  const size = Buffer.byteLength(textOf(image).split(",")[1]!, "base64");
  return size > 256 * 1024 && ["BINARY_TYPE_MAX_SIZE", "File cannot be larger than 256.0 kb."];
}
