import type { Fields } from "./samples.ts";
import { compareIds } from "./snowflakes.ts";

export interface StoredMessage extends Fields {
  id: string;
  channel_id: string;
}

export interface Page {
  before?: string;
  after?: string;
  around?: string;
  limit?: number;
}

/** Each channel's messages, oldest first. */
export class MessageStore {
  readonly #channels = new Map<string, StoredMessage[]>();
  readonly #byId = new Map<string, StoredMessage>();
  readonly #deleted = new Set<string>();

  get(id: string): StoredMessage | undefined {
    return this.#byId.get(id);
  }

  wasDeleted(id: string): boolean {
    return this.#deleted.has(id);
  }

  all(channelId: string): StoredMessage[] {
    return this.#channels.get(channelId) ?? [];
  }

  /** Adds a message, or replaces the one with its id. */
  put(message: StoredMessage): void {
    const messages = this.all(message.channel_id);
    const position = countBefore(messages, message.id);
    messages.splice(position, Number(messages[position]?.id === message.id), message);
    this.#channels.set(message.channel_id, messages);
    this.#byId.set(message.id, message);
    this.#deleted.delete(message.id);
  }

  delete(id: string): void {
    this.#deleted.add(id);
    const message = this.#byId.get(id);
    if (!message) return;
    const messages = this.all(message.channel_id);
    messages.splice(countBefore(messages, id), 1);
    this.#byId.delete(id);
  }

  /** Newest first, whichever way the page was asked for. */
  page(channelId: string, { before, after, around, limit = 50 }: Page): StoredMessage[] {
    const messages = this.all(channelId);
    let end = messages.length;
    if (around !== undefined) {
      end = countBefore(messages, around) + Math.ceil(limit / 2);
    } else if (before !== undefined) {
      end = countBefore(messages, before);
    } else if (after !== undefined) {
      const position = countBefore(messages, after);
      end = position + Number(messages[position]?.id === after) + limit;
    }
    return messages.slice(Math.max(0, end - limit), end).reverse();
  }
}

function countBefore(messages: StoredMessage[], id: string): number {
  let low = 0;
  for (let high = messages.length; low < high;) {
    const middle = (low + high) >> 1;
    if (compareIds(messages[middle]!.id, id) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
