import type { Call, UploadedFile } from "../api/call.ts";
import { MESSAGE_FLAG } from "../api/constants.ts";
import { fieldsOf, isFields, objectsOf, textOf, type Fields } from "../api/fields.ts";
import { componentsIn } from "../api/components.ts";
import type { Row, Store } from "./store.ts";

/** Discord says "a few minutes". */
const NONCE_MS = 120_000;
const REPLY = 19;
const HOUR_MS = 3_600_000;
/** An edit cannot take these flags off. */
const LASTING_FLAGS = MESSAGE_FLAG.ephemeral | MESSAGE_FLAG.componentsV2;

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

    const reference = body.message_reference;
    const message = store.add("message", [textOf(fixed.id) || store.nextId()], {
      ...asStored(body, call),
      ...(isFields(reference) && {
        type: reference.type ? 0 : REPLY,
        message_reference: { channel_id: channelId, ...reference },
        referenced_message: reference.type ? undefined : this.get(textOf(reference.message_id)),
      }),
      // Only an answer to an interaction can be ephemeral.
      ...(!call.interaction && { flags: Number(body.flags) & ~MESSAGE_FLAG.ephemeral }),
      ...fixed,
      channel_id: channelId,
      attachments: this.attach(channelId, body, call.files),
    });
    if (nonce) this.#nonces.set(nonce, { message, untilMs: call.arrivedAtMs + NONCE_MS });
    return message;
  }

  edit(message: Row, body: Fields, call: Call): Row {
    const channelId = textOf(message.value.channel_id);
    return this.#store.update(message, {
      ...asStored(body, call),
      channel_id: channelId,
      flags: flagsAfter(message.value, body),
      edited_timestamp: new Date(call.arrivedAtMs).toISOString(),
      attachments: [
        ...keptAttachments(message.value, body),
        ...this.attach(channelId, body, call.files),
      ],
    });
  }

  attach(channelId: string, body: Fields, files: UploadedFile[]): Fields[] {
    return files.map((file) => {
      const entry = listed(body, /\d+/.exec(file.field)?.[0]);
      const filename = typeof entry?.filename === "string" ? entry.filename : file.name;
      const id = this.#store.nextId();
      const path = `/attachments/${channelId}/${id}/${encodeURIComponent(filename)}`;
      if (this.#store.enabled) this.uploads.set(path, file);
      const url = this.#origin + path;
      const size = file.bytes.length;
      return { ...entry, id, filename, size, content_type: file.contentType, url, proxy_url: url };
    });
  }
}

export function flagsAfter(message: Fields, edit: Fields): number {
  const old = Number(message.flags);
  const given = Number(edit.flags ?? old) & ~(MESSAGE_FLAG.loading | MESSAGE_FLAG.ephemeral);
  return given | (old & LASTING_FLAGS);
}

/** An edit's `attachments` lists what stays; without it, everything does. */
export function keptAttachments(message: Fields, edit: Fields): Fields[] {
  return objectsOf(message.attachments).filter(
    ({ id }) => edit.attachments === undefined || listed(edit, id),
  );
}

function listed({ attachments }: Fields, id: unknown): Fields | undefined {
  return objectsOf(attachments).find((entry) => String(entry.id) === id);
}

/** Adds what Discord adds to the parts of a message that were sent. */
function asStored(body: Fields, { arrivedAtMs }: Call): Fields {
  const { embeds, components, poll } = body;
  if (!embeds && !components && !poll) return body;
  return {
    ...body,
    embeds: embeds && objectsOf(embeds).map((embed) => ({ ...embed, type: "rich" })),
    components: components && numbered(components),
    poll: poll && {
      ...fieldsOf(poll),
      answers: objectsOf(fieldsOf(poll).answers).map((answer, n) => ({
        ...answer,
        answer_id: n + 1,
      })),
      expiry: new Date(
        arrivedAtMs + (Number(fieldsOf(poll).duration) || 24) * HOUR_MS,
      ).toISOString(),
    },
  };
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
