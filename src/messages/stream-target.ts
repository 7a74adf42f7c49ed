import type {
  ApplicationId,
  ChannelId,
  Client,
  IncomingWebhookRequestPartial,
  InteractionId,
  MessageCreateRequest,
  MessageResponse,
} from "../../generated/index.ts";
import type { FieldValue } from "../client/types/body-types.ts";
import { ArgumentError } from "../errors/errors.ts";
import { SNOWFLAKE } from "../helpers/snowflake.ts";
import { ALREADY_ANSWERED, hasCode, UNKNOWN_MESSAGE } from "./error-codes.ts";

export type StreamClient = Pick<Client, "messages" | "interactions" | "webhooks" | "limits">;

/** A channel's id, an interaction (Discord's or discord.js's), or what `parseWebhookUrl` gives. */
export type StreamTarget =
  | ChannelId
  | { readonly id: InteractionId; readonly token: string; readonly application_id: ApplicationId }
  | { readonly id: string; readonly token: string; readonly applicationId: string }
  | Webhook;

interface Webhook {
  readonly id: string;
  readonly token: string;
  readonly threadId?: string | undefined;
}

/**
 * Discord's own fields. `message_reference` is for the first message in a channel, and `username`,
 * `avatar_url` and `thread_name` are for a webhook.
 */
export interface MessageFields
  extends
    Pick<MessageCreateRequest, "allowed_mentions" | "message_reference">,
    Pick<IncomingWebhookRequestPartial, "username" | "avatar_url" | "thread_name"> {
  flags?: FieldValue<MessageCreateRequest["flags"], "flags">;
}

type Fields = MessageFields & { flags: number | undefined };

/** One place's calls. */
export interface Writer {
  /** Ends when the call that prepares the place has, if there is one. */
  readonly ready?: Promise<unknown>;
  post(content: string): Promise<MessageResponse>;
  edit(message: MessageResponse, content: string): Promise<MessageResponse>;
  /** How long to leave before the next edit of that message. */
  paceMs(message: MessageResponse): number;
}

type Call = { signal: AbortSignal };

const SUPPRESS_EMBEDS = 1 << 2;
const EPHEMERAL = 1 << 6;
const LOADING = 1 << 7;
const DEFERRED_MESSAGE = 5;

export function writerFor(
  discord: StreamClient,
  target: StreamTarget,
  given: MessageFields,
  call: Call,
): Writer {
  const flags = given.flags == null ? undefined : Number(given.flags);
  if (!Number.isInteger(flags ?? 0)) {
    throw new ArgumentError("flags", "must be a number, such as MessageFlags.Ephemeral");
  }
  // Edits need it too: Discord reads the mentions of each one afresh.
  const fields = { ...given, flags, allowed_mentions: given.allowed_mentions ?? { parse: [] } };
  const { id, token, application_id, applicationId = application_id } = Object(target);
  const hasToken = SNOWFLAKE.test(id) && typeof token === "string";
  // A webhook that an application owns has that id too, but no interaction has an avatar.
  if (hasToken && applicationId && !("avatar" in Object(target))) {
    return toInteraction(discord, [id, applicationId, token], fields, call);
  }
  if (flags && flags & EPHEMERAL) {
    throw new ArgumentError("flags", "can make only an interaction's answer ephemeral");
  }
  if (hasToken) return toWebhook(discord, target as Webhook, fields, call);
  if (typeof target === "string" && SNOWFLAKE.test(target)) {
    return toChannel(discord, target, fields, call);
  }
  throw new ArgumentError(
    "target",
    "must be a channel's id, an interaction or a parsed webhook URL",
  );
}

function toChannel(
  { messages, limits }: StreamClient,
  channelId: ChannelId,
  { allowed_mentions, flags, message_reference }: Fields,
  call: Call,
): Writer {
  return {
    post(content) {
      const body = { content, allowed_mentions, flags, message_reference };
      message_reference = undefined;
      return messages.create(channelId, body, call);
    },
    edit: ({ id }, content) => messages.update(channelId, id, { content, allowed_mentions }, call),
    paceMs: () => limits.paceMs(messages.update, channelId),
  };
}

