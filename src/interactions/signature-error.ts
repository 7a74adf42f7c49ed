import { RoutecordError } from "../errors/errors.ts";

type Why = "missing" | "malformed" | "stale" | "too_large" | "incomplete" | "mismatch";

/** A request could not be shown to be an interaction or event from Discord. Answer it with a 401. */
export class SignatureError extends RoutecordError {
  override readonly name = "SignatureError";
  readonly why: Why;

  constructor(why: Why, message: string, options?: { cause?: unknown }) {
    super(undefined, message, options);
    this.why = why;
  }
}
