import type { Shape } from "../route-index/schemas.ts";
import type { Call, UploadedFile } from "./call.ts";
import { MessageStore, type StoredMessage } from "./message-store.ts";
import { isFields, type Fields, type Samples } from "./samples.ts";
import { createdAtMs } from "./snowflakes.ts";

/** Discord says "a few minutes". */
const NONCE_MS = 120_000;
const REPLY = 19;

export interface MessageSetting {
  shape: Shape;
  samples: Samples;
  nextId: () => string;
  /** Where attachments can be downloaded from. */
  origin: string;
  botId: string;
  store: boolean;
}

/** Turns what a caller sends into messages, and remembers them. */
export class Messages {
  readonly store = new MessageStore();
  /** By the path of their URL. */
  readonly uploads = new Map<string, UploadedFile>();
  readonly #nonces = new Map<string, { message: StoredMessage; untilMs: number }>();
  readonly #setting: MessageSetting;

  constructor(setting: MessageSetting) {
    this.#setting = setting;
  }

  /** A whole message from some of its fields. */
  build(fields: Fields): StoredMessage {
    const { shape, samples, nextId, botId } = this.#setting;
    const id = typeof fields.id === "string" ? fields.id : nextId();
    const given = {
      type: 0,
      author: { id: botId, username: "bot", discriminator: "0", bot: true },
      timestamp: new Date(createdAtMs(id) || 0).toISOString(),
      ...fields,
      id,
      content: fields.content ?? "",
    };
    return samples.fill(shape, given, {}) as StoredMessage;
  }

  keep(message: StoredMessage): StoredMessage {
    if (this.#setting.store) this.store.put(message);
    return message;
  }

  /** A message that was never seen is made up, so that a test need not create it first. */
  find(id: string, channelId: string): StoredMessage | undefined {
    if (this.store.wasDeleted(id)) return undefined;
    return this.store.get(id) ?? this.build({ id, channel_id: channelId });
  }

  delete(id: string): void {
    if (this.#setting.store) this.store.delete(id);
  }

  create(channelId: string, body: Fields, call: Call, fixed?: Fields): StoredMessage {
    const nonce =
      this.#setting.store && body.nonce != null
        ? JSON.stringify([call.headers.authorization, body.nonce])
        : undefined;
    const first = nonce && body.enforce_nonce ? this.#nonces.get(nonce) : undefined;
    if (first && call.arrivedAtMs < first.untilMs) return first.message;

    const reference = body.message_reference;
    const message = this.build({
      ...body,
      ...(isFields(reference) && {
        type: reference.type ? 0 : REPLY,
        message_reference: { channel_id: channelId, ...reference },
      }),
      id: this.#setting.nextId(),
      ...fixed,
      channel_id: channelId,
      embeds: rich(body.embeds),
      attachments: this.#attach(channelId, body, call.files),
    });
    if (nonce) this.#nonces.set(nonce, { message, untilMs: call.arrivedAtMs + NONCE_MS });
    return this.keep(message);
  }

  /** `attachments` lists what stays; without it, everything does. */
  edit(message: StoredMessage, body: Fields, call: Call): StoredMessage {
    const kept = (message.attachments as Fields[]).filter(
      ({ id }) => body.attachments === undefined || listed(body, id),
    );
    const edited = this.build({
      ...message,
      ...body,
      id: message.id,
      channel_id: message.channel_id,
      edited_timestamp: new Date(call.arrivedAtMs).toISOString(),
      embeds: "embeds" in body ? rich(body.embeds) : message.embeds,
      attachments: [...kept, ...this.#attach(message.channel_id, body, call.files)],
    });
    return this.keep(edited);
  }

  #attach(channelId: string, body: Fields, files: UploadedFile[]): Fields[] {
    const { nextId, origin, store } = this.#setting;
    return files.map((file) => {
      const entry = listed(body, /\d+/.exec(file.field)?.[0]);
      const filename = typeof entry?.filename === "string" ? entry.filename : file.name;
      const id = nextId();
      const path = `/attachments/${channelId}/${id}/${encodeURIComponent(filename)}`;
      if (store) this.uploads.set(path, file);
      const url = origin + path;
      const size = file.bytes.length;
      return { ...entry, id, filename, size, content_type: file.contentType, url, proxy_url: url };
    });
  }
}

function listed({ attachments }: Fields, id: unknown): Fields | undefined {
  const entries = Array.isArray(attachments) ? attachments.filter(isFields) : [];
  return entries.find((entry) => String(entry.id) === id);
}

function rich(embeds: unknown): unknown[] {
  return Array.isArray(embeds) ? embeds.map((embed) => ({ ...embed, type: "rich" })) : [];
}
