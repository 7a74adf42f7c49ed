// What a user does without an interaction. Each only changes the store, which sends the events.
import type { Call } from "../api/call.ts";
import { CHANNEL, isForumType } from "../api/constants.ts";
import { fieldsOf, lengthOf, type Fields } from "../api/fields.ts";
import { wakeThread } from "../behaviours/threads.ts";
import { emojiKey, react, unreact } from "../store/reactions.ts";
import { isEphemeral } from "../store/resources.ts";
import type { Row } from "../store/store.ts";
import { isEmoji } from "../validation/fields.ts";
import { readFile, storedMessage, type Scene } from "./scene.ts";

/** With Nitro. */
const MAX_CONTENT = 4000;

export async function say(
  scene: Scene,
  content: string,
  files: readonly File[],
  extra?: Fields,
): Promise<Fields> {
  const { world } = scene.backend;
  const { store } = world;
  const { channelId, userId } = scene;
  requireContent(content, files.length);
  const { type } = store.get("channel", [channelId]).value;
  if (type === CHANNEL.category || isForumType(type)) {
    throw new RangeError(
      `The channel ${channelId} is a category or a forum, and takes no messages`,
    );
  }
  const call = callOf(scene, await Promise.all(files.map(readFile)));
  return asUser(scene, () => {
    wakeThread(store, channelId);
    if (world.isThread(channelId) && !store.find("threadMember", [channelId, userId])) {
      store.add("threadMember", [channelId, userId], {});
    }
    const author = world.ensure("user", userId);
    return store.view(world.messages.create(channelId, { content, ...extra }, call, { author }));
  });
}

export async function reply(
  scene: Scene,
  messageId: string,
  content: string,
  files: readonly File[],
): Promise<Fields> {
  const [message_id] = rowOf(scene, messageId).ids;
  return say(scene, content, files, { message_reference: { message_id } });
}

export function edit(scene: Scene, messageId: string, content: string): Fields {
  const { store, messages } = scene.backend.world;
  const message = rowOf(scene, messageId);
  if (fieldsOf(message.value.author).id !== scene.userId) {
    throw new RangeError(`The message ${messageId} is another user's`);
  }
  requireContent(content, (message.value.attachments as unknown[]).length);
  return asUser(scene, () => store.view(messages.edit(message, { content }, callOf(scene, []))));
}

export function remove(scene: Scene, messageId: string): void {
  const { ids, value } = rowOf(scene, messageId);
  if (scene.guildId === undefined && fieldsOf(value.author).id !== scene.userId)
    throw new RangeError(`The message ${messageId} is another user's, in a DM`);
  asUser(scene, () => scene.backend.world.store.delete("message", ids));
}

export function setReaction(scene: Scene, messageId: string, given: string, isOn: boolean): void {
  const { store } = scene.backend.world;
  const { userId } = scene;
  const emoji = given.replace(/^<a?:(.+)>$/, "$1");
  // Any custom emoji will do, since a user may bring one from another guild.
  if (isOn && !/:\d+$/.test(emoji) && !isEmoji(store, { name: emoji }))
    throw new RangeError(`${given} is no emoji. Give its characters, or name:id for a custom one`);
  if (Boolean(store.find("reaction", [messageId, emojiKey(emoji), userId])) === isOn) {
    throw new RangeError(
      `The user has ${isOn ? "already" : "not"} reacted to ${messageId} with ${given}`,
    );
  }
  asUser(scene, () => (isOn ? react : unreact)(store, rowOf(scene, messageId), emoji, userId));
}

export function leave(scene: Scene): void {
  asUser(scene, () => scene.backend.world.store.delete("member", [guildOf(scene), scene.userId]));
}

export function guildOf({ guildId }: Scene): string {
  if (guildId === undefined) throw new TypeError("A DM has no guild to join or leave");
  return guildId;
}

/** A user who was never seeded has been a member all along. */
function asUser<Result>({ backend, guildId, userId }: Scene, act: () => Result): Result {
  const { store } = backend.world;
  if (!store.enabled) throw new TypeError("A user needs a fake whose store option is on");
  if (guildId !== undefined) store.get("member", [guildId, userId]);
  return store.changes.action(act);
}

/** Discord's client offers nothing on an ephemeral message but its components. */
function rowOf({ backend, userId }: Scene, messageId: string): Row {
  if (isEphemeral(storedMessage(backend, messageId, userId)))
    throw new RangeError(`The message ${messageId} is ephemeral`);
  return backend.world.store.get("message", [messageId]);
}

function requireContent(content: string, fileCount: number): void {
  if (typeof content !== "string") throw new TypeError("A user's message is text");
  if (content.trim() === "" && fileCount === 0) throw new RangeError("A message cannot be empty");
  if (lengthOf(content) > MAX_CONTENT) {
    throw new RangeError(`A user's message has at most ${MAX_CONTENT} characters`);
  }
}

function callOf({ backend }: Scene, files: Call["files"]): Call {
  const call = { params: {}, query: {}, headers: {}, files, arrivedAtMs: backend.now() };
  return call as Partial<Call> as Call;
}
