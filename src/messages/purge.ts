import type { ChannelId, Client, MessageId, MessageResponse } from "../../generated/index.ts";
import { ArgumentError } from "../errors/errors.ts";
import { booleanOption, checkOptionNames } from "../errors/option-checks.ts";
import { SNOWFLAKE, snowflakeTime } from "../helpers/snowflake.ts";
import {
  hasCode,
  MISSING_PERMISSIONS,
  NOT_IN_A_DM,
  SYSTEM_MESSAGE,
  TOO_OLD_FOR_BULK,
  UNKNOWN_MESSAGE,
} from "./error-codes.ts";

export interface PurgeOptions {
  /** The most messages to delete. Those that are spared do not count. */
  count: number;
  /** Deletes only messages older than this one. `snowflakeAt` gives the id for a time. */
  before?: MessageId | undefined;
  /** Deletes only messages newer than this one, and reads no further back. */
  after?: MessageId | undefined;
  /** Returns true for a message to delete. Default: all. */
  filter?: ((message: MessageResponse) => unknown) | undefined;
  /** Deletes pinned messages too. Default false. */
  includePinned?: boolean | undefined;
  /** For the audit log. */
  reason?: string | undefined;
  signal?: AbortSignal | undefined;
  /** Called after each delete, with how many messages have been deleted so far. */
  onProgress?: ((deleted: number) => unknown) | undefined;
}

type Messages = Client["messages"];

const OPTIONS = [
  "count",
  "before",
  "after",
  "filter",
  "includePinned",
  "reason",
  "signal",
  "onProgress",
] satisfies (keyof PurgeOptions)[];

const BULK_SIZE = 100;
/** Discord's limit is 14 days. The rest allows for the wait in the limiter, and for a slow clock. */
const BULK_AGE_MS = (14 * 24 * 60 - 5) * 60_000;
/** The types of message that Discord's docs mark as not deletable, such as a thread's starter. */
const UNDELETABLE = new Set([1, 2, 3, 4, 5, 21]);

/**
 * Deletes up to `count` of a channel's messages, newest first, and resolves to how many it deleted.
 * It deletes 100 at a time where Discord allows that, and otherwise one by one.
 */
export async function purge(
  { messages }: Pick<Client, "messages">,
  channelId: ChannelId,
  options: PurgeOptions,
): Promise<number> {
  checkOptions(options);
  const { reason, signal, onProgress } = options;
  const call = { reason, signal };
  let deleted = 0;
  let mayBulk = true;
  /** In a DM the bot can delete only its own, and each 403 counts towards a ban. */
  const otherAuthors = new Set<string>();

  async function deleteInBulk(batch: MessageResponse[]): Promise<boolean> {
    try {
      await messages.bulkDelete(channelId, { messages: batch.map(({ id }) => id) }, call);
      return true;
    } catch (error) {
      // The bot's own messages can still go one by one.
      if (!hasCode(error, NOT_IN_A_DM, MISSING_PERMISSIONS, TOO_OLD_FOR_BULK)) throw error;
      mayBulk = false;
      return false;
    }
  }

  async function deleteOne({ id, author }: MessageResponse): Promise<boolean> {
    if (otherAuthors.has(author.id)) return false;
    try {
      await messages.delete(channelId, id, call);
      return true;
    } catch (error) {
      if (hasCode(error, NOT_IN_A_DM)) otherAuthors.add(author.id);
      else if (!hasCode(error, UNKNOWN_MESSAGE, SYSTEM_MESSAGE)) throw error;
      return false;
    }
  }

  async function report(count: number): Promise<void> {
    deleted += count;
    await onProgress?.(deleted);
  }

  for await (const batch of batchesOf(messages, channelId, options)) {
    // Asked again here, since the search for a batch can be long.
    const recent = batch.filter(isRecent);
    const isBulk = mayBulk && recent.length > 1 && (await deleteInBulk(recent));
    if (isBulk) await report(recent.length);
    for (const message of batch.slice(isBulk ? recent.length : 0)) {
      if (await deleteOne(message)) await report(1);
    }
  }
  return deleted;
}

/** The messages to delete, newest first. It holds one page and one batch at most. */
async function* batchesOf(
  messages: Messages,
  channelId: ChannelId,
  { count, before, after, filter, includePinned, signal }: PurgeOptions,
): AsyncGenerator<MessageResponse[]> {
  if (count === 0) return;
  let batch: MessageResponse[] = [];
  for await (const message of messages.list.all(channelId, { before, signal })) {
    signal?.throwIfAborted();
    if (after !== undefined && BigInt(message.id) <= BigInt(after)) break;
    const isSpared = UNDELETABLE.has(message.type) || (message.pinned && !includePinned);
    if (!isSpared && (!filter || (await filter(message)))) {
      batch.push(message);
      if (--count === 0) break;
    }
    // Nothing further back can join a bulk delete, so there is no use in waiting for more.
    if (batch.length === BULK_SIZE || !isRecent(message)) {
      yield batch;
      batch = [];
    }
  }
  yield batch;
}

function isRecent({ id }: MessageResponse): boolean {
  return Date.now() - snowflakeTime(id) < BULK_AGE_MS;
}

/** A bound or filter that was taken for none would delete what it was meant to spare. */
function checkOptions(options: PurgeOptions): void {
  const { count, before, after, filter, onProgress } = Object(options) as PurgeOptions;
  if (!(Number.isInteger(count) || count === Infinity) || count < 0) {
    throw new ArgumentError("count", "must be a whole number: the most messages to delete");
  }
  checkOptionNames(options, OPTIONS);
  booleanOption("includePinned", options.includePinned, false);
  for (const [name, id] of Object.entries({ before, after })) {
    if (id === undefined || (typeof id === "string" && SNOWFLAKE.test(id))) continue;
    throw new ArgumentError(name, "must be a message's id, or snowflakeAt(time)");
  }
  for (const [name, callback] of Object.entries({ filter, onProgress })) {
    if (callback === undefined || typeof callback === "function") continue;
    throw new ArgumentError(name, "must be a function");
  }
}
