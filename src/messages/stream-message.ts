import type { MessageResponse } from "../../generated/index.ts";
import {
  DiscordError,
  OutcomeUnknownError,
  RefusedError,
  RoutecordError,
} from "../errors/errors.ts";
import { checkOptionNames } from "../errors/option-checks.ts";
import { hasCode, UNKNOWN_MESSAGE } from "./error-codes.ts";
import { checkMaxLength, LOOKAHEAD, MESSAGE_LENGTH, nextPart, START } from "./next-part.ts";
import type { SplitOptions } from "./split-message.ts";
import {
  type MessageFields,
  type StreamClient,
  type StreamTarget,
  type Writer,
  writerFor,
} from "./stream-target.ts";
import { TextBuffer } from "./text-buffer.ts";
import { openText, type TextSource } from "./text-source.ts";

export interface StreamOptions extends SplitOptions, MessageFields {
  /** Cancels the source. What has come gets 2 s more to be written. */
  signal?: AbortSignal | undefined;
}

const OPTIONS = [
  "flags",
  "allowed_mentions",
  "message_reference",
  "username",
  "avatar_url",
  "thread_name",
  "maxLength",
  "signal",
] satisfies (keyof StreamOptions)[];

/** A stream's text could not all be written. `cause` says why, and the source has been cancelled. */
export class IncompleteStreamError extends RoutecordError {
  override readonly name = "IncompleteStreamError";
  /** Those that were written, as Discord last gave them. */
  declare readonly messages: readonly MessageResponse[];
  /** The text that had come from the source and is in none of `messages`. */
  declare readonly unsent: string;
  /** What the source threw, if it failed too. */
  declare readonly sourceError: unknown;

  constructor(
    cause: unknown,
    details: Pick<IncompleteStreamError, "messages" | "unsent" | "sourceError">,
  ) {
    const why = String(Object(cause).message ?? cause);
    const were = cause instanceof OutcomeUnknownError ? "may not have been" : "were not";
    super(undefined, `${details.unsent.length} characters ${were} written (${why})`, { cause });
    Object.assign(this, details);
  }
}

/** A source that is faster than Discord is read no further ahead than this. */
const READ_AHEAD = 4 * MESSAGE_LENGTH;
const ABORT_GRACE_MS = 2000;
/** A longer wait is left to the limiter, which holds it to `maxWaitMs` and keeps the edit's place. */
const MAX_HOLD_MS = 5000;
/** A fence whose line has not ended, or half of a character. */
const UNFINISHED = /(?<=^|\n)[ \t]*(?:``?|`{3,}[\w+#.-]*[ \t\r]*)$|[\ud800-\udbff]$/;

/**
 * Writes text to a channel, an interaction or a webhook as it comes, and resolves with the messages
 * once it is all there. It pings nobody unless `allowed_mentions` says so.
 *
 * If the source throws or `signal` aborts, it writes what came and rejects with that error. If
 * Discord does not take the text, it rejects with an `IncompleteStreamError`, which holds the rest.
 */
export async function streamMessage(
  discord: StreamClient,
  target: StreamTarget,
  chunks: TextSource,
  options?: StreamOptions,
): Promise<MessageResponse[]> {
  const { maxLength: given, signal, ...fields } = options ?? {};
  const buffer = new TextBuffer(openText(chunks), READ_AHEAD);
  const calls = new AbortController();
  let grace: ReturnType<typeof setTimeout> | undefined;
  function onAbort(): void {
    buffer.stop(signal!.reason);
    grace = setTimeout(() => calls.abort(signal!.reason), ABORT_GRACE_MS);
  }

  try {
    checkOptionNames(options, OPTIONS);
    signal?.throwIfAborted();
    signal?.addEventListener("abort", onAbort);
    const maxLength = checkMaxLength(given, MESSAGE_LENGTH);
    const writer = writerFor(discord, target, fields, { signal: calls.signal });
    const messages = await writeAll(writer, buffer, maxLength);
    if ("error" in buffer.end!) throw buffer.end.error;
    return messages;
  } finally {
    buffer.stop(undefined);
    signal?.removeEventListener("abort", onAbort);
    clearTimeout(grace);
  }
}

/**
 * Makes one call at a time, each with the latest text, and finishes a message before it starts the
 * next. Edits are spread over the rate limit, so that there is room for the last word at once.
 */
async function writeAll(
  writer: Writer,
  buffer: TextBuffer,
  maxLength: number,
): Promise<MessageResponse[]> {
  const messages: MessageResponse[] = [];
  let context = START;
  /** The message that holds the start of the buffer, and how much of the buffer it holds. */
  let open: { message: MessageResponse; content: string; length: number } | undefined;
  let nextEditAtMs = 0;
  const isFinal = (): boolean => !!buffer.end || buffer.text.length >= maxLength + LOOKAHEAD;

  try {
    while (buffer.text || !buffer.end) {
      const final = isFinal();
      const text = final ? buffer.text : buffer.text.replace(UNFINISHED, "");
      const part = nextPart(text, context, maxLength);
      const { content, length } = part;

      // Text that a cut takes off a message would show nowhere until that cut is final.
      if (content && content !== open?.content && (final || length >= (open?.length ?? 0))) {
        if (open && !final && nextEditAtMs > performance.now()) {
          await hold(buffer, nextEditAtMs - performance.now(), isFinal);
          nextEditAtMs = 0;
          continue;
        }
        try {
          const message = await (open ? writer.edit(open.message, content) : writer.post(content));
          open = { message, content, length };
          nextEditAtMs = performance.now() + Math.min(writer.paceMs(message), MAX_HOLD_MS);
        } catch (error) {
          if (!open || final || !mayPass(error)) throw error;
          // The next edit mends it. Until then, what the message holds is unknown.
          open.content = "";
          if (!isFinal()) await buffer.changed();
        }
        if (!final) continue;
      }

      if (final || (!content && text.trim())) {
        if (open && content) messages.push(open.message);
        if (content) open = undefined;
        context = part.context;
        buffer.drop(length);
      } else {
        await buffer.changed();
      }
    }
    await writer.ready;
    return messages;
  } catch (cause) {
    if (hasCode(cause, UNKNOWN_MESSAGE)) open = undefined;
    if (open) messages.push(open.message);
    const unsent = buffer.text.slice(open?.length);
    throw new IncompleteStreamError(cause, { messages, unsent, sourceError: buffer.end?.error });
  }
}

/** Waits here for the rate limit, since an edit that waits in the limiter grows stale there. */
async function hold(buffer: TextBuffer, waitMs: number, isOver: () => boolean): Promise<void> {
  const due = Promise.withResolvers<true>();
  const timer = setTimeout(due.resolve, waitMs, true);
  while (!isOver() && !(await Promise.race([due.promise, buffer.changed()])));
  clearTimeout(timer);
}

/** An outage or a long rate limit may be over by the next edit. A refusal will not be. */
function mayPass(error: unknown): boolean {
  if (error instanceof DiscordError) return error.status >= 500;
  return error instanceof RoutecordError && !(error instanceof RefusedError);
}
