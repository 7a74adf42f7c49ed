import { ArgumentError } from "../errors/errors.ts";
import { timeMs, type Timestamp } from "./timestamp.ts";

export const SNOWFLAKE = /^\d{1,20}$/;
export const DISCORD_EPOCH_MS = 1_420_070_400_000;

/** When an id was made, in milliseconds since 1970. */
export function snowflakeTime(id: string): number {
  if (!SNOWFLAKE.test(id)) throw new ArgumentError("id", "must be 1 to 20 digits");
  return Number(BigInt(id) >> 22n) + DISCORD_EPOCH_MS;
}

/** The smallest id of an instant, to pass as `before` or `after`. A number is milliseconds. */
export function snowflakeAt(time: Timestamp | number): string {
  const sinceEpochMs = timeMs("time", time) - DISCORD_EPOCH_MS;
  return String(BigInt(Math.max(0, sinceEpochMs)) << 22n);
}
