// resources/message, unless a rule names another page.
import {
  CALLBACK,
  CHANNEL,
  DAY_MS,
  FORWARD,
  isForumType,
  isSystemType,
  MESSAGE_FLAG,
} from "../api/constants.ts";
import {
  fieldsOf,
  idsOf,
  isFields,
  lengthOf,
  objectsOf,
  present,
  textOf,
  type Fields,
} from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import { createdAtMs } from "../api/snowflakes.ts";
import { filenameOf, keptAttachments } from "../store/attachments.ts";
import type { Context } from "../store/context.ts";
import { flagsAfter, isDangling } from "../store/messages.ts";
import { emojiKey, emojisOn } from "../store/reactions.ts";
import type { Row } from "../store/store.ts";
import { refuseInDm } from "./channel-types.ts";
import { checkComponents, checkLayout, checkMedia, checkModal } from "./components.ts";
import { isEmoji } from "./fields.ts";
import { checkPoll } from "./polls.ts";
import {
  badLength,
  refuseIfAny,
  repeats,
  required,
  type Check,
  type Checks,
  type Problem,
} from "./problems.ts";

/** The fields that Components V2 replaces. */
const LEGACY_FIELDS = ["content", "embeds", "sticker_ids", "poll", "shared_client_theme"];

/** Checks the message in a call's body, on whichever route carries one. */
export function checkMessage(context: Context): void {
  const { route, call, body } = context;
  const place = route.operation.wire?.message;
  if (!place || (place === "message" && !body.message)) return;
  if (place === "data" && body.type !== CALLBACK.message && body.type !== CALLBACK.update) return;
  const sent = place === true ? body : fieldsOf(body[place]);

  const edits = call.method === "PATCH" || (place === "data" && body.type === CALLBACK.update);
  const old = edits ? namedMessage(context) : undefined;
  // An edit is judged by the message that it leaves. Of an unknown one, only what was sent is known.
  const whole = !edits || old !== undefined;
  const result = old
    ? {
        ...old.value,
        ...sent,
        flags: flagsAfter(old.value, sent),
        attachments: keptAttachments(old.value, sent),
      }
    : sent;

  const filenames = [
    ...(old ? objectsOf(result.attachments).map(({ filename }) => textOf(filename)) : []),
    ...call.files.map((file) => filenameOf(file, sent)),
  ];
  const problems = [
    ...checkText(sent),
    ...checkPoll(sent, old),
    ...checkComponents(sent),
    ...(whole ? checkMedia(sent, filenames) : []),
    ...checkFlag(result, whole),
  ];
  refuseIfAny(
    problems.map((problem) => ({
      ...problem,
      path: place === true ? problem.path : [place, ...problem.path],
    })),
  );
  if (whole && call.files.length === 0 && isEmpty(result))
    refuse(400, 50006, "Cannot send an empty message");
}

function namedMessage({ world, store, params }: Context): Row | undefined {
  const interaction = world.interactions.get(
    params.interaction_token ?? params.webhook_token ?? "",
  );
  const id = params.message_id ?? interaction?.originalId ?? interaction?.messageId;
  const message = id === undefined ? undefined : store.find("message", [id]);
  return message?.madeUp ? undefined : message;
}

function holds(value: unknown): boolean {
  if (typeof value === "string") return value.trim() !== "";
  return Array.isArray(value) ? value.length > 0 : isFields(value);
}

function isEmpty(message: Fields): boolean {
  const parts = [...LEGACY_FIELDS, "components", "attachments", "sticker_items"];
  return (
    fieldsOf(message.message_reference).type !== FORWARD &&
    !parts.some((name) => holds(message[name]))
  );
}

function* checkText({ content, embeds, allowed_mentions }: Fields): Iterable<Problem> {
  // The schema allows the 4,000 that only a person with Nitro can send.
  if (lengthOf(content) > 2000) yield badLength(["content"], 0, 2000);

  let size = 0;
  for (const [position, embed] of objectsOf(embeds).entries()) {
    const { title, description, footer, author, fields } = embed;
    const texts = [title, description, fieldsOf(footer).text, fieldsOf(author).name];
    for (const { name, value } of objectsOf(fields)) texts.push(name, value);
    for (const text of texts) size += lengthOf(text);
    if (!Object.entries(embed).some(([name, part]) => name !== "type" && holds(part))) {
      yield required(["embeds", position, "description"]);
    }
  }
  if (size > 6000) {
    yield {
      path: ["embeds"],
      code: "MAX_EMBED_SIZE_EXCEEDED",
      message: "Embed size exceeds maximum size of 6000",
    };
  }

  const mentions = fieldsOf(allowed_mentions);
  for (const kind of idsOf(mentions.parse).filter((name) => holds(mentions[name]))) {
    const message = `parse:["${kind}"] and ${kind}: [ids...] are mutually exclusive.`;
    yield { path: ["allowed_mentions"], code: "MESSAGE_ALLOWED_MENTIONS_PARSE_EXCLUSIVE", message };
  }
}

function* checkFlag(message: Fields, whole: boolean): Iterable<Problem> {
  const v2 = Boolean(Number(message.flags) & MESSAGE_FLAG.componentsV2);
  if (v2 || whole) yield* checkLayout(message, v2);
  for (const name of v2 ? LEGACY_FIELDS.filter((field) => holds(message[field])) : []) {
    yield {
      path: [name],
      code: "MESSAGE_CANNOT_USE_LEGACY_FIELDS_WITH_COMPONENTS_V2",
      message: `The '${name}' field cannot be used when using MessageFlags.IS_COMPONENTS_V2`,
    };
  }
}

