// The kinds of channel that a route works in: resources/channel, topics/threads, and the channel
// types of each permission in topics/permissions.
import { CHANNEL, isForumType, isThreadType } from "../api/constants.ts";
import { textOf } from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import type { Context } from "../store/context.ts";
import type { Store } from "../store/store.ts";

type Fits = (type: unknown) => boolean;

const isInGuild: Fits = (type) => type !== CHANNEL.dm;
const isAnnouncement: Fits = (type) => type === CHANNEL.announcement;
const isText: Fits = (type) => type === CHANNEL.text || isAnnouncement(type);
const hasOverwrites: Fits = (type) => isInGuild(type) && !isThreadType(type);
const hasWebhooks: Fits = (type) => hasOverwrites(type) && type !== CHANNEL.category;

/** By the start of what follows `/channels/{}/`. */
const FITS: [start: string, fits: Fits][] = [
  ["followers", isAnnouncement],
  ["invites", isInGuild],
  ["messages/bulk-delete", isInGuild],
  ["messages/{}/crosspost", isAnnouncement],
  ["messages/{}/threads", isText],
  ["permissions", hasOverwrites],
  ["send-soundboard-sound", (type) => type === CHANNEL.voice],
  ["tags", isForumType],
  ["thread-members", isThreadType],
  ["threads", (type) => isText(type) || isForumType(type)],
  ["voice-status", (type) => type === CHANNEL.voice],
  ["webhooks", hasWebhooks],
];

export function checkChannelTypes({ store, route, call, params, body }: Context): void {
  const [, rest] = route.key.split(" /channels/{}/");
  const fits = FITS.find(([start]) => rest?.startsWith(start))?.[1];
  if (fits) requireType(store, params.channel_id, fits);
  requireType(store, body.webhook_channel_id, hasWebhooks);
  if (params.webhook_id === undefined) return;
  requireType(store, body.channel_id, hasWebhooks);
  requireType(store, call.query.thread_id, isThreadType);
}

/** A made-up channel's type is a guess, so it suits any call. */
function requireType(store: Store, id: unknown, fits: Fits): void {
  const channel = id === undefined ? undefined : store.find("channel", [textOf(id)]);
  if (!channel || channel.madeUp || fits(channel.value.type)) return;
  if (channel.value.type === CHANNEL.dm) refuseInDm();
  refuse(400, 50024, "Cannot execute action on this channel type");
}

export function refuseInDm(): never {
  refuse(403, 50003, "Cannot execute action on a DM channel");
}
