import { empty, json } from "../api/answer.ts";
import type { Call } from "../api/call.ts";
import { CALLBACK, CHANNEL, MESSAGE, MESSAGE_FLAG } from "../api/constants.ts";
import { fieldsOf, idsOf, type Fields } from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import type { Context } from "../store/context.ts";
import { postNotice, referenceTo } from "../store/notices.ts";
import { endPoll } from "../store/polls.ts";
import { isEphemeral, isOutside } from "../store/resources.ts";
import { after, END, sortable, type Row } from "../store/store.ts";
import type { World } from "../store/world.ts";
import { limitOf, show, views, type Behaviour, type Behaviours } from "./generic.ts";
import { answering, followingUp } from "./interaction-messages.ts";
import { sampleResult } from "./sample-answers.ts";
import { openThread, wakeThread } from "./threads.ts";

/** The path's message, or `@original` where the path names none. */
export function messageOf(context: Context): Row {
  const { world, store, call, params } = context;
  const channel_id = world.channelOf(call);
  const id = params.message_id ?? (call.interaction ? originalIdOf(world, call) : store.nextId());
  const message = store.named("message", [id], { channel_id });
  const byToken = params.channel_id === undefined;
  if (byToken ? !isOfToken(context, message) : isOutside(message, channel_id))
    refuse(404, 10008, "Unknown Message");
  // A made-up message follows the calls that name it.
  if (byToken || message.value.channel_id === channel_id) return message;
  return store.update(message, { channel_id });
}

/** resources/webhook: a token reaches what it sent. An interaction's also reaches its component's message. */
function isOfToken({ world, store, call, params }: Context, { value, madeUp }: Row): boolean {
  if (madeUp) return true;
  const isOfWebhook = value.webhook_id === params.webhook_id;
  if (!call.interaction) return isOfWebhook;
  const { id, originalId, messageId, createdAtMs } = world.interactions.of(call);
  // What was sent with a token that the fake did not make may have been seeded.
  if (createdAtMs === undefined) return isOfWebhook || fieldsOf(value.author).id === store.botId;
  return (
    value.id === originalId ||
    value.id === messageId ||
    fieldsOf(value.interaction_metadata).id === id
  );
}

/** It is made up, unless the fake saw an answer that left no message. */
function originalIdOf(world: World, call: Call): string {
  const interaction = world.interactions.of(call);
  const { type, answer, originalId } = interaction;
  const leftNone = answer?.type === CALLBACK.modal || answer?.type === CALLBACK.deferredUpdate;
  if (!originalId && type && leftNone) refuse(404, 10008, "Unknown Message");
  return (interaction.originalId ??= world.nextId());
}

function post(context: Context, channelId: string, body: Fields, fixed?: Fields): Row {
  wakeThread(context.store, channelId);
  return context.world.messages.create(channelId, body, context.call, fixed);
}

const getMessage: Behaviour = (context) => show(context, messageOf(context));

const editMessage: Behaviour = (context) =>
  show(context, context.world.messages.edit(messageOf(context), context.body, context.call));

const deleteMessage: Behaviour = (context) => {
  context.store.delete("message", messageOf(context).ids);
  return empty();
};

/** Newest first, whichever way the page was asked for. */
const listMessages: Behaviour = (context) => {
  const query = context.call.query as Record<string, string | undefined>;
  const list = context.params.channel_id!;
  const count = limitOf(context, 50);
  let newer: Row[] = [];
  if (query.around !== undefined) {
    newer = context.store.list("message", list, {
      from: sortable(query.around),
      count: Math.ceil(count / 2),
    });
  } else if (query.before === undefined && query.after !== undefined) {
    const rows = context.store.list("message", list, { from: after(query.after), count });
    return json(views(context, rows.reverse()));
  }
  const bound = query.around ?? query.before;
  const older = context.store.list("message", list, {
    below: bound === undefined ? END : sortable(bound),
    count: query.around === undefined ? count : Math.floor(count / 2),
  });
  return json(views(context, [...newer.reverse(), ...older]));
};

const bulkDelete: Behaviour = ({ store, params, body }) => {
  for (const id of idsOf(body.messages)) {
    if (isOutside(store.find("message", [id]), params.channel_id)) continue;
    store.changes.inBulk("messages", () => store.delete("message", [id]));
  }
  return empty();
};

