import { isDeepStrictEqual } from "node:util";
import type { Fields } from "../api/fields.ts";
import type { Bulk, Change } from "../store/changes.ts";
import type { Rows } from "../store/past.ts";
import type { Kind, Row, Store } from "../store/store.ts";
import type { GatewayEvent } from "./event.ts";

/** A change as a bot would see it. */
export interface Step {
  verb: "CREATE" | "UPDATE" | "DELETE";
  /** As it is now, or as it last was. */
  row: Row;
  before: Row | undefined;
  bulk: Bulk | undefined;
}

/** Turns what one action did to the rows of one kind into events. */
export type Derive = (steps: Step[], store: Store, past: Rows) => GatewayEvent[];

/**
 * A made-up row was there all along, so nobody joined or posted. But a library drops the events
 * of a guild, role or channel that it has not been told of.
 */
const ANNOUNCED_IF_MADE_UP = new Set<Kind>(["guild", "role", "channel"]);

export function stepsOf({ kind, before, after, bulk }: Change): Step[] {
  const step = { row: (after ?? before)!, before, bulk };
  if (!after) return [{ ...step, verb: "DELETE" }];
  const isAnnounced = (row: Row): boolean => !row.madeUp || ANNOUNCED_IF_MADE_UP.has(kind);
  if (isAnnounced(after) && !(before && isAnnounced(before))) return [{ ...step, verb: "CREATE" }];
  if (!before || isDeepStrictEqual(before.value, after.value)) return [];
  return [{ ...step, verb: "UPDATE" }];
}

/** For the kinds whose rows have their events one by one. */
export function each(
  derive: (step: Step, store: Store, past: Rows) => GatewayEvent | GatewayEvent[] | false,
): Derive {
  return (steps, store, past) => steps.flatMap((step) => derive(step, store, past) || []);
}

export function inGuild(
  guildId: string,
  name: string,
  intents: number,
  data: Fields,
): GatewayEvent {
  return { name, guildId, intents, data: { ...data, guild_id: guildId } };
}
