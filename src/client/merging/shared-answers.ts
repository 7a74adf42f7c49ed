// How a call ends when another call's request has served it.
import { NetworkError, OutcomeUnknownError, TimeoutError } from "../../errors/errors.ts";
import { fingerprint } from "../../limiter/fingerprint.ts";
import type { Denial } from "../../limiter/ticket.ts";
import type { CallControl } from "../calls/call-control.ts";
import type { PreparedRequest, SendContext } from "../calls/prepared-request.ts";
import { isSuccess, NO_CONTENT } from "../responses/attempt-result.ts";
import { RecentAnswers } from "../responses/recent-answers.ts";
import { DONE } from "../responses/retry.ts";
import { readKeyOf, type SharedAnswer } from "./merge.ts";

/** Stands in for the answer to typing that was never sent. */
const NOT_NEEDED: SharedAnswer = {
  attempt: {
    reach: "unsent",
    sentAtMs: 0,
    durationMs: 0,
    response: NO_CONTENT,
    outcome: { type: "opaque" },
    body: undefined,
    value: undefined,
    authorization: undefined,
  },
  next: DONE,
};

/** A kept answer that is young enough for a read with `maxAgeMs`. */
export function recentAnswer(
  context: SendContext,
  request: PreparedRequest,
  control: CallControl,
): Denial | undefined {
  const { compiled, route, path, maxAgeMs } = request;
  const readKey = maxAgeMs && !control.agedRead ? readKeyOf(context, request) : undefined;
  if (readKey) {
    // No token may stay behind in the key.
    const hasSecret = compiled.kinds.some((kind) => kind === "token" || kind === "secret");
    const key = `${fingerprint(readKey)} ${hasSecret ? route.key : path}`;
    const recent = (context.calls.recent ??= new RecentAnswers());
    control.agedRead = recent.begin(key, route.major, maxAgeMs!);
  }
  const attempt = control.agedRead && context.calls.recent!.find(control.agedRead);
  return attempt && { type: "merged", ticket: 0, answer: { attempt, next: DONE } };
}

/** The last look before a read or typing leaves. A denial means that it need not. */
export function beforeLeaving(
  context: SendContext,
  request: PreparedRequest,
  control: CallControl,
): Denial | undefined {
  const ticket = control.ticket!;
  const recent = recentAnswer(context, request, control);
  if (recent) ticket.abandon(true);
  else ticket.tell("leaving");
  return recent ?? (typeof ticket.state === "string" ? undefined : ticket.state);
}

/** The answer as this call's own, with its own copy of the result or error. */
export function ownCopyOf(
  { compiled, parse }: PreparedRequest,
  shared: SharedAnswer | undefined,
): SharedAnswer {
  if (!shared && compiled.wire.merge === "edit") {
    const cause = new Error("the later edit that replaced it was given up, and may have been made");
    throw new OutcomeUnknownError(compiled.key, cause);
  }
  const { attempt, next } = shared ?? NOT_NEEDED;
  if (!attempt.response) {
    const { message, cause } = attempt.error;
    const Failure = attempt.why === "timeout" ? TimeoutError : NetworkError;
    const error = new Failure(compiled.key, message.replace(`${compiled.key}: `, ""), { cause });
    return { attempt: { ...attempt, error, isShared: true }, next };
  }
  const { response } = attempt;
  const value = isSuccess(response.status) ? parse?.(response, compiled) : undefined;
  return { attempt: { ...attempt, value, isShared: true }, next };
}
