// The form of routes/permissions.json's facts. The client itself never acts on them.

/** What may be so of a call, its channel or its target, in the words that a hover uses. */
export const CONDITIONS = {
  inChannel: "if it is in a channel",
  thread: "in a thread",
  privateThread: "in a private thread",
  locked: "in a locked thread",
  voice: "in a voice or stage channel",
  stage: "in a stage channel",
  forum: "in a forum or media channel",
  others: "if the bot did not make it",
  reply: "for a reply",
  voiceMessage: "for a voice message",
  newReaction: "for an emoji that the message does not have yet",
  newPrivateThread: "for a private thread",
  newCategory: "for a change of category",
  externalSound: "for another guild's sound",
  disconnected: "from outside the voice channel",
  community: "for turning Community or Discovery on or off",
} as const;

/** What a call may need besides permissions. Those that start with `above` are of hierarchy. */
export const CHECKS = {
  aboveMember: "a higher role than the member's",
  aboveRoles: "a higher role than each that it gives, takes or changes",
  aboveMovedRoles: "a higher role than each that it moves, before and after",
  unmanagedRoles: "roles that no integration manages",
  notAdministrator: "a member who is not an administrator",
  holdsPermissions: "each permission that it grants",
  holdsOverwrites: "each permission that it allows or denies",
  own: "to be the message's author",
} as const;

/** Where permissions count, when that is not the path's or the target's channel, or else guild. */
export const PLACES = {
  guild: "in the guild",
  channel_id: "in `channel_id`",
  webhook_channel_id: "in `webhook_channel_id`",
  category: "in the guild or the channel's category",
  moved: "in the channel and its new category",
} as const;

export type Condition = keyof typeof CONDITIONS;
export type Check = keyof typeof CHECKS;

/** One thing that a route needs, if all the rule's conditions hold. It has `needs` or a `check`. */
export interface PermissionRule {
  /** Keys of `Permission`, all of which are needed. */
  readonly needs?: readonly string[];
  /** Other sets that would do as well. */
  readonly or?: readonly (readonly string[])[];
  readonly check?: Check;
  readonly in?: keyof typeof PLACES;
  readonly when?: readonly Condition[];
  readonly unless?: readonly Condition[];
  /** The body has one of these fields, even as `null`. */
  readonly sets?: readonly string[];
  /** One of these fields is not false, null or empty. A dot leads into an object. */
  readonly with?: readonly string[];
  readonly equals?: Readonly<Record<string, boolean>>;
  /** The guild has this feature, or lacks it. */
  readonly feature?: string;
  readonly noFeature?: string;
  /** Discord's error code. Default 50013. */
  readonly code?: number;
  /** Discord does not refuse. It answers with an empty list, or skips the members at fault. */
  readonly otherwise?: "empty" | "skipped";
}

/** What one route needs. With no rules, and not `unknown`, it needs no permission. */
export interface RoutePermissions {
  readonly rules: readonly PermissionRule[];
  /** No source says. */
  readonly unknown?: true;
  /** What the rules cannot say. */
  readonly note?: string;
}

/** A route and what it needs, as `routecord/permissions` looks it up. */
export interface PermissionsEntry extends RoutePermissions {
  readonly route: { readonly method: string; readonly path: string };
}
