// The one place where changes to the store become events.
import type { Change } from "../store/changes.ts";
import { rowsBefore } from "../store/past.ts";
import type { Kind, Store } from "../store/store.ts";
import { accessEvents, bearsOnAccess } from "./access-events.ts";
import type { GatewayEvent } from "./event.ts";
import * as guilds from "./guild-events.ts";
import * as messages from "./message-events.ts";
import { stepsOf, type Derive } from "./step.ts";
import { isVisible } from "./visibility.ts";

type Table = { [kind in Kind]?: Derive };

/** By kind, in the order of sending: a library must know a thing before it hears what is in it. */
const CONTENTS: Table = {
  role: guilds.roles,
  emoji: guilds.emojis,
  channel: guilds.channels,
  ban: guilds.bans,
  member: guilds.members,
  threadMember: guilds.threadMembers,
  scheduledEvent: guilds.scheduledEvents,
};

/** What Guild Create does not hold. */
const ACTIVITY: Table = {
  user: guilds.users,
  webhook: guilds.webhooks,
  invite: guilds.invites,
  message: messages.messages,
  pin: messages.pins,
  reaction: messages.reactions,
  vote: messages.votes,
  auditEntry: guilds.auditEntries,
};

/** The events of one action. */
export function eventsOf(store: Store, changes: Change[]): GatewayEvent[] {
  const byKind = Map.groupBy(changes, ({ kind }): string => kind);
  const ofAccess = store.checksPermissions
    ? changes.filter((each) => bearsOnAccess(each, store))
    : [];
  const past = rowsBefore(store, ofAccess);
  const derive = (table: Table): GatewayEvent[] =>
    Object.entries(table).flatMap(([kind, events]) =>
      events(byKind.get(kind)?.flatMap(stepsOf) ?? [], store, past),
    );
  const isOfStoredGuild = ({ guildId }: GatewayEvent): boolean =>
    guildId === undefined || store.find("guild", [guildId]) !== undefined;

  const ofGuilds = derive({ guild: guilds.guilds });
  const joined = new Set(
    ofGuilds.flatMap(({ name, guildId }) => (name === "GUILD_CREATE" ? [guildId] : [])),
  );
  const contents = [...derive(CONTENTS), ...accessEvents(store, past, ofAccess)].filter(
    ({ guildId }) => !joined.has(guildId),
  );
  return [
    ...ofGuilds,
    ...[...contents, ...derive(ACTIVITY)].filter(
      (event) => isOfStoredGuild(event) && isVisible(store, event),
    ),
  ];
}
