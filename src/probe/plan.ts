/** The facts of a route that decide whether the probe can call it. */
export interface PlannedRoute {
  readonly method: string;
  readonly path: string;
  readonly auth: readonly string[];
}

/** Where the probe reads one value. */
export interface Finder {
  /** The path of the GET route that yields it. */
  readonly route: string;
  /** The field of the answer that holds the items. Left out when the answer is the item or items. */
  readonly items?: string;
  /** The dotted path to the value within an item. */
  readonly field: string;
  /** Only an item that has something at this dotted path will do. */
  readonly having?: string;
  /** Only an item whose fields have one of these values will do. */
  readonly where?: Readonly<Record<string, readonly (string | number)[]>>;
}

/** The one value that is given, not found: the id of the test guild. */
export const TEST_GUILD = "guild";

export const GUILD = "/guilds/{guild_id}";
const APPLICATION = "/applications/{application_id}";
const MESSAGES = "/channels/{channel_id}/messages";

/**
 * Each value, by a name of our own. The first item that fits and has the field is taken, so
 * values that go in one path (a webhook and its token) come from one item.
 */
export const FINDERS: Readonly<Record<string, Finder>> = {
  bot: { route: "/users/@me", field: "id" },
  botName: { route: "/users/@me", field: "username" },
  application: { route: "/applications/@me", field: "id" },
  command: { route: `${APPLICATION}/commands`, field: "id" },
  guildCommand: { route: `${APPLICATION}${GUILD}/commands`, field: "id" },
  applicationEmoji: { route: `${APPLICATION}/emojis`, items: "items", field: "id" },
  channel: { route: `${GUILD}/channels`, field: "id", where: { type: [0, 5] } },
  thread: { route: `${GUILD}/threads/active`, items: "threads", field: "id" },
  threadMember: { route: "/channels/{channel_id}/thread-members", field: "user_id" },
  message: { route: MESSAGES, field: "id" },
  reactedMessage: { route: MESSAGES, field: "id", having: "reactions.0" },
  // An emoji object, which goes in a path as `name` or `name:id`.
  reactionEmoji: { route: MESSAGES, field: "reactions.0.emoji" },
  pollMessage: { route: MESSAGES, field: "id", having: "poll" },
  pollAnswer: { route: MESSAGES, field: "poll.answers.0.answer_id" },
  rule: { route: `${GUILD}/auto-moderation/rules`, field: "id" },
  bannedUser: { route: `${GUILD}/bans`, field: "user.id" },
  emoji: { route: `${GUILD}/emojis`, field: "id" },
  invite: { route: `${GUILD}/invites`, field: "code" },
  role: { route: `${GUILD}/roles`, field: "id" },
  event: { route: `${GUILD}/scheduled-events`, field: "id" },
  eventException: {
    route: `${GUILD}/scheduled-events/{guild_scheduled_event_id}`,
    items: "guild_scheduled_event_exceptions",
    field: "event_exception_id",
  },
  sound: { route: `${GUILD}/soundboard-sounds`, items: "items", field: "sound_id" },
  sticker: { route: `${GUILD}/stickers`, field: "id" },
  stickerPack: { route: "/sticker-packs", items: "sticker_packs", field: "id" },
  template: { route: `${GUILD}/templates`, field: "code" },
  webhook: { route: `${GUILD}/webhooks`, field: "id", having: "token" },
  webhookToken: { route: `${GUILD}/webhooks`, field: "token" },
};

/** For each parameter, the value that fills it. The first rule whose `in` is part of the path wins. */
const FILLS: readonly { name: string; in?: string; value: string }[] = [
  { name: "guild_id", value: TEST_GUILD },
  { name: "application_id", value: "application" },
  { name: "command_id", in: "/guilds/", value: "guildCommand" },
  { name: "command_id", value: "command" },
  { name: "emoji_id", in: "/applications/", value: "applicationEmoji" },
  { name: "emoji_id", value: "emoji" },
  { name: "channel_id", in: "/thread-members", value: "thread" },
  { name: "channel_id", in: "/channels/", value: "channel" },
  { name: "user_id", in: "/thread-members", value: "threadMember" },
  { name: "user_id", in: "/bans/", value: "bannedUser" },
  { name: "user_id", value: "bot" },
  { name: "message_id", in: "/polls/", value: "pollMessage" },
  { name: "message_id", in: "/reactions/", value: "reactedMessage" },
  { name: "answer_id", value: "pollAnswer" },
  { name: "message_id", in: MESSAGES, value: "message" },
  { name: "emoji_name", value: "reactionEmoji" },
  { name: "rule_id", value: "rule" },
  { name: "code", in: "/invites/", value: "invite" },
  { name: "code", in: "/templates/", value: "template" },
  { name: "role_id", value: "role" },
  { name: "guild_scheduled_event_id", value: "event" },
  { name: "guild_scheduled_event_exception_id", value: "eventException" },
  { name: "sound_id", value: "sound" },
  { name: "sticker_id", value: "sticker" },
  { name: "pack_id", value: "stickerPack" },
  { name: "webhook_id", value: "webhook" },
  { name: "webhook_token", value: "webhookToken" },
];

/** The query values that a route cannot be called without. */
const REQUIRED_QUERY: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  [`${GUILD}/members/search`]: { query: "botName" },
};

/** How to call one route: for each parameter, a key of `FINDERS`, or `TEST_GUILD`. */
export interface Step {
  readonly path: string;
  readonly params: Readonly<Record<string, string>>;
  readonly query: Readonly<Record<string, string>>;
}

/** How to fill this path, or `undefined` when one of its values cannot be found by reading. */
export function stepFor(path: string): Step | undefined {
  const params: Record<string, string> = {};
  for (const [, name = ""] of path.matchAll(/\{([^}]*)\}/g)) {
    const fill = FILLS.find((rule) => rule.name === name && path.includes(rule.in ?? ""));
    if (!fill) return undefined;
    params[name] = fill.value;
  }
  return { path, params, query: REQUIRED_QUERY[path] ?? {} };
}

/**
 * The routes that the probe can call, each after those that yield its values. Pass only routes
 * that are not explained away: in an index, those whose `coverage` is `exercised`.
 */
export function planProbe(routes: readonly PlannedRoute[]): Step[] {
  const readable = routes
    .filter(({ method, auth }) => method === "GET" && auth.includes("bot"))
    .flatMap(({ path }) => stepFor(path) ?? []);
  const planned = new Map<string, Step>();
  const isFound = (value: string): boolean =>
    value === TEST_GUILD || planned.has(FINDERS[value]?.route ?? "");
  for (let before = -1; planned.size > before;) {
    before = planned.size;
    for (const step of readable) {
      const values = [...Object.values(step.params), ...Object.values(step.query)];
      if (values.every(isFound)) planned.set(step.path, step);
    }
  }
  return [...planned.values()];
}
