import type { RawResponse, Reach } from "../../http/transport.ts";
import type { Outcome } from "../../limiter/core/protocol/protocol.ts";

interface Ended {
  readonly reach: Reach;
  /** `routecord proxy` gave the request back unsent, after it had waited there for this. */
  readonly handedBack?: "queue" | "outage";
  /** Two copies of the request were out, so the other may have been applied. */
  readonly wasCopied?: boolean | undefined;
  /** It was another call's attempt, which served this one too. */
  readonly isShared?: true;
  /** On `performance.now()`. */
  readonly sentAtMs: number;
  readonly durationMs: number;
}

/** An attempt that got an answer, of any status. */
export interface Answered extends Ended {
  readonly response: RawResponse;
  readonly outcome: Outcome;
  /** Of an error or a 202: its JSON, or its text. */
  readonly body: unknown;
  /** Of a success: what the request's `parse` made of it. */
  readonly value: unknown;
  /** As it was sent, so that an answer which echoes it can be redacted. */
  readonly authorization: string | undefined;
}

/** An attempt that got no whole answer. */
export interface Unanswered extends Ended {
  readonly response?: undefined;
  /** What the headers said, if they arrived. */
  readonly outcome: Outcome | undefined;
  readonly why: "network" | "timeout";
  readonly error: Error;
  /**
   * The failure says nothing of Discord. `set_up`: no retry can mend it. `stale_connection`: a new
   * connection may well work.
   */
  readonly localCause?: "set_up" | "stale_connection" | undefined;
}

export type AttemptResult = Answered | Unanswered;

/** Discord's 304 means that there was nothing to change. */
export function isSuccess(status: number): boolean {
  return status < 300 || status === 304;
}

/** Stands in for the answer of a write that worked, when that answer was lost. */
export const NO_CONTENT: RawResponse = {
  status: 204,
  statusText: "No Content",
  headers: { get: () => null, forEach() {} },
  bytes: new Uint8Array(),
  text: () => "",
};
