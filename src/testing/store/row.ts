import type { Fields } from "../api/fields.ts";

export type Kind =
  | "user"
  | "guild"
  | "role"
  | "member"
  | "ban"
  | "channel"
  | "threadMember"
  | "message"
  | "deletedMessage"
  | "pin"
  | "reaction"
  | "webhook"
  | "command"
  | "vote"
  | "emoji"
  | "invite"
  | "scheduledEvent"
  | "auditEntry"
  | "other";

/** One stored thing. A change replaces the row, so a value that was handed out stays as it was. */
export interface Row {
  readonly kind: Kind;
  /** What identifies it, in the order of its resource's `params`. */
  readonly ids: readonly string[];
  readonly value: Fields;
  /** Its id was asked for before anything created it, so its fields are guesses. */
  readonly madeUp: boolean;
}
