// How a thread and its messages show in each other: topics/threads.
import { isThreadType, MESSAGE, MESSAGE_FLAG } from "../api/constants.ts";
import { textOf, type Fields } from "../api/fields.ts";
import type { Row, Store } from "./store.ts";

/** The thread that was started from a message, which has its id. */
export function threadOf(store: Store, { ids, value }: Row): Row | undefined {
  const channel = ids[0] === value.channel_id ? undefined : store.find("channel", ids);
  return isThreadType(channel?.value.type) ? channel : undefined;
}

/** Brings the flag of a thread's message up to date, once the thread has come or gone. */
export function flagStarter({ ids, value }: Row, store: Store): void {
  const message = store.find("message", ids);
  if (!message || !isThreadType(value.type)) return;
  const others = Number(message.value.flags) & ~MESSAGE_FLAG.hasThread;
  store.update(message, {
    flags: others | (threadOf(store, message) ? MESSAGE_FLAG.hasThread : 0),
  });
}

/** What a thread starts from is not counted. In a forum that message has the thread's id. */
function isOpening({ ids: [id], value }: Row): boolean {
  return id === value.channel_id || value.type === MESSAGE.threadStarter;
}

/** Kept beside the thread, since a change to its own row would send a Thread Update. */
export function countDeleted(message: Row, store: Store): void {
  const threadId = textOf(message.value.channel_id);
  if (isThreadType(store.find("channel", [threadId])?.value.type) && !isOpening(message))
    store.add("deletedMessage", [threadId, ...message.ids], {});
}

export function countsOf({ ids: [id], value }: Row, store: Store): Fields {
  const [oldest] = store.list("message", id!, { count: 1 });
  const message_count = store.count("message", id!) - Number(!!oldest && isOpening(oldest));
  const deleted = store.count("deletedMessage", id!);
  return {
    message_count,
    // A seeded thread may bring a total of its own.
    total_message_sent: Number(value.total_message_sent) + message_count + deleted,
    member_count: store.count("threadMember", id!),
  };
}
