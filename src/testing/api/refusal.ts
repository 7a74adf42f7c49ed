import type { DiscordFailure } from "./answer.ts";

/** Thrown to answer the call in hand with one of Discord's errors. */
export class Refusal extends Error {
  readonly failure: DiscordFailure;

  constructor(failure: DiscordFailure) {
    super(failure.message);
    this.failure = failure;
  }
}

/** The codes are those of topics/opcodes-and-status-codes in Discord's docs. */
export function refuse(status: number, code: number, message: string): never {
  throw new Refusal({ status, code, message });
}
