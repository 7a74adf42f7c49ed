import { empty, failure, json, type Answer } from "./answer.ts";
import type { Call } from "./call.ts";
import type { KnownRoute } from "./catalog.ts";
import type { StoredMessage } from "./message-store.ts";
import { isFields, type Fields } from "./samples.ts";
import type { World } from "./world.ts";

interface Context {
  world: World;
  route: KnownRoute;
  call: Call;
  body: Fields;
}

type Behaviour = (context: Context) => Answer;

const CALLBACK = { message: 4, deferredMessage: 5, update: 7 };
const LOADING = 1 << 7;
const PUBLIC_THREAD = 11;
const LARGEST_PAGE = 100;

/** The channel that a call's message is in, by whichever route it came. */
function channelOf({ world, call }: Context): string {
  const thread = call.query.thread_id as string | undefined;
  return call.params.channel_id ?? thread ?? world.webhookChannel(call.params)!;
}

/** Runs `use` on the path's message, or on `@original` where the path names none. */
function onMessage(use: (message: StoredMessage, context: Context) => Answer): Behaviour {
  return (context) => {
    const { world, call } = context;
    const channelId = channelOf(context);
    let id = call.params.message_id;
    if (id === undefined) {
      const token = call.params.webhook_token!;
      const interaction = world.interactions.get(token) ?? { channelId };
      id = interaction.originalId ??= world.nextId();
      if (world.store && call.interaction) world.interactions.set(token, interaction);
    }
    const message = world.messages.find(id, channelId);
    const elsewhere = call.params.channel_id !== undefined && message?.channel_id !== channelId;
    if (message && !elsewhere) return use(message, context);
    return failure({ status: 404, code: 10008, message: "Unknown Message" });
  };
}

const getMessage = onMessage((message) => json(message));

const editMessage = onMessage((message, { world, body, call }) => {
  const flags = (message.flags as number) & ~LOADING;
  return json(world.messages.edit({ ...message, flags }, body, call));
});

const deleteMessage = onMessage(({ id }, { world }) => {
  world.messages.delete(id);
  return empty();
});

const listMessages: Behaviour = ({ world, call }) => {
  const { limit = 1 } = call.query as { limit?: number };
  if (limit >= 1 && limit <= LARGEST_PAGE) {
    return json(world.messages.store.page(call.params.channel_id!, call.query));
  }
  const code = limit < 1 ? "NUMBER_TYPE_MIN" : "NUMBER_TYPE_MAX";
  const errors = { limit: { _errors: [{ code, message: `Must be from 1 to ${LARGEST_PAGE}.` }] } };
  return failure({ status: 400, code: 50035, message: "Invalid Form Body", errors });
};

const executeWebhook: Behaviour = (context) => {
  const { world, call, body } = context;
  const id = call.params.webhook_id;
  const author = { id, username: body.username ?? "webhook", discriminator: "0000", bot: true };
  // Only Create Message honours a nonce.
  const sent = { ...body, nonce: undefined };
  const message = world.messages.create(channelOf(context), sent, call, { author, webhook_id: id });
  return call.interaction || call.query.wait ? json(message) : empty();
};

const respond: Behaviour = ({ world, route, call, body }) => {
  const { interaction_id: id, interaction_token: token } = call.params;
  const interaction = world.interactions.get(token!) ?? { channelId: id! };
  if (interaction.acknowledged) {
    const message = "Interaction has already been acknowledged.";
    return failure({ status: 400, code: 40060, message });
  }
  interaction.acknowledged = true;
  if (world.store) world.interactions.set(token!, interaction);

  const { type } = body;
  const data = isFields(body.data) ? body.data : {};
  const loading = type === CALLBACK.deferredMessage;
  let message: StoredMessage | undefined;
  if (loading || type === CALLBACK.message || type === CALLBACK.update) {
    const flags = Number(data.flags ?? 0) | (loading ? LOADING : 0);
    message = world.messages.create(interaction.channelId, data, call, { flags });
    interaction.originalId = message.id;
  }
  if (!call.query.with_response) return empty();
  return json(
    world.result(route, call, {
      interaction: { id, response_message_id: message?.id, response_message_loading: loading },
      resource: message && !loading ? { type, message } : undefined,
    }),
  );
};

const deleteWebhook: Behaviour = ({ world, call }) => {
  if (world.store) world.credentials.deletedWebhooks.add(call.params.webhook_id!);
  return empty();
};

/** A thread is a channel too, but not the one in the path. A forum post's message shares its id. */
const createThread: Behaviour = ({ world, route, call, body }) => {
  const { channel_id: parent_id, message_id: id = world.nextId() } = call.params;
  if (world.store) world.threads.add(id);
  if (isFields(body.message)) world.messages.create(id, body.message, call, { id });
  return json(world.result(route, call, { type: PUBLIC_THREAD, ...body, id, parent_id }));
};

/** The routes for which a sample of the result is not enough. */
const BEHAVIOURS: Record<string, Behaviour> = {
  "POST /channels/{}/messages": ({ world, call, body }) =>
    json(world.messages.create(call.params.channel_id!, body, call)),
  "GET /channels/{}/messages": listMessages,
  "GET /channels/{}/messages/{}": getMessage,
  "PATCH /channels/{}/messages/{}": editMessage,
  "DELETE /channels/{}/messages/{}": deleteMessage,
  "POST /channels/{}/messages/bulk-delete": ({ world, body }) => {
    for (const id of Array.isArray(body.messages) ? body.messages : []) world.messages.delete(id);
    return empty();
  },

  "POST /channels/{}/threads": createThread,
  "POST /channels/{}/messages/{}/threads": createThread,

  "POST /channels/{}/webhooks": ({ world, route, call, body }) => {
    const id = world.nextId();
    if (world.store) world.webhookChannels.set(id, call.params.channel_id!);
    return json(world.result(route, call, { ...body, id, type: 1, token: `webhook-token-${id}` }));
  },
  "DELETE /webhooks/{}": deleteWebhook,
  "DELETE /webhooks/{}/{}": deleteWebhook,
  "POST /webhooks/{}/{}": executeWebhook,
  "GET /webhooks/{}/{}/messages/{}": getMessage,
  "PATCH /webhooks/{}/{}/messages/{}": editMessage,
  "DELETE /webhooks/{}/{}/messages/{}": deleteMessage,

  "POST /interactions/{}/{}/callback": respond,
  "GET /webhooks/{}/{}/messages/@original": getMessage,
  "PATCH /webhooks/{}/{}/messages/@original": editMessage,
  "DELETE /webhooks/{}/{}/messages/@original": deleteMessage,

  "POST /oauth2/token": ({ world, route, call, body }) => {
    const id = world.nextId();
    const tokens = { access_token: `access-token-${id}`, refresh_token: `refresh-token-${id}` };
    const grant = { token_type: "Bearer", expires_in: 604_800, scope: body.scope ?? "identify" };
    return json(world.result(route, call, { ...tokens, ...grant }));
  },
  "POST /oauth2/token/revoke": ({ world, route, call, body }) => {
    if (world.store) world.credentials.revoked.add(String(body.token));
    return world.sample(route, call);
  },
};

export function behave(world: World, route: KnownRoute, call: Call): Answer {
  const body = isFields(call.body) ? call.body : {};
  return BEHAVIOURS[route.key]?.({ world, route, call, body }) ?? world.sample(route, call);
}