function toWebhook(
  { webhooks, limits }: StreamClient,
  { id, token, threadId: thread_id }: Webhook,
  { allowed_mentions, flags, username, avatar_url, thread_name }: Fields,
  call: Call,
): Writer {
  return {
    async post(content) {
      const body = { content, allowed_mentions, flags, username, avatar_url, thread_name };
      const message = await webhooks.execute(id, token, body, { ...call, thread_id, wait: true });
      // The rest goes in the forum post that this opened.
      if (thread_name) [thread_id, thread_name] = [message.channel_id, undefined];
      return message;
    },
    edit: (message, content) =>
      webhooks.updateMessage(
        id,
        token,
        message.id,
        { content, allowed_mentions },
        { ...call, thread_id },
      ),
    paceMs: () => limits.paceMs(webhooks.updateMessage, id, token),
  };
}

function toInteraction(
  { interactions, limits }: StreamClient,
  [id, applicationId, token]: [InteractionId, ApplicationId, string],
  { allowed_mentions, flags = 0 }: Fields,
  call: Call,
): Writer {
  /** The flags of the first answer, or 0 if that has been deleted. */
  async function readOriginal(): Promise<number> {
    try {
      return (await interactions.getOriginal(applicationId, token, call)).flags;
    } catch (error) {
      if (hasCode(error, UNKNOWN_MESSAGE)) return 0;
      throw error;
    }
  }

  /** Defers, and resolves to the flags of the first answer, whoever gave it. */
  async function acknowledge(): Promise<number> {
    const answer = { type: DEFERRED_MESSAGE, data: { flags: flags & EPHEMERAL } } as const;
    try {
      await interactions.respond(id, token, answer, call);
      return LOADING | (flags & EPHEMERAL);
    } catch (refusal) {
      // An interaction does not show whether it has been answered, or how.
      return readOriginal().catch((error: unknown) => {
        throw hasCode(refusal, ALREADY_ANSWERED) ? error : refusal;
      });
    }
  }

  // At once, since a model may think for longer than the 3 s that Discord waits.
  const acknowledged = acknowledge();
  let isAcknowledged = false;
  let isFirst = true;
  let originalId: string | undefined;

  return {
    // A failure is reported with the first text.
    ready: acknowledged.then(
      () => (isAcknowledged = true),
      () => {},
    ),
    async post(content) {
      // While the source was silent, the bot may have filled in the answer itself.
      const isStale = isAcknowledged;
      const original = await acknowledged;
      const mayFill = isFirst && original & LOADING;
      isFirst = false;
      if (!mayFill || (isStale && !((await readOriginal()) & LOADING))) {
        // What the bot has already said stays, and what began in private goes on in private.
        const body = { content, allowed_mentions, flags: flags | (original & EPHEMERAL) };
        return interactions.createFollowup(applicationId, token, body, call);
      }
      if (flags & ~original & EPHEMERAL) {
        throw new ArgumentError(
          "flags",
          "cannot make ephemeral an answer that was deferred in public",
        );
      }
      const body = { content, allowed_mentions, flags: flags & SUPPRESS_EMBEDS || undefined };
      const message = await interactions.updateOriginal(applicationId, token, body, call);
      originalId = message.id;
      return message;
    },
    edit(message, content) {
      const body = { content, allowed_mentions };
      return message.id === originalId
        ? interactions.updateOriginal(applicationId, token, body, call)
        : interactions.updateFollowup(applicationId, token, message.id, body, call);
    },
    paceMs(message) {
      const edit = interactions[message.id === originalId ? "updateOriginal" : "updateFollowup"];
      return limits.paceMs(edit, applicationId, token);
    },
  };
}
