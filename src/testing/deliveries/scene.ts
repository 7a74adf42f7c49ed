import type { UploadedFile } from "../api/call.ts";
import { CHANNEL } from "../api/constants.ts";
import { fieldsOf, textOf, type Fields } from "../api/fields.ts";
import { permissionsIn } from "../permissions/interactions.ts";
import { isEphemeral } from "../store/resources.ts";
import type { Backend } from "./backend.ts";

/** Who acts, and where. */
export interface UserSetting {
  /** `null` for a DM with the bot. Default: the channel's guild. */
  guildId?: string | null | undefined;
  /** Default: a new channel. */
  channelId?: string | undefined;
  /** Default: a new user. */
  userId?: string | undefined;
  /** What the user may do in the channel. Default: everything, or with the fake's `permissions` what their roles allow. */
  permissions?: bigint | string | undefined;
}

/** The place of one interaction. It collects the objects that the interaction's ids stand for. */
export interface Scene {
  backend: Backend;
  guildId: string | undefined;
  channelId: string;
  userId: string;
  permissions: string;
  resolved: Record<string, Fields>;
}

export function createScene(
  backend: Backend,
  setting: UserSetting & { channelId: string; userId: string; isJoining?: boolean },
): Scene {
  const { store } = backend.world;
  const { channelId, userId } = setting;
  const guess =
    setting.guildId === null
      ? { type: CHANNEL.dm, recipients: [store.get("user", [userId]).value] }
      : { guild_id: setting.guildId };
  if (store.isGone("channel", [channelId])) {
    throw new RangeError(`The channel ${channelId} has been deleted`);
  }
  const guildId = textOf(store.get("channel", [channelId], guess).value.guild_id) || undefined;
  if (guildId !== undefined) {
    if (store.isGone("guild", [guildId]))
      throw new RangeError(`The bot has left the guild ${guildId}`);
    if (!setting.isJoining && store.isGone("member", [guildId, userId])) {
      throw new RangeError(`The user ${userId} is no member of the guild. Call join() first`);
    }
    store.get("guild", [guildId]);
  }
  return {
    backend,
    guildId,
    channelId,
    userId,
    permissions: String(
      setting.permissions ??
        permissionsIn(store, userId, guildId, channelId) ??
        allPermissions(backend),
    ),
    resolved: {},
  };
}

/** The fields that say who acted and where. */
export function originOf(scene: Scene): Fields {
  const { backend, guildId, channelId, userId, permissions } = scene;
  const { world } = backend;
  const locale = "en-US";
  const everywhere = {
    channel_id: channelId,
    channel: { ...world.ensure("channel", channelId), permissions },
    locale,
    app_permissions:
      permissionsIn(world.store, world.botId, guildId, channelId) ??
      String(allPermissions(backend)),
    attachment_size_limit: 10 * 1024 * 1024,
    authorizing_integration_owners: { 0: guildId ?? "0" },
  };
  if (!guildId) return { ...everywhere, context: 1, user: world.ensure("user", userId) };
  const { features } = world.store.get("guild", [guildId]).value;
  return {
    ...everywhere,
    context: 0,
    guild_id: guildId,
    guild: { id: guildId, locale, features },
    guild_locale: locale,
    member: { ...world.ensure("member", guildId, userId), permissions },
  };
}

/** Adds the object that an id or a file stands for to the scene, and returns its id. */
export async function resolve(scene: Scene, kind: string, given: unknown): Promise<string> {
  const attachment = kind === "attachment" ? await upload(scene, given) : undefined;
  const id = textOf(attachment ? attachment.id : given);
  if (!/^\d+$/.test(id)) throw new TypeError(`A ${kind} is given by its id, as a string`);
  const objects = attachment ? { attachments: attachment } : objectsFor(scene, kind, id);
  for (const [map, object] of Object.entries(objects)) (scene.resolved[map] ??= {})[id] = object;
  return id;
}

/** By the map of `resolved` that each belongs in. */
function objectsFor(scene: Scene, kind: string, id: string): Record<string, Fields> {
  const { backend, guildId, userId, permissions } = scene;
  const { world } = backend;
  const { store } = world;
  if (kind === "message") return { messages: storedMessage(backend, id, userId) };
  if (kind === "channel") {
    const channel = store.view(store.get("channel", [id], { guild_id: guildId }));
    const app_permissions = permissionsIn(store, store.botId, guildId, id);
    const own =
      (id !== scene.channelId && permissionsIn(store, userId, guildId, id)) || permissions;
    return {
      channels: { ...channel, permissions: own, ...(app_permissions && { app_permissions }) },
    };
  }
  if (kind === "role" || (kind === "mentionable" && store.find("role", [guildId ?? "", id]))) {
    if (!guildId) throw new TypeError("A DM has no roles");
    return { roles: world.ensure("role", guildId, id) };
  }
  const users = world.ensure("user", id);
  if (!guildId || store.isGone("member", [guildId, id])) return { users };
  const member = world.ensure("member", guildId, id);
  const theirs = id === userId ? permissions : permissionsIn(store, id, guildId, scene.channelId);
  return { users, members: { ...member, permissions: theirs ?? "0" } };
}

/** The `resolved` field, which Discord leaves out when it would be empty. */
export function resolvedOf({ resolved }: Scene): Fields {
  return Object.keys(resolved).length > 0 ? { resolved } : {};
}

/** A message that this user can see. */
export function storedMessage({ world }: Backend, id: string, userId: string): Fields {
  const message = world.messages.get(id);
  if (!message) throw new RangeError(`No message with the id ${id} is stored`);
  const { id: interactionId, user } = fieldsOf(message.interaction_metadata);
  // An interaction that no user sent has its own id for its user, and may be anyone's.
  if (isEphemeral(message) && ![userId, interactionId].includes(fieldsOf(user).id)) {
    throw new RangeError(`The message ${id} is ephemeral, and only another user sees it`);
  }
  return message;
}

/** Stores a file where the bot can download it. */
async function upload({ backend, channelId }: Scene, given: unknown): Promise<Fields> {
  const [attachment] = backend.world.messages.attach(channelId, {}, [await readFile(given)]);
  return { ...attachment, ephemeral: true };
}

export async function readFile(given: unknown): Promise<UploadedFile> {
  if (!fieldsOf(given).arrayBuffer) throw new TypeError("An attachment is given as a File");
  const file = given as File;
  const bytes = new Uint8Array(await file.arrayBuffer());
  const contentType = file.type || "application/octet-stream";
  return { field: "", name: file.name, contentType, bytes };
}

function allPermissions({ catalog }: Backend): bigint {
  const bits = Object.values(catalog.schemas.constants["Permission"]!.values);
  return bits.reduce((all, bit) => all | (1n << BigInt(bit)), 0n);
}
