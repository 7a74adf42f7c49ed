import type { Call, UploadedFile } from "../api/call.ts";
import { componentsIn } from "../api/components.ts";
import { FORWARD, MESSAGE, MESSAGE_FLAG } from "../api/constants.ts";
import { fieldsOf, isFields, objectsOf, textOf, type Fields } from "../api/fields.ts";
import { describeUpload, keptAttachments, linked } from "./attachments.ts";
import { referenceTo } from "./notices.ts";
import { openPoll } from "./polls.ts";
import { isOutside } from "./resources.ts";
import type { Row, Store } from "./store.ts";

/** Discord says "a few minutes". */
const NONCE_MS = 120_000;
/** An edit can neither set nor clear these flags. */
const FIXED_FLAGS =
  MESSAGE_FLAG.crossposted |
  MESSAGE_FLAG.hasThread |
  MESSAGE_FLAG.ephemeral |
  MESSAGE_FLAG.hasSnapshot;

/** Turns what a caller sends into messages. */
export class Messages {
  /** By the path of their URL. */
  readonly uploads = new Map<string, UploadedFile>();
  readonly #nonces = new Map<string, { message: Row; untilMs: number }>();
  readonly #store: Store;
  readonly #origin: string;

  /** Attachments can be downloaded from `origin`. */
  constructor(store: Store, origin: string) {
    this.#store = store;
    this.#origin = origin;
  }

  /** The stored message, as Discord would send it. */
  get(id: string): Fields | undefined {
    const row = this.#store.find("message", [id]);
    return row && this.#store.view(row);
  }

  create(channelId: string, body: Fields, call: Call, fixed: Fields = {}): Row {
    const store = this.#store;
    const nonce =
      store.enabled && body.nonce != null
        ? JSON.stringify([call.headers.authorization, body.nonce])
        : undefined;
    const first = nonce && body.enforce_nonce ? this.#nonces.get(nonce) : undefined;
    if (first && call.arrivedAtMs < first.untilMs) return first.message;

    const message = store.add("message", [textOf(fixed.id) || store.nextId()], {
      ...asStored(this.#store, body, call, this.attach(channelId, body, call.files)),
      // Only an answer to an interaction can be ephemeral.
      ...(!call.interaction && { flags: Number(body.flags) & ~MESSAGE_FLAG.ephemeral }),
      ...(isFields(body.message_reference) && this.#referring(channelId, body)),
      ...fixed,
      channel_id: channelId,
    });
    if (nonce) this.#nonces.set(nonce, { message, untilMs: call.arrivedAtMs + NONCE_MS });
    return message;
  }

  edit(message: Row, body: Fields, call: Call): Row {
    const channelId = textOf(message.value.channel_id);
    const kept = keptAttachments(message.value, body);
    const flags = flagsAfter(message.value, body);
    const text = flags & MESSAGE_FLAG.componentsV2 ? body.components : body.content;
    return this.#store.update(message, {
      ...asStored(this.#store, body, call, [...kept, ...this.attach(channelId, body, call.files)]),
      ...(text !== undefined && { mentions: null }),
      channel_id: channelId,
      flags,
      edited_timestamp: new Date(call.arrivedAtMs).toISOString(),
    });
  }

  attach(channelId: string, body: Fields, files: UploadedFile[]): Fields[] {
    return files.map((file) => {
      const attachment = describeUpload(file, body);
      const id = this.#store.nextId();
      const path = `/attachments/${channelId}/${id}/${encodeURIComponent(textOf(attachment.filename))}`;
      if (this.#store.enabled) this.uploads.set(path, file);
      const url = this.#origin + path;
      return { ...attachment, id, url, proxy_url: url };
    });
  }

  /** The fields of a reply or a forward. A reply to a message that is not there is a plain message. */
  #referring(channelId: string, body: Fields): Fields {
    const store = this.#store;
    const reference = fieldsOf(body.message_reference);
    const { type, message_id, channel_id } = reference;
    const id = textOf(message_id);
    if (type !== FORWARD) {
      if (isDangling(store, channelId, reference)) return { message_reference: undefined };
      return { type: MESSAGE.reply, message_reference: referenceTo(store, channelId, id) };
    }
    const source = store.view(store.named("message", [id], { channel_id }));
    return {
      flags: (Number(body.flags) & ~MESSAGE_FLAG.ephemeral) | MESSAGE_FLAG.hasSnapshot,
      message_reference: { ...referenceTo(store, source.channel_id, id), type },
      message_snapshots: source.message_snapshots ?? [{ message: source }],
    };
  }
}

/** Whether a new message in this channel refers to nothing. Only a forward leaves its channel. */
export function isDangling(store: Store, channelId: string, reference: Fields): boolean {
  const ids = [textOf(reference.message_id)];
  const sourceId = reference.type === FORWARD ? reference.channel_id : channelId;
  return store.lacks("message", ids) || isOutside(store.find("message", ids), sourceId);
}

export function flagsAfter(message: Fields, edit: Fields): number {
  const old = Number(message.flags);
  const given = Number(edit.flags ?? old) & ~(MESSAGE_FLAG.loading | FIXED_FLAGS);
  return given | (old & (FIXED_FLAGS | MESSAGE_FLAG.componentsV2));
}

/** Adds what Discord adds to the parts of a message that were sent. */
function asStored(
  store: Store,
  body: Fields,
  { arrivedAtMs, params }: Call,
  attachments: Fields[],
): Fields {
  const { content, embeds, components, poll } = body;
  const byToken = params.webhook_token ?? params.interaction_token;
  return {
    ...body,
    content: typeof content === "string" ? content.trim() : content,
    allowed_mentions: body.allowed_mentions ?? (byToken && { parse: ["users"] }),
    attachments,
    embeds:
      embeds && objectsOf(linked(embeds, attachments)).map((embed) => ({ ...embed, type: "rich" })),
    components: components && numbered(withEmojiNames(store, linked(components, attachments))),
    poll: poll && openPoll(fieldsOf(withEmojiNames(store, poll)), arrivedAtMs),
  };
}

/** A custom emoji may be sent by its id alone, and comes back with its name. */
function withEmojiNames(store: Store, part: unknown): unknown {
  return JSON.parse(JSON.stringify(part), (name, value) => {
    if (name !== "emoji" || !value?.id) return value;
    return store.list("emoji", `id ${value.id}`)[0]?.value ?? value;
  });
}

/** A component with no id gets the lowest that is free. */
export function numbered(given: unknown): unknown {
  const components = structuredClone(given);
  const all = componentsIn({ components }).map(({ component }) => component);
  const taken = new Set(all.map(({ id }) => id));
  let next = 1;
  for (const component of all) {
    while (taken.has(next)) next++;
    component.id ||= next++;
  }
  return components;
}
