// resources/channel, unless a rule names another page. The numbers of channels and of webhooks
// are from topics/opcodes-and-status-codes.
import { CHANNEL, isForumType } from "../api/constants.ts";
import { fieldsOf, lengthOf, textOf } from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import type { Context } from "../store/context.ts";
import { badLength, required, type Check, type Checks, type Problem } from "./problems.ts";

/** topics/threads: what cannot be done in an archived thread. */
const NEEDS_ACTIVE = new Set([
  "PATCH /channels/{}",
  "PATCH /channels/{}/messages/{}",
  "PUT /channels/{}/messages/{}/reactions/{}/@me",
  "PUT /channels/{}/thread-members/@me",
  "PUT /channels/{}/thread-members/{}",
  "DELETE /channels/{}/thread-members/@me",
  "DELETE /channels/{}/thread-members/{}",
]);

export function checkArchived({ store, route, params, body }: Context): void {
  if (!NEEDS_ACTIVE.has(route.key) || body.archived != null) return;
  const metadata = store.find("channel", [params.channel_id!])?.value.thread_metadata;
  if (fieldsOf(metadata).archived) refuse(400, 50083, "Thread is archived");
}

function* checkChannel(context: Context): Iterable<Problem> {
  const { store, params, body } = context;
  const stored = store.find("channel", [params.channel_id ?? ""]);
  const known = params.channel_id === undefined || stored?.madeUp === false;
  // The schema allows the 4,096 characters that only a forum's topic can have.
  if (known && !isForumType(body.type ?? stored?.value.type) && lengthOf(body.topic) > 1024) {
    yield badLength(["topic"], 0, 1024);
  }
  yield* checkParent(context);
}

function* checkParent({ store, params, body }: Context): Iterable<Problem> {
  const id = textOf(body.parent_id);
  if (!id || store.find("channel", [params.channel_id ?? ""])?.value.parent_id === id) return;
  const path = ["parent_id"];
  const parent = store.find("channel", [id]);
  if (store.lacks("channel", [id])) {
    yield { path, code: "CHANNEL_PARENT_INVALID", message: "Category does not exist" };
  } else if (parent?.madeUp === false && parent.value.type !== CHANNEL.category) {
    yield { path, code: "CHANNEL_PARENT_INVALID_TYPE", message: "Not a category" };
  } else if (store.count("channel", `${id} children`) >= 50) {
    yield {
      path,
      code: "CHANNEL_PARENT_MAX_CHANNELS",
      message: "Maximum number of channels in category reached (50)",
    };
  }
}

/** resources/guild */
const checkReorder: Check = ({ store, items }) => {
  const moved = items.filter(({ id, parent_id }) => {
    const channel = store.find("channel", [textOf(id)]);
    return (
      parent_id !== undefined && channel?.madeUp === false && channel.value.parent_id !== parent_id
    );
  });
  if (moved.length > 1)
    refuse(400, 40009, "Only one channel can have a parent_id modified at a time");
};

/** resources/webhook */
function* checkWebhookName({ body }: Context): Iterable<Problem> {
  const [word] = /clyde|discord/i.exec(textOf(body.name)) ?? [];
  if (word)
    yield {
      path: ["name"],
      code: "USERNAME_INVALID_CONTAINS",
      message: `Username cannot contain "${word.toLowerCase()}"`,
    };
}

/** resources/webhook */
const checkForumPost: Check = ({ world, store, call, params, body }) => {
  const channel = call.interaction
    ? undefined
    : store.find("channel", [world.webhookChannel(params)!]);
  if (!channel || channel.madeUp) return;
  const { thread_id } = call.query;
  if (!isForumType(channel.value.type)) {
    if (body.thread_name) refuse(400, 220003, "Webhooks can only create threads in forum channels");
  } else if (body.thread_name && thread_id) {
    refuse(
      400,
      220002,
      "Webhooks posted to forum channels cannot have both a thread_name and thread_id",
    );
  } else if (!body.thread_name && !thread_id) {
    refuse(400, 220001, "Webhooks posted to forum channels must have a thread_name or thread_id");
  }
};

export const CHANNEL_RULES: Checks = {
  "POST /guilds/{}/channels": (context) => {
    if (context.store.count("channel", context.params.guild_id!) >= 500) {
      refuse(400, 30013, "Maximum number of guild channels reached (500)");
    }
    return checkChannel(context);
  },
  "PATCH /guilds/{}/channels": checkReorder,
  "PATCH /channels/{}": checkChannel,
  "POST /channels/{}/threads": ({ store, params, body }) => {
    const isPost = isForumType(store.find("channel", [params.channel_id!])?.value.type);
    return isPost && !body.message ? [required(["message"])] : [];
  },
  "POST /channels/{}/messages/{}/threads": ({ world, params }) => {
    if (world.isThread(params.message_id!))
      refuse(400, 160004, "A thread has already been created for this message");
  },
  "POST /channels/{}/webhooks": (context) => {
    if (context.store.count("webhook", context.params.channel_id!) >= 15) {
      refuse(400, 30007, "Maximum number of webhooks reached (15)");
    }
    return checkWebhookName(context);
  },
  "PATCH /webhooks/{}": checkWebhookName,
  "PATCH /webhooks/{}/{}": checkWebhookName,
  "POST /webhooks/{}/{}": checkForumPost,
};