const executeWebhook: Behaviour = (context) => {
  const { world, store, call, body } = context;
  const originalId = call.interaction ? world.interactions.of(call).originalId : undefined;
  const original = originalId === undefined ? undefined : store.find("message", [originalId]);
  // The first follow-up after a deferral fills in the loading message.
  if (original && Number(original.value.flags) & MESSAGE_FLAG.loading) {
    return show(context, world.messages.edit(original, body, call));
  }

  const id = context.params.webhook_id!;
  const { name, application_id } = store.find("webhook", [id])?.value ?? {};
  const username = body.username ?? name ?? "webhook";
  const author = call.interaction ? undefined : { id, username, discriminator: "0000", bot: true };
  let channelId = world.channelOf(call)!;
  const postId = body.thread_name ? store.nextId() : undefined;
  if (postId) {
    openThread(store, postId, channelId, {
      ...body,
      name: body.thread_name,
      type: CHANNEL.publicThread,
    });
    channelId = postId;
  }
  // Only Create Message honours a nonce.
  const message = post(
    context,
    channelId,
    { ...body, nonce: undefined },
    {
      id: postId,
      author,
      webhook_id: id,
      application_id,
      ...(call.interaction && followingUp(store, world.interactions.of(call))),
    },
  );
  return call.interaction || call.query.wait ? show(context, message) : empty();
};

const respond: Behaviour = ({ world, store, route, call, params, body }) => {
  const interaction = world.interactions.of(call);
  if (interaction.answer) refuse(400, 40060, "Interaction has already been acknowledged.");
  const { channelId, messageId } = interaction;
  const { type } = body;
  const data = fieldsOf(body.data);
  const loading = type === CALLBACK.deferredMessage;

  let message: Row | undefined;
  if (type === CALLBACK.update && messageId) {
    message = world.messages.edit(
      store.get("message", [messageId], { channel_id: channelId }),
      data,
      call,
    );
  } else if (loading) {
    const flags = (Number(data.flags) & MESSAGE_FLAG.ephemeral) | MESSAGE_FLAG.loading;
    message = world.messages.create(channelId, { flags }, call, answering(store, interaction));
  } else if (type === CALLBACK.message || type === CALLBACK.update) {
    message = world.messages.create(channelId, data, call, answering(store, interaction));
  }
  world.interactions.answer(interaction, body);
  interaction.originalId = message?.ids[0] ?? messageId;

  if (!call.query.with_response) return empty();
  return json(
    sampleResult(world, route, call, {
      interaction: {
        id: params.interaction_id,
        type: interaction.type,
        response_message_id: message?.ids[0],
        response_message_loading: loading,
        response_message_ephemeral: !!message && isEphemeral(message.value),
      },
      resource: message && !loading ? { type, message: store.view(message) } : undefined,
    }),
  );
};

/** A forum post's message shares the thread's id, and so does the message that a thread starts from. */
const createThread: Behaviour = (context) => {
  const { store, params, body } = context;
  const starter = params.message_id === undefined ? undefined : messageOf(context);
  const id = starter?.ids[0] ?? store.nextId();
  const type =
    body.type ?? (starter || body.message ? CHANNEL.publicThread : CHANNEL.privateThread);
  const thread = openThread(store, id, params.channel_id!, { ...body, type });
  const message = body.message ? post(context, id, fieldsOf(body.message), { id }) : undefined;
  if (starter) {
    postNotice(store, MESSAGE.threadStarter, starter, { channel_id: id });
  } else if (!message && type !== CHANNEL.privateThread) {
    const fields = { type: MESSAGE.threadNotice, content: body.name, mentions: [] };
    store.add("message", [id], {
      ...fields,
      flags: MESSAGE_FLAG.hasThread,
      channel_id: params.channel_id,
      message_reference: referenceTo(store, id),
    });
  }
  return json({ ...store.view(thread), message: message && store.view(message) }, 201);
};

/** These need more than a sample even when nothing is stored. */
export const MESSAGES: Behaviours = {
  "POST /channels/{}/messages": (context) =>
    show(context, post(context, context.params.channel_id!, context.body)),
  "GET /channels/{}/messages": listMessages,
  "GET /channels/{}/messages/{}": getMessage,
  "PATCH /channels/{}/messages/{}": editMessage,
  "DELETE /channels/{}/messages/{}": deleteMessage,
  "POST /channels/{}/messages/bulk-delete": bulkDelete,
  "POST /channels/{}/messages/{}/crosspost": (context) => {
    const message = messageOf(context);
    const flags = Number(message.value.flags) | MESSAGE_FLAG.crossposted;
    return show(context, context.store.update(message, { flags }));
  },
  "POST /channels/{}/polls/{}/expire": (context) =>
    show(context, endPoll(messageOf(context), context.store, context.store.nextTimestamp())),
  "POST /channels/{}/threads": createThread,
  "POST /channels/{}/messages/{}/threads": createThread,

  "POST /webhooks/{}/{}": executeWebhook,
  "GET /webhooks/{}/{}/messages/{}": getMessage,
  "PATCH /webhooks/{}/{}/messages/{}": editMessage,
  "DELETE /webhooks/{}/{}/messages/{}": deleteMessage,

  "POST /interactions/{}/{}/callback": respond,
  "GET /webhooks/{}/{}/messages/@original": getMessage,
  "PATCH /webhooks/{}/{}/messages/@original": editMessage,
  "DELETE /webhooks/{}/{}/messages/@original": deleteMessage,
};
