import { DiscordError } from "../errors/errors.ts";

// Not from `ErrorCode`, which would bring every code into a bundle.
export const UNKNOWN_MESSAGE = 10008;
export const ALREADY_ANSWERED = 40060;
export const NOT_IN_A_DM = 50003;
export const MISSING_PERMISSIONS = 50013;
export const SYSTEM_MESSAGE = 50021;
export const TOO_OLD_FOR_BULK = 50034;

export function hasCode(error: unknown, ...codes: number[]): boolean {
  return error instanceof DiscordError && codes.includes(error.code!);
}
