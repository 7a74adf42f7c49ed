import { ArgumentError } from "../errors/errors.ts";
import { SNOWFLAKE } from "./snowflake.ts";

declare const kind: unique symbol;

/**
 * Settings of the types. This line makes brands mandatory, so that a plain string is no id:
 *
 * `declare module "routecord" { interface Settings { strictIds: true } }`
 */
export interface Settings {}

type Brand<Kind> = Settings extends { strictIds: true }
  ? { readonly [kind]: Kind }
  : { readonly [kind]?: Kind | undefined };

/** A snowflake of one kind. A plain string is accepted, but an id of another kind is not. */
export type Id<Kind extends string> = string & Brand<Kind>;

/** The check behind `ChannelId(text)` and its like. `name` is for the error. */
export function toId<Kind extends string>(text: string, name: string): Id<Kind> {
  // A number would pass the pattern, having lost its last digits.
  if (typeof text === "string" && SNOWFLAKE.test(text)) return text as Id<Kind>;
  throw new ArgumentError(name, "must be a string of 1 to 20 digits");
}

/** The id of a guild's \@everyone role, which is the guild's own. */
export function everyoneRoleId(guildId: Id<"guild">): Id<"role"> {
  return guildId as string as Id<"role">;
}

/** The id of the thread started from a message, which is the message's own. */
export function threadIdOf(messageId: Id<"message">): Id<"channel"> {
  return messageId as string as Id<"channel">;
}

/** The id of the message that a thread or forum post started from, which is the thread's own. */
export function starterMessageIdOf(threadId: Id<"channel">): Id<"message"> {
  return threadId as string as Id<"message">;
}