/** This has a code of its own, so it comes before the schema, which states the same bounds. */
export function checkBulkDeleteSize({ route, body: { messages } }: Context): void {
  if (route.key !== "POST /channels/{}/messages/bulk-delete" || !Array.isArray(messages)) return;
  if (messages.length >= 2 && messages.length <= 100) return;
  refuse(400, 50016, "You must provide at least 2 and fewer than 100 messages to delete.");
}

function* checkBulkDelete({ call, body }: Context): Iterable<Problem> {
  const ids = idsOf(body.messages);
  if (ids.some((id) => call.arrivedAtMs - createdAtMs(id) > 14 * DAY_MS)) {
    refuse(400, 50034, "You can only bulk delete messages that are under 14 days old.");
  }
  for (const position of repeats(ids)) {
    yield {
      path: ["messages", position],
      code: "SET_TYPE_ALREADY_CONTAINS_VALUE",
      message: "The set already contains this value",
    };
  }
}

function* checkCreate({ store, params, body }: Context): Iterable<Problem> {
  const type = store.find("channel", [params.channel_id!])?.value.type;
  if (type === CHANNEL.category || isForumType(type))
    refuse(400, 50008, "Cannot send messages in a non-text channel");
  const reference = fieldsOf(body.message_reference);
  const ids = [textOf(reference.message_id)];
  const path = ["message_reference"];
  if (reference.type === FORWARD && !reference.channel_id)
    return yield required([...path, "channel_id"]);
  // A reply can do without its message, and a forward cannot.
  if (
    reference.message_id &&
    (reference.fail_if_not_exists !== false || reference.type === FORWARD) &&
    isDangling(store, params.channel_id!, reference)
  ) {
    yield { path, code: "MESSAGE_REFERENCE_UNKNOWN_MESSAGE", message: "Unknown message" };
  }
  const source = store.find("message", ids)?.value;
  if (source && reference.type === FORWARD && (isSystemType(source.type) || source.poll)) {
    yield { path, code: "MESSAGE_REFERENCE_INVALID_TYPE", message: "Cannot forward this message" };
  }
}

/** interactions/receiving-and-responding */
function* checkAnswer({ body }: Context): Iterable<Problem> {
  const data = fieldsOf(body.data);
  if (body.type === CALLBACK.modal) yield* checkModal(data);
  if (body.type === CALLBACK.deferredMessage && Number(data.flags) & ~MESSAGE_FLAG.ephemeral) {
    const message = "A deferral can only have the EPHEMERAL flag";
    yield { path: ["data", "flags"], code: "MESSAGE_FLAGS_INVALID", message };
  }
}

const checkAuthor: Check = (context) => {
  const { content, embeds, components } = context.body;
  const { author, type } = namedMessage(context)?.value ?? {};
  if (author && isSystemType(type)) refuse(403, 50021, "Cannot execute action on a system message");
  if (
    author &&
    fieldsOf(author).id !== context.store.botId &&
    Object.keys(present({ content, embeds, components })).length > 0
  ) {
    refuse(403, 50005, "Cannot edit a message authored by another user");
  }
};

/** Users report the code: https://github.com/victornpb/undiscord/issues/76 */
const checkDelete: Check = (context) => {
  const { store, params } = context;
  const author = namedMessage(context)?.value.author;
  if (!author || fieldsOf(author).id === store.botId) return;
  if (store.find("channel", [params.channel_id!])?.value.type === CHANNEL.dm) refuseInDm();
};

const checkCrosspost: Check = (context) => {
  if (Number(namedMessage(context)?.value.flags) & MESSAGE_FLAG.crossposted)
    refuse(400, 40033, "This message has already been crossposted");
};

/** topics/opcodes-and-status-codes gives this limit, and the next. */
const checkPin: Check = ({ store, params }) => {
  if (store.count("pin", params.channel_id!) < 250 || store.find("pin", [params.message_id!]))
    return;
  refuse(400, 30003, "Maximum number of pins reached (250)");
};

const checkReaction: Check = ({ store, params }) => {
  const emoji = params.emoji_name!;
  const id = /:(\d+)>?$/.exec(emoji)?.[1];
  if (!isEmoji(store, { id, name: emoji })) refuse(400, 10014, "Unknown Emoji");
  const message = store.find("message", [params.message_id!]);
  const emojis = message ? emojisOn(message) : [];
  if (emojis.length >= 20 && !emojis.includes(emojiKey(emoji)))
    refuse(400, 30010, "Maximum number of reactions reached (20)");
};

export const MESSAGE_RULES: Checks = {
  "POST /channels/{}/messages": checkCreate,
  "PATCH /channels/{}/messages/{}": checkAuthor,
  "DELETE /channels/{}/messages/{}": checkDelete,
  "POST /channels/{}/messages/{}/crosspost": checkCrosspost,
  "POST /channels/{}/messages/bulk-delete": checkBulkDelete,
  "PUT /channels/{}/messages/pins/{}": checkPin,
  "PUT /channels/{}/pins/{}": checkPin,
  "PUT /channels/{}/messages/{}/reactions/{}/@me": checkReaction,
  "POST /interactions/{}/{}/callback": checkAnswer,
};
